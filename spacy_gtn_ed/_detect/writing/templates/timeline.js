const MOST_BARS = 62;
const isoDay = index => new Date(index * 864e5).toISOString().slice(0, 10);
// Each unit numbers its periods, and names them by as much of an ISO date as they fix.
const UNITS = [
  { name: "day", length: 10, index: date => Date.parse(date) / 864e5, date: isoDay },
  {
    name: "month", length: 7, index: date => date.slice(0, 4) * 12 + (date.slice(5, 7) - 1),
    date: index => `${UNITS[2].date(Math.floor(index / 12))}-${`${index % 12 + 1}`.padStart(2, 0)}`,
  },
  { name: "year", length: 4, index: date => +date.slice(0, 4), date: index => `${index}`.padStart(4, 0) },
];
const firstDay = date => `${date}-01-01`.slice(0, 10);

function lastDay(date) {
  if (date.length === 10) return date;
  const unit = UNITS.find(({ length }) => length === date.length);
  return date.startsWith("9999") ? "9999-12-31" : isoDay(UNITS[0].index(firstDay(unit.date(unit.index(date) + 1))) - 1);
}

// A month or a year is in range only if all of it is. A `loose` test passes all that might be.
const isFrom = (day, loose) => row => row.date ? (loose ? row.lastDay : row.firstDay) >= day : loose;
const isUpTo = (day, loose) => row => row.date ? (loose ? row.firstDay : row.lastDay) <= day : loose;

// A few far dates must not squeeze the rest into one bar, so they share a bar at either end.
function timelineBars(dates) {
  const sorted = [...dates].sort(), far = Math.floor(dates.length / 10);
  const core = sorted.slice(far, dates.length - far);
  const spanOf = (unit, some) => [firstDay(some[0]), lastDay(some.at(-1))].map(unit.index);
  const fits = ([first, last]) => last - first < MOST_BARS;
  const isExact = unit => dates.filter(date => date.length >= unit.length).length >= dates.length / 2;
  const unit = UNITS.find(unit => isExact(unit) && fits(spanOf(unit, core))) ?? UNITS[2];
  const exact = sorted.filter(date => date.length >= unit.length);
  const [earliest, latest] = spanOf(unit, exact);
  const [low, high] = spanOf(unit, core), margin = 1 + Math.min(high - low, MOST_BARS) / 4 | 0;
  const last = Math.min(latest, high + margin);
  const first = Math.max(earliest, low - margin, last - 1.5 * MOST_BARS);
  const counts = tally(exact, date => Math.min(Math.max(unit.index(date), first - 1), last + 1));
  const bars = [];
  for (let index = first - counts.has(first - 1); index <= last + counts.has(last + 1); index++) {
    const date = unit.date(index), isBefore = index < first, isAfter = index > last;
    bars.push({
      name: isBefore ? `Before ${unit.date(first)}` : isAfter ? `After ${unit.date(last)}` : date,
      count: counts.get(index) ?? 0,
      isFar: isBefore || isAfter,
      filters: { ...!isBefore && { from: firstDay(date) }, ...!isAfter && { to: lastDay(date) } },
    });
  }
  return { unit: unit.name, bars, vague: dates.length - exact.length };
}

function drawTimeline({ filters, chosen, without }, noun) {
  const dates = chosen.map(row => row.date).filter(Boolean), undated = chosen.length - dates.length;
  const { unit, bars, vague } = dates.length ? timelineBars(dates) : { unit: "day", bars: [] };
  const most = Math.max(...bars.map(bar => bar.count));
  one("#unit").textContent = unit;
  one("#timeline").replaceChildren(...bars.map(({ name, count, isFar, filters }) => {
    if (!count) return make("span");
    const bar = make("button", { title: `${name}: ${counted(count, noun)}`, className: isFar ? "far" : "" });
    bar.style.setProperty("--share", count / most);
    bar.dataset.set = JSON.stringify(filters);
    return bar;
  }));
  const ends = new Set(bars.length ? [bars[0].name, bars.at(-1).name] : []);
  one("#axis").replaceChildren(...[...ends].map(name => make("span", {}, name)));
  one("#undated").textContent = [
    bars.length && `Peak: ${counted(most, noun)}.`,
    undated && `No date: ${figure(undated)}.`,
    vague && `No ${unit}: ${figure(vague)}.`,
  ].filter(Boolean).map(note => note.replaceAll(" ", "\u00a0")).join(" ");

  const from = filters.get("from") ?? "", to = filters.get("to") ?? "9999-12-31";
  const unsure = !filters.has("from") && !filters.has("to") ? [] : without("from", "to").filter(row =>
    isFrom(from, true)(row) && isUpTo(to, true)(row) && !(isFrom(from)(row) && isUpTo(to)(row)));
  offer("undated", unsure.length, unsure.some(row => row.date) ? "no date, or too vague a one" : "no date");
}
