const data = JSON.parse(one("#data").textContent);
const places = new Map(data.columns.map((column, index) => [column, index]));
const cell = (row, column) => data.values[row.cells[places.get(column)]][0];
const joined = (row, columns) => columns.map(column => cell(row, column)).join("\n");
const articles = data.articles.map(text => ({ text }));
const searched = ["label", "text", ...data.roles], fields = ["id", ...data.kept];
const rows = data.rows.map(([article, cells, mentions]) => {
  const row = { article: articles[article], cells, mentions };
  for (const column of ["label", "status", "date", "score"]) row[column] = cell(row, column);
  row.mention = mentions.find(([start]) => start === +cell(row, "start")) ?? mentions[0];
  return row;
});
const headings = all("#list th").map(heading => [heading.dataset.column, heading.textContent]);
const families = [...new Set(rows.map(row => row.label.split(":")[0]))].sort();
const colour = (element, label) =>
  element.style.setProperty("--hue", 215 + 360 * families.indexOf(label.split(":")[0]) / families.length);
const dialog = one("dialog");
let view, opened;

function drawFacet(name, keyOf) {
  const counts = tally(view.without(name), keyOf), most = Math.max(1, ...counts.values());
  for (const box of all(`[name=${name}]`)) {
    const count = counts.get(box.value) ?? 0, label = box.parentElement;
    one("span", label).textContent = figure(count);
    label.style.setProperty("--share", count / most);
    label.classList.toggle("none", !count);
  }
}

function drawRow(row, { filters, search }) {
  const scope = filters.get("in"), marked = scope === "fields" ? fields : searched;
  const cells = headings.map(([column, title]) => {
    const text = cell(row, column), isLink = column === "text";
    const content = make(isLink ? "button" : "div", { className: isLink ? "link open" : "", dir: "auto" },
      column === "score" && text ? (+text).toFixed(2) : text);
    if (text.length > 24) content.title = text;
    if (marked.includes(column)) search.mark(content);
    const kind = data.roles.includes(column) ? "role" : fields.includes(column) ? "field" : column;
    const element = make("td", { className: text ? kind : "empty" }, content);
    element.dataset.title = title;
    return element;
  });
  const sentence = drawSentence(make("p", { dir: "auto" }), row);
  if (scope !== "fields") search.mark(sentence);
  const below = make("td", { className: "sentence", colSpan: cells.length }, sentence);
  row.element = make("tbody", { row }, make("tr", {}, ...cells), make("tr", {}, below));
  colour(row.element, row.label);
  return row.element;
}

function show(row) {
  opened = row;
  one("#event").replaceChildren(make("bdi", {}, row.label), " “", make("bdi", {}, cell(row, "text")), "”");
  one("#position").textContent = `${figure(view.chosen.indexOf(row) + 1)} of ${figure(view.chosen.length)}`;
  const details = headings.filter(([column]) => !["label", "text"].includes(column) && cell(row, column));
  one("dl").replaceChildren(...details.map(([column, title]) =>
    make("div", {}, make("dt", {}, title), make("dd", { dir: "auto" }, cell(row, column)))));
  const trigger = drawArticle(one("article"), row);
  view.search.mark(one("article"));
  colour(dialog, row.label);
  if (!dialog.open) {
    dialog.showModal();
    history.pushState("opened", "");  // Back closes it.
  }
  trigger?.scrollIntoView({ block: "center" });
}

function step(by) {
  const row = view.chosen[view.chosen.indexOf(opened) + by];
  if (row) show(row);
}

function saveCsv() {
  const quoted = text => /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const lines = [data.header, ...view.chosen.map(row => row.cells.map(index => data.values[index].at(-1)))];
  const file = new Blob(["\ufeff", ...lines.map(line => `${line.map(quoted).join(",")}\r\n`)], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: "events.csv" }).click();
}

const refresh = listing({
  items: rows,
  noun: "event",
  textOf(row, filters) {
    const scope = filters.get("in");
    if (scope) return scope === "fields" ? joined(row, fields) : row.article.text;
    return row.words ??= joined(row, [...searched, "sentence"]) + (row.mention[2] ? "" : drawSentence(make("p"), row).textContent);
  },
  tests: {
    type: (...labels) => row => labels.includes(row.label),
    status: (...statuses) => row => statuses.includes(row.status),
    score: least => row => row.score !== "" && +row.score >= +least,
    // A month or a year counts only if all of it is in range.
    from: day => row => row.date && firstDay(row.date) >= day,
    to: day => row => row.date && (row.lastDay ??= lastDay(row.date)) <= day,
  },
  update(now) {
    view = now;
    drawFacet("type", row => row.label);
    drawFacet("status", row => row.status);
    if (one("#timeline")) drawTimeline(view.chosen);
    const active = [...view.filters].filter(([name]) => one(`#filters [name=${name}]`));
    one("#active").textContent = active.map(([name, value]) => `${name} ${value}`).join(", ");
    one("#save").disabled = !view.chosen.length;
  },
  draw: drawRow,
});

sortable(one("#list"), rows, (row, heading) => {
  const text = cell(row, heading.dataset.column);
  return text && !isNaN(text) ? +text : text;
}, refresh);
for (const box of all("[name=type]")) colour(box.parentElement, box.value);
const narrow = matchMedia("(max-width: 55rem)");
(narrow.onchange = () => { one("#filters").open = !narrow.matches; })();

one("#save").onclick = saveCsv;
one("#list").onclick = ({ target }) => {
  const row = target.closest("tbody")?.row;
  if (row && (target.closest("button") || getSelection().isCollapsed)) show(row);  // Else text is being copied.
};
one("#list").onkeydown = event => {
  const row = event.target.closest("tbody");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next?.row) return;
  event.preventDefault();
  one(".open", next).focus();
};
one("#previous").onclick = () => step(-1);
one("#next").onclick = () => step(1);
one("#close").onclick = () => dialog.close();
dialog.onkeydown = ({ key, altKey, metaKey, shiftKey }) => {
  if (!altKey && !metaKey && !shiftKey && ["ArrowLeft", "ArrowRight"].includes(key)) step(key === "ArrowLeft" ? -1 : 1);
};
dialog.onclick = ({ target }) => { if (target === dialog) dialog.close(); };
dialog.onclose = () => {
  if (dialog.open) return;
  if (history.state === "opened") history.back();
  while (view.chosen.includes(opened) && !opened.element?.isConnected) one("#more").click();
  if (opened.element?.isConnected) one(".open", opened.element).focus();
};
addEventListener("popstate", () => dialog.close());
history.scrollRestoration = "manual";  // The focus places the page when an event closes.
