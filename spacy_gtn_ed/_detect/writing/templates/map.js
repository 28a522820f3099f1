const CELL = 44;  // In pixels. The incidents in one square of this size share a point.
const MOST_SCALE = 300, TOWN_SCALE = 30;  // In pixels to a degree.
const PRECISIONS = ["country", "region", "town"];
const RADIAN = 180 / Math.PI;
// Miller's projection. x is the longitude, and y grows southward.
const yOf = latitude => -1.25 * RADIAN * Math.asinh(Math.tan(0.8 * latitude / RADIAN));
const latitudeOf = y => -1.25 * RADIAN * Math.atan(Math.sinh(0.8 * y / RADIAN));
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// An area is [west, south, east, north].
const WORLD = [-170, -56, 180, 75];
const isIn = ([west, south, east, north]) => ({ longitude, latitude }) =>
  longitude >= west && longitude <= east && latitude >= south && latitude <= north;
const areaOf = rows => rows.reduce(([west, south, east, north], { longitude, latitude }) =>
  [Math.min(west, longitude), Math.min(south, latitude), Math.max(east, longitude), Math.max(north, latitude)], [180, 90, -180, -90]);
function parseArea(text) {
  const area = text.split(",").map(Number);
  return area.length === 4 && area.every(isFinite) ? area : [-180, -90, 180, 90];
}

// A ring is a run of steps east and north, each in fiftieths of a degree.
function pathOf(ring) {
  const points = [];
  for (let index = 0, east = 0, north = 0; index < ring.length; index += 2)
    points.push(`${(east += ring[index]) / 50} ${yOf((north += ring[index + 1]) / 50).toFixed(3)}`);
  return `M${points.join(" ")}Z`;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...groups.values()];
}

function drawPoint(rows) {
  const precisions = tally(rows, row => row.precision), names = tally(rows, row => row.where);
  const [name] = [...names].reduce((a, b) => b[1] > a[1] ? b : a);
  const title = [
    `${name}${names.size > 1 ? ` and ${counted(names.size - 1, "other place")}` : ""}: ${counted(rows.length, "incident")}`,
    ...[...precisions].map(([precision, count]) => `${figure(count)} known to the ${precision}`),
  ].join("\n");
  const commonest = PRECISIONS.reduce((a, b) => (precisions.get(b) ?? 0) > (precisions.get(a) ?? 0) ? b : a);
  const count = rows.length < 2 ? "" : rows.length < 1000 ? `${rows.length}` : `${Math.round(rows.length / 1000)}k`;
  const point = make("button", { className: `point ${commonest}`, title, ariaLabel: title }, count);
  point.dataset.set = JSON.stringify({ area: `${areaOf(rows)}` });
  if (names.size === 1) point.dataset.name = name.split(",")[0];
  return point;
}

// Work the map, which sets the filter `area` as it is moved. Return a function that shows rows on
// it, and frames `home` unless that filter is on.
function worldMap() {
  const map = one("#map"), chip = one("[name=area]"), pointers = new Map();
  let rows = [], x = 0, y = 0, scale = 1, framed, frame, isMoved, timer;
  one("path", map).setAttribute("d", JSON.parse(one("#outlines").textContent).map(pathOf).join(""));

  function draw() {
    const { clientWidth: width, clientHeight: height } = map, isChosen = isIn(parseArea(chip.value));
    const left = x - width / scale / 2, top = y - height / scale / 2;
    frame = [left, latitudeOf(top + height / scale), left + width / scale, latitudeOf(top)];
    one("svg", map).setAttribute("viewBox", `${left} ${top} ${width / scale} ${height / scale}`);
    const squareOf = value => Math.floor(value * scale / CELL);
    const groups = groupBy(rows.filter(isIn(frame)), row => squareOf(row.longitude) * 1e4 + squareOf(row.y));
    const points = groups.sort((a, b) => b.length - a.length).map(group => {
      const element = drawPoint(group), radius = group.length < 2 ? 6 : Math.min(7.5 + 1.2 * Math.log2(group.length), 19);
      const [across, down] = [["longitude", left], ["y", top]].map(([axis, start]) => {
        const mean = group.reduce((sum, row) => sum + row[axis], 0) / group.length * scale;
        const edge = squareOf(group[0][axis]) * CELL, margin = element.dataset.name ? 0 : radius;
        return clamp(mean, edge + margin, edge + CELL - margin) - start * scale;  // Only a mixed point gives way.
      });
      element.style.cssText = `left: ${across}px; top: ${down}px; --radius: ${radius}px`;
      element.classList.toggle("outside", !isMoved && !group.some(isChosen));
      return { element, box: [across - radius, down - radius, across + radius, down + radius] };
    });
    const taken = points.map(({ box }) => box);
    for (const { element, box } of points) {  // Name those that have room, on either side.
      const length = 6.5 * (element.dataset.name?.length ?? Infinity) + 3, middle = (box[1] + box[3]) / 2;
      const sides = [box[2], box[0] - length].map(start => [start + 1, middle - 7, start + length - 1, middle + 7]);
      const side = sides.findIndex(([a, b, c, d]) =>
        a > 0 && c < width && !taken.some(other => a < other[2] && c > other[0] && b < other[3] && d > other[1]));
      if (side < 0) continue;
      element.classList.add(side ? "named-left" : "named-right");
      taken.push(sides[side]);
    }
    one("#points").replaceChildren(...points.map(({ element }) => element));
  }

  function scaleFor([west, south, east, north]) {
    const margin = 1.2 * CELL;
    return Math.min((map.clientWidth - 2 * margin) / (east - west), (map.clientHeight - margin) / (yOf(south) - yOf(north)));
  }

  function fit(area) {
    const wanted = Math.abs(scaleFor(area));
    scale = Math.min(wanted, chip.value && isFinite(wanted) ? MOST_SCALE : TOWN_SCALE);
    [x, y] = [(area[0] + area[2]) / 2, (yOf(area[1]) + yOf(area[3])) / 2];
  }

  // Pan by so many pixels, and zoom about a place on the screen. The list follows once it rests.
  function move(across, down, factor = 1, about = null) {
    const box = map.getBoundingClientRect(), next = clamp(scale * factor, Math.min(scale, scaleFor(WORLD)), MOST_SCALE);
    const [dx, dy] = about ? [about.clientX - box.x - box.width / 2, about.clientY - box.y - box.height / 2] : [0, 0];
    x = clamp(x + (dx - across) / scale - dx / next, -180, 180);
    y = clamp(y + (dy - down) / scale - dy / next, yOf(80), yOf(-60));
    [scale, isMoved] = [next, true];
    draw();
    clearTimeout(timer);
    timer = setTimeout(() => {
      framed = chip.value = `${frame.map(degrees => +degrees.toFixed(3))}`;
      chip.hidden = false;
      chip.dispatchEvent(new Event("input", { bubbles: true }));
    }, 200);
  }

  map.onkeydown = event => {
    const steps = {
      ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60], "+": [0, 0, 2], "=": [0, 0, 2], "-": [0, 0, 0.5],
    }[event.key];
    if (!steps || event.target !== map || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(...steps);
  };
  map.onwheel = event => {
    event.preventDefault();
    move(0, 0, 2 ** clamp(-event.deltaY / (event.ctrlKey ? 50 : 200), -1, 1), event);  // A touchpad's pinch has ctrlKey.
  };
  map.ondblclick = event => { if (!event.target.closest("button")) move(0, 0, 2, event); };
  map.onpointerdown = event => { if (!event.button) pointers.set(event.pointerId, event); };
  map.onpointerup = map.onpointercancel = map.onpointerleave = event => { pointers.delete(event.pointerId); };
  map.onpointermove = event => {
    const last = pointers.get(event.pointerId), other = [...pointers.values()].find(pointer => pointer !== last);
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!last || !map.hasPointerCapture(event.pointerId) && distance(event, last) < 5) return;  // It may be a click.
    pointers.set(event.pointerId, event);
    for (const id of pointers.keys()) map.setPointerCapture(id);
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!other) return move(across, down);
    const between = { clientX: (last.clientX + other.clientX) / 2, clientY: (last.clientY + other.clientY) / 2 };
    move(across / 2, down / 2, distance(event, other) / distance(last, other) || 1, between);
  };
  one("#closer").onclick = () => move(0, 0, 2);
  one("#further").onclick = () => move(0, 0, 0.5);

  let home = WORLD;
  new ResizeObserver(() => {
    if (!chip.value) fit(home);
    draw();
  }).observe(map);
  return (placed, homeRows) => {
    home = homeRows.length ? areaOf(homeRows) : WORLD;
    if (!chip.value || chip.value !== framed) fit(chip.value ? parseArea(chip.value) : home);
    clearTimeout(timer);
    [rows, framed, isMoved] = [placed, chip.value, false];
    draw();
  };
}
