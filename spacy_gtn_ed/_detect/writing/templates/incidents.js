const regions = new Intl.DisplayNames("en", { type: "region" });
const countryName = code => /^[A-Z]{2}$/.test(code) ? regions.of(code) : code;
const countries = new Map([...new Set(rows.map(row => cell(row, "country")))].map(code => [code, countryName(code)]));
const TOLLS = ["killed", "injured"];
for (const row of rows) {
  for (const column of ["country", "precision"]) row[column] = cell(row, column);
  for (const column of [...TOLLS, "latitude", "longitude"]) row[column] = +cell(row, column);
  row.isPlaced = cell(row, "latitude") !== "";
  row.y = yOf(row.latitude);
  row.where = [...new Set([cell(row, "place"), cell(row, "region"), countries.get(row.country)])].filter(Boolean).join(", ");
}
const articlesOf = row => row.articles.map(([isMain, ...values]) => {
  const [id, published, url, ...fields] = values.map(stored);
  return { isMain, id, published, url, fields };
});
const evidenceOf = row => row.evidence.map(([article, ...values]) => [article, ...values.map(stored)]);
const siteOf = ({ id, url }) => linkTo(url) ?? make("bdi", {}, id);
const headingOf = column => column === "label" ? "Type" : column[0].toUpperCase() + column.slice(1);

// Cells that come from one sentence share its quote.
function drawQuote(found, articles) {
  const [[source, , , quote]] = found, article = articles[source], text = make("blockquote", { dir: "auto" }, quote);
  for (const [, column, words] of found.toSorted((a, b) => b[2].length - a[2].length)) {
    const hit = words.trim() && termPattern(words, true).exec(quote), kind = column === "label" ? "trigger" : "argument";
    if (hit) markText(text, [[hit.index, hit.index + hit[0].length]], kind).at(-1).dataset.tag = headingOf(column);
  }
  const caption = make("figcaption", {}, make("b", {}, found.map(([, column]) => headingOf(column)).join(", ")));
  if (article) caption.append(siteOf(article), make("span", {}, article.published.slice(0, 10)));
  return make("figure", {}, caption, text);
}

function drawEvidence(element, row) {
  const articles = articlesOf(row), found = evidenceOf(row), quote = cell(row, "quote");
  const quotes = groupBy(found, ([article, , , quote]) => `${article} ${quote}`).map(group => drawQuote(group, articles));
  if (!found.some(evidence => evidence[3] === quote)) quotes.unshift(drawQuote([[null, "quote", "", quote]], articles));
  const items = articles.map(article => make("li", {},
    make("div", {}, siteOf(article), make("span", {}, article.published.slice(0, 10)), make("span", {}, article.isMain ? "Its main story" : "Mentions it")),
    make("p", { dir: "auto" }, article.fields.filter(field => field && field !== article.url).join(" · "))));
  element.replaceChildren(make("h3", {}, "Evidence"), ...quotes, make("h3", {}, counted(articles.length, "article")), make("ul", {}, ...items));
}

const countCountries = facet("country", row => row.country, TOLLS, code => countries.get(code) || "No country");
const showOnMap = worldMap(), placed = rows.filter(row => row.isPlaced);
const shown = (row, column) => column === "place" ? row.where : column === "records" ? `${row.articles.length}` : cell(row, column);

table({
  noun: "incident",
  opener: "label",
  sums: TOLLS,
  shown,
  more: ["precision", "latitude", "longitude", "reported", "sources", "incident"]
    .filter(column => positions.has(column)).map(column => [column, headingOf(column)]),
  textOf: row => row.words ??= [
    row.where, joined(row, ["incident", "label", "quote", ...data.roles]), ...new Set(row.evidence.map(found => stored(found[3]))),
    ...articlesOf(row).flatMap(({ id, fields }) => [id, ...fields]),
  ].join("\n"),
  tests: {
    country: (...wanted) => row => wanted.includes(row.country),
    area(text) {
      const isInside = isIn(parseArea(text)), { checked } = one("[name=unplaced]");
      return row => row.isPlaced ? isInside(row) : checked;
    },
  },
  update(view) {
    const { filters, chosen, without } = view, anywhere = without("area"), wanted = filters.getAll("country");
    const mapped = anywhere.filter(row => row.isPlaced), unplaced = anywhere.length - mapped.length;
    countCountries(view);
    showOnMap(mapped, wanted.length ? placed.filter(row => wanted.includes(row.country)) : placed);
    one("#unplaced").textContent = unplaced && !filters.has("area") ? `Not on the map: ${figure(unplaced)}` : "";
    offer("unplaced", filters.has("area") ? unplaced : 0, "no place");
    one("#total-incidents").textContent = figure(chosen.length);
    for (const toll of TOLLS) one(`#total-${toll}`).textContent = figure(chosen.reduce((sum, row) => sum + row[toll], 0));
  },
  isMarked: column => ["label", "place", "sentence", ...data.roles].includes(column),
  drawLine(element, row, { search }) {
    const quotes = [cell(row, "quote"), ...evidenceOf(row).map(found => found[3])];
    element.textContent = quotes.find(search.touches) ?? quotes[0];
  },
  drawPanel: drawEvidence,
  linksOf: row => [firstLink(articlesOf(row).map(({ url }) => url))],
  titleOf: row => [make("bdi", {}, row.label), row.where && " · ", make("bdi", {}, row.where)],
});
