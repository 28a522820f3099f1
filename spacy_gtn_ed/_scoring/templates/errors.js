const cases = all("#list > li").map(element => {
  const labels = part => all(`b[data-${part}]`, element).map(label => label.dataset[part]);
  element.remove();
  return {
    element,
    ...element.dataset,
    alike: `${element.dataset.kind} ${element.dataset.words}`,
    text: one(".context", element).textContent,
    document: one(".document", element).textContent,
    labels: { type: labels("type"), role: labels("role"), status: labels("status") },
  };
});
let repeats;  // Among the chosen cases, so that "3 like this" leads to three.
const orders = {
  repeats: (a, b) => repeats.get(b.alike) - repeats.get(a.alike) || (a.alike > b.alike) - (a.alike < b.alike),
  score: (a, b) => (b.score ?? -1) - (a.score ?? -1),
};
const having = part => label => item => item.labels[part].includes(label);
const being = name => value => item => item[name] === value;

for (const table of all("table")) {
  const body = table.tBodies[0], rows = [...body.rows];
  const valueOf = (row, { cellIndex }) => {
    const text = row.cells[cellIndex].textContent;
    return cellIndex ? parseFloat(text.replaceAll(",", "")) : text;
  };
  sortable(table, `sort-${table.closest("details").id}`, rows, valueOf, () => body.append(...rows));
}

listing({
  items: cases,
  noun: "case",
  textOf: item => item.text,
  tests: {
    type: having("type"), role: having("role"), status: having("status"),
    kind: being("kind"), pair: being("pair"), words: being("words"), document: being("document"),
  },
  update({ filters, without, chosen }) {
    const anyKind = without("kind"), kinds = tally(anyKind, item => item.kind).set("", anyKind.length);
    for (const radio of all("[name=kind]")) one("span", radio.labels[0]).textContent = figure(kinds.get(radio.value) ?? 0);
    repeats = tally(chosen, item => item.alike);
    if (filters.has("order")) chosen.sort(orders[filters.get("order")]);
  },
  draw(item, { filters, search }) {
    const element = item.element.cloneNode(true), count = repeats.get(item.alike);
    search.mark(one(".context", element));
    if (count > 1 && !filters.has("words")) {
      const title = "The same kind of case on the same words";
      const link = make("button", { className: "link alike", title }, `${figure(count)} like this`);
      link.dataset.set = JSON.stringify({ kind: item.kind, words: item.words });
      element.firstElementChild.append(link);
    }
    return element;
  },
});
