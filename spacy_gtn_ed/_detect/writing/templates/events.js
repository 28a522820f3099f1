const articles = data.articles.map(text => ({ text }));
const searched = ["label", "text", ...data.roles], fields = ["id", ...data.kept];
for (const row of rows) {
  row.article = articles[row.article];
  row.mention = row.mentions.find(([start]) => start === +cell(row, "start")) ?? row.mentions[0];
}
const sentenceOf = (row, mention) => sliceOf(row.article, ...stretchOf(mention));

table({
  noun: "event",
  opener: "text",
  textOf(row, filters) {
    const scope = filters.get("in");
    if (scope) return scope === "fields" ? joined(row, fields) : row.article.text;
    return row.words ??= [joined(row, [...searched, "sentence"]), ...row.mentions.map(mention => sentenceOf(row, mention))].join("\n");
  },
  isMarked: (column, { filters }) => (filters.get("in") === "fields" ? fields : [...searched, "sentence"]).includes(column),
  drawLine(element, row, { search }) {  // A merged row shows the mention that the search found.
    const found = [row.mention, ...row.mentions].find(mention => search.touches(sentenceOf(row, mention)));
    drawSentence(element, row.article, found ?? row.mention);
  },
  drawPanel: drawArticle,
  linksOf: row => [firstLink(addressFields.map(column => cell(row, column)))],
  titleOf: row => [make("bdi", {}, row.label), " “", make("bdi", {}, cell(row, "text")), "”"],
});
