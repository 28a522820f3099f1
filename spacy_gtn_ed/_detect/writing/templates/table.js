const data = JSON.parse(one("#data").textContent);
const positions = new Map(data.columns.map((column, index) => [column, index]));
const stored = index => data.values[index][0];
const cell = (row, column) => stored(row.cells[positions.get(column)]);
const joined = (row, columns) => columns.map(column => cell(row, column)).join("\n");
const rows = data.rows;
for (const row of rows) {
  for (const column of ["label", "status", "date", "score"]) row[column] = cell(row, column);
  if (row.date) Object.assign(row, { firstDay: firstDay(row.date), lastDay: lastDay(row.date) });
}
const headings = all("#list th").map(heading => [heading.dataset.column, heading.textContent]);
const familyOf = label => label.includes(":") ? label.split(":")[0] : "";
const labels = [...new Set(rows.map(row => row.label))]
  .sort((a, b) => familyOf(a).localeCompare(familyOf(b)) || a.localeCompare(b, "en", { numeric: true }));
const hues = [...new Set(labels.map(label => familyOf(label) || label))];
const colour = (element, label) =>
  element.style.setProperty("--hue", 215 + 360 * hues.indexOf(familyOf(label) || label) / hues.length);
const dialog = one("dialog");

// A link if the text is the address of a web page, and otherwise null. It names the site by default.
function linkTo(text, words) {
  if (!/^https?:\/\/\S+$/i.test(text.trim()) || !URL.canParse(text)) return null;
  const { href, hostname } = new URL(text);
  return make("a", { href, title: href, target: "_blank", rel: "noreferrer", className: words ? "" : "site" },
    words || hostname.replace(/^www\./, ""));
}
// A record may also hold a picture's address, so a field named like "url" is tried first.
const isAddress = name => /(^|\.)(url|link)$/i.test(name);
const addressFields = ["id", ...data.kept].sort((a, b) => isAddress(b) - isAddress(a));
const firstLink = (texts, words) => texts.map(text => linkTo(text, words)).find(Boolean) ?? "";

function offer(name, count, lack) {
  const box = one(`[name=${name}]`);
  box.parentElement.hidden = !count && !box.checked;
  box.nextSibling.textContent = `Show ${figure(count)} more with ${lack}`;
}

// Fill a facet with a box for each value. Return a function that counts a view's rows into it,
// and adds up the columns in `sums`.
function facet(name, keyOf, sums, nameOf = value => value || "none") {
  const root = one(`#by-${name}`), boxes = new Map(), families = new Map([["", root]]);
  const values = name === "type" ? labels : [...tally(rows, keyOf)].sort((a, b) => b[1] - a[1]).map(([value]) => value);
  for (const value of root ? values : []) {
    const family = name === "type" ? familyOf(value) : "";
    if (!families.has(family)) families.set(family, root.appendChild(make("div", { className: "family" }, make("h3", {}, family))));
    const box = make("input", { type: "checkbox", name, value, ariaLabel: nameOf(value) });
    const title = make("bdi", {}, family ? value.slice(family.length + 1) : nameOf(value));
    boxes.set(value, families.get(family).appendChild(make("label", {}, box, title, make("span"), ...sums.map(() => make("span")))));
    if (name === "type") colour(boxes.get(value), value);
  }
  return view => {
    const totals = new Map(values.map(value => [value, [0, ...sums.map(() => 0)]]));
    for (const row of view.without(name)) {
      const total = totals.get(keyOf(row));
      total[0]++;
      sums.forEach((column, index) => { total[index + 1] += row[column]; });
    }
    const most = Math.max(1, ...[...totals.values()].map(([count]) => count));
    for (const [value, label] of boxes) {
      all("span", label).forEach((span, index) => { span.textContent = figure(totals.get(value)[index]); });
      label.style.setProperty("--share", totals.get(value)[0] / most);
      label.classList.toggle("none", !totals.get(value)[0]);
    }
    if (name === "country" && !root.matches(":focus-within"))  // It is long, so the largest go first.
      root.append(...values.toSorted((a, b) => totals.get(b)[0] - totals.get(a)[0]).map(value => boxes.get(value)));
  };
}

function saveCsv(chosen, download) {
  const quoted = text => /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const lines = [data.header, ...chosen.map(row => row.cells.map(index => data.values[index].at(-1)))];
  const file = new Blob(["\ufeff", ...lines.map(line => `${line.map(quoted).join(",")}\r\n`)], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download }).click();
}

// Start the page. `noun`, `textOf`, `tests` and `update` are as for listing().
//   opener: the column whose cell opens a row.
//   shown(row, column): a cell as the page shows it.
//   sums: the columns that the facets add up. more: those only in the panel, with their titles.
//   isMarked(column, view): whether the search marks it. The line under a row is "sentence".
//   drawLine(element, row, view), drawPanel(element, row): fill that line, and the row's panel.
//   linksOf(row), titleOf(row): the links to its articles, and the panel's heading.
function table({ noun, textOf, tests, update, sums = [], opener, shown = cell, more = [], isMarked, drawLine, drawPanel, linksOf, titleOf }) {
  const facets = [facet("type", row => row.label, sums), facet("status", row => row.status, sums)];
  let view, opened;

  function drawRow(row) {
    const cells = headings.map(([column, title]) => {
      const text = column === "score" && row.score ? (+row.score).toFixed(2) : shown(row, column);
      const content = column === opener ? make("button", { className: "link open" }, text) : linkTo(text, text) ?? make("div", {}, text);
      content.dir = "auto";
      if (text.length > 24) content.title = text;
      if (isMarked(column, view)) view.search.mark(content);
      const kind = data.roles.includes(column) ? "role" : ["id", ...data.kept].includes(column) ? "field" : column;
      const element = make("td", { className: text ? kind : "empty" }, content);
      element.dataset.title = title;
      return element;
    });
    const line = make("bdi");
    drawLine(line, row, view);
    if (isMarked("sentence", view)) view.search.mark(line);
    const below = make("td", { className: "sentence", colSpan: cells.length }, make("p", {}, ...linksOf(row), line));
    row.element = make("tbody", { row }, make("tr", {}, ...cells), make("tr", {}, below));
    colour(row.element, row.label);
    return row.element;
  }

  function show(row) {
    opened = row;
    one("#opened").replaceChildren(...titleOf(row));
    one("#position").textContent = `${figure(view.chosen.indexOf(row) + 1)} of ${figure(view.chosen.length)}`;
    const details = [...headings, ...more].filter(([column]) => !["label", opener].includes(column))
      .map(([column, title]) => [title, shown(row, column)]).filter(([, text]) => text);
    one("dl").replaceChildren(...details.map(([title, text]) =>
      make("div", {}, make("dt", {}, title), make("dd", { dir: "auto" }, linkTo(text, text) ?? text))));
    const start = drawPanel(one("article"), row);
    view.search.mark(one("article"));
    colour(dialog, row.label);
    if (!dialog.open) {
      dialog.showModal();
      history.pushState("opened", "");  // Back closes it.
    }
    one("article").scrollTop = 0;
    start?.scrollIntoView({ block: "center" });
  }

  function step(by) {
    const row = view.chosen[view.chosen.indexOf(opened) + by];
    if (row) show(row);
  }

  sortable(one("#list"), "sort", rows, (row, heading) => {
    const text = shown(row, heading.dataset.column);
    return text && !isNaN(text) ? +text : text;
  });
  const narrow = matchMedia("(max-width: 55rem)");
  (narrow.onchange = () => { one("#filters").open = !narrow.matches; })();
  listing({
    items: rows,
    noun,
    textOf,
    tests: {
      type: (...wanted) => row => wanted.includes(row.label),
      status: (...wanted) => row => wanted.includes(row.status),
      score: least => row => row.score !== "" && +row.score >= +least,
      from: day => isFrom(day, one("[name=undated]").checked),
      to: day => isUpTo(day, one("[name=undated]").checked),
      ...tests,
    },
    update(now) {
      view = now;
      for (const count of facets) count(view);
      if (one("#timeline")) drawTimeline(view, noun);
      const active = [...view.filters].filter(([name]) => one(`#filters [name=${name}]`));
      one("#active").textContent = active.map(([name, value]) => `${name} ${value}`).join(", ");
      one("#save").disabled = !view.chosen.length;
      update?.(view);
    },
    draw: drawRow,
  });

  one("#save").onclick = () => saveCsv(view.chosen, `${noun}s.csv`);
  one("#list").onclick = ({ target }) => {
    const row = !target.closest("a") && target.closest("tbody")?.row;
    if (row && (target.closest("button") || getSelection().isCollapsed)) show(row);  // Else text is being copied.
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
    if (opened.element?.isConnected) focusOn(opened.element);
  };
  addEventListener("popstate", () => dialog.close());
  history.scrollRestoration = "manual";  // The focus places the page when a row closes.
}
