const STEP = 100;
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const figure = count => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function tally(items, keyOf) {
  const counts = new Map();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

// A click on a heading sorts `rows` by its column, the next the other way, and the third undoes it.
// The choice is a filter, such as sort=-score, so the address keeps it.
const sorters = [];
function sortable(table, name, rows, valueOf, redraw = () => {}) {
  const original = [...rows], { compare } = new Intl.Collator("en", { numeric: true });
  const headings = all("th[data-first]", table), usual = one("[aria-sort]", table);
  const control = table.tHead.appendChild(make("input", { type: "hidden", name, className: "sort" }));
  const choice = (heading, way) => (way === "descending" ? "-" : "") + (heading.dataset.column ?? heading.cellIndex);
  let applied = "";
  table.tHead.addEventListener("click", ({ target }) => {
    const heading = target.closest("th"), first = heading?.dataset.first;
    if (!first) return;
    const now = heading.getAttribute("aria-sort");
    control.value = !now ? choice(heading, first) : now !== first ? ""
      : choice(heading, now === "ascending" ? "descending" : "ascending");
    control.dispatchEvent(new Event("input", { bubbles: true }));
  });
  sorters.push(() => {
    if (control.value === applied) return;
    const way = control.value.startsWith("-") ? "descending" : "ascending", sign = way === "ascending" ? 1 : -1;
    const heading = headings.find(heading => choice(heading, way) === control.value);
    applied = control.value = heading ? control.value : "";
    one("[aria-sort]", table)?.removeAttribute("aria-sort");
    (heading ?? usual)?.setAttribute("aria-sort", heading ? way : usual.dataset.first);
    const keyed = original.map(row => [heading ? valueOf(row, heading) ?? "" : "", row]);
    keyed.sort(([a], [b]) => a === "" || b === "" ? (a === "") - (b === "")  // Empty cells go last.
      : sign * (typeof a === "number" && typeof b === "number" ? a - b : compare(a, b)));
    keyed.forEach(([, row], index) => { rows[index] = row; });
    redraw();
  });
}

// The filters are the page's named controls and nothing else, so none can be on unseen.
const controls = () => all("body [name]");
const isTicked = control => ["checkbox", "radio"].includes(control.type);

function readFilters() {
  const isOn = control => control.type === "checkbox" ? control.checked
    : control.value && (control.checked || !isTicked(control));
  return new URLSearchParams(controls().filter(isOn).map(({ name, value }) => [name, value]));
}

function setFilters(filters) {
  for (const control of controls()) {
    const value = filters.get(control.name) ?? "";
    if (control.type === "radio") control.checked = !control.value || control.value === value;
    else if (isTicked(control)) control.checked = filters.getAll(control.name).includes(control.value);
    else control.value = value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
    if (control.matches(".chip")) {
      control.hidden = !value;
      one("bdi", control)?.replaceChildren(value);
    }
  }
}

const focusOn = item => (one(".open", item) ?? Object.assign(item, { tabIndex: -1 })).focus();

// Keep #list in step with the filters, and the filters with the address, so that Back undoes one.
//   tests: for each filter's name, a function from its values to a test of an item.
//   update(view): refresh the page's counts. It may sort `view.chosen`.
//   draw(item, view): an item's element.
// `view.without(...names)` gives the items that would be chosen if those filters were off.
function listing({ items, noun, textOf, tests, update, draw }) {
  const [results, list, status, more] = ["#results", "#list", "#status", "#more"].map(id => one(id));
  let view, shown = [], typedIn = null;

  function extend() {
    const added = view.chosen.slice(shown.length, shown.length + STEP).map(item => draw(item, view));
    list.append(...added);
    shown.push(...added);
    const count = view.chosen.length;
    status.textContent = (count < items.length ? `${figure(count)} of ` : "") + counted(items.length, noun);
    more.hidden = shown.length === count;
    more.textContent = `Show more (${figure(count - shown.length)} left)`;
    one("#nothing").hidden = count > 0;
    return added[0];
  }

  function refresh() {
    for (const sort of sorters) sort();
    const before = view?.chosen ?? [], filters = readFilters(), search = searchFor(filters.get("search") ?? "");
    let text, isFound;  // Neighbours may share a long text.
    const finds = next => next === text ? isFound : isFound = search.finds(text = next);
    const found = filters.has("search") ? items.filter(item => finds(textOf(item, filters))) : items;
    const active = Object.keys(tests).filter(name => filters.has(name))
      .map(name => [name, tests[name](...filters.getAll(name))]);
    const without = (...names) =>
      active.reduce((left, [name, test]) => names.includes(name) ? left : left.filter(test), [...found]);
    update(view = { filters, search, without, chosen: without() });
    for (const element of shown.splice(0)) element.remove();
    extend();
    if (before.length === view.chosen.length && before.every((item, index) => item === view.chosen[index])) return;
    // A new selection is read from its top, however far down the last one was.
    results.scrollTop = 0;
    if (results.getBoundingClientRect().top < 0) results.scrollIntoView();
  }

  function change(control = null) {
    const before = `${view.filters}`, goesOn = control && control === typedIn;
    refresh();
    if (`${view.filters}` === before) return;
    typedIn = control?.matches("input:not(.sort), .chip") && !isTicked(control) ? control : null;
    history[goesOn ? "replaceState" : "pushState"](null, "", `#${view.filters}`);
  }

  function restore() {
    setFilters(new URLSearchParams(location.hash.slice(1)));
    typedIn = null;
    if (`${readFilters()}` !== `${view?.filters}`) refresh();
  }

  document.addEventListener("input", ({ target }) => change(target));
  // A button with `data-set` changes those filters. With `data-alone` it clears the others, but
  // only Reset clears the sort.
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-set]");
    if (!button) return;
    const sorts = button.id === "reset" ? [] : all(".sort").map(({ name, value }) => [name, value]);
    const filters = "alone" in button.dataset ? new URLSearchParams(sorts) : readFilters();
    for (const [name, value] of Object.entries(JSON.parse(button.dataset.set))) filters.set(name, value);
    setFilters(filters);
    change();
    const isFar = results.getBoundingClientRect().top > innerHeight / 2;
    if (isFar && !button.closest("#overview, #controls")) results.scrollIntoView();
    status.focus({ preventScroll: true });
  });
  more.addEventListener("click", () => focusOn(extend()));
  one("[name=search]").addEventListener("keydown", event => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();  // Or the same key would press what it has moved to.
    focusOn(shown[0] ?? one("#nothing"));
  });
  addEventListener("popstate", restore);
  for (const control of controls()) control.autocomplete = "off";  // The address restores them.
  document.body.classList.add("ready");
  restore();
}
