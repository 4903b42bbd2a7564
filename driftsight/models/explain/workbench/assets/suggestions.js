// The suggestion panel: which pictures are worth a look, by what the models say of them.
"use strict";

const PLOT = { width: 400, height: 230, left: 44, right: 380, top: 10, bottom: 192 };
const BINS = 20;
const NEAR = 8;

const plotKind = tag("select", { "aria-label": "Plot" });
const plot = tag("svg", { class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img" });
const preview = tag("div", { class: "preview", hidden: "" });
let points = [];
let brush = null;

const across = (share) => PLOT.left + share * (PLOT.right - PLOT.left);
const up = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
const isScatter = () => plotKind.value === "agreement";
const box = (left, top, right, bottom) => `M${left} ${top}H${right}V${bottom}H${left}z`;

function drawSuggestions() {
  const judged = state.predictions.flatMap(({ verdicts }, number) => (verdicts.length ? [{ verdicts, number }] : []));
  const { models } = state.setup;
  const hasLabels = (place) => judged.some(({ verdicts }) => verdicts[place][2] !== null);
  const choice = (value, text) => tag("option", { value, "data-key": value }, text);
  fill(
    plotKind,
    models.length > 1 && choice("agreement", "Agreement of the models"),
    models.map(({ name }, place) => choice(`confidence ${place}`, `Confidence of ${name}`)),
    models.map(({ name }, place) => hasLabels(place) && choice(`error ${place}`, `Error of ${name}`)),
  );
  const { marks, ticks, titles } = isScatter() ? scatter(judged, models.length) : histogram(judged);
  const label = (x, y, anchor, text, more) => tag("text", { x, y, "text-anchor": anchor, ...more }, text);
  plot.setAttribute("aria-label", `${titles[1]} against ${titles[0].toLowerCase()}`);
  fill(
    plot,
    tag("path", { class: "grid", d: ticks.map(([, y]) => `M${PLOT.left} ${y}H${PLOT.right}`).join("") }),
    marks,
    tag("path", { class: "brush", d: brush ? box(...brush.from, ...brush.to) : "" }),
    label(across(0.5), PLOT.height - 4, "middle", titles[0]),
    label(-up(0.5), 11, "middle", titles[1], { transform: "rotate(-90)" }),
    [0, 25, 50, 75, 100].map((value) => label(across(value / 100), PLOT.bottom + 16, "middle", `${value}%`)),
    ticks.map(([value, y]) => label(PLOT.left - 6, y + 4, "end", String(value))),
  );
}

/** Those that are flagged or picked lie on top of the others. */
function layers(draw) {
  const picked = new Set(state.sets.Picked);
  return [
    draw("all", points),
    draw("flagged", points.filter(({ number }) => state.pictures[number].flag)),
    draw("picked", points.filter(({ number }) => picked.has(number))),
  ];
}

function scatter(judged, models) {
  const level = (answers) => up((answers - 0.5) / models);
  points = judged.map(({ verdicts, number }) => {
    const confidence = verdicts.reduce((sum, verdict) => sum + verdict[1], 0) / models;
    const answers = new Set(verdicts.map(([name]) => name.toLowerCase())).size;
    // Steps of the golden ratio spread the points of a level evenly, and each keeps its place.
    const spread = 0.7 * (((number * 0.618034 + 0.5) % 1) - 0.5);
    return { number, x: across(confidence), y: level(answers + spread) };
  });
  const dots = (some) => some.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");
  return {
    marks: layers((kind, some) => tag("path", { class: `points ${kind}`, d: dots(some) })),
    ticks: Array.from({ length: models }, (_, place) => [place + 1, level(place + 1)]),
    titles: ["Mean confidence", "Distinct predictions"],
  };
}

function histogram(judged) {
  const [kind, model] = plotKind.value.split(" ");
  points = judged.flatMap(({ verdicts, number }) => {
    const [, confidence, ofLabel] = verdicts[model];
    if (kind === "error" && ofLabel === null) return [];
    const bin = Math.min(BINS - 1, Math.floor(BINS * (kind === "error" ? 1 - ofLabel : confidence)));
    return [{ number, bin, x: across((bin + 0.5) / BINS) }];
  });
  const counts = (some) => some.reduce((bins, { bin }) => (bins[bin]++, bins), Array(BINS).fill(0));
  const half = Math.ceil(Math.max(1, ...counts(points)) / 2);
  const bar = (size, bin) => box(across(bin / BINS) + 1, up(size / half / 2), across((bin + 1) / BINS) - 1, up(0));
  return {
    marks: layers((name, some) => tag("path", { class: `bars ${name}`, d: counts(some).map(bar).join("") })),
    ticks: [0, 1, 2].map((step) => [step * half, up(step / 2)]),
    titles: [kind === "error" ? "100% less the label's probability" : "Confidence", "Images"],
  };
}

function placeOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
  return [x, y];
}

/** The nearest point, or all of a bar. */
function pointsAt([x, y]) {
  if (!isScatter()) return pointsIn([x, y], [x, y]);
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  const near = points.filter((point) => distance(point) <= NEAR);
  return near.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
}

function pointsIn(from, to) {
  const slack = isScatter() ? 0 : (PLOT.right - PLOT.left) / BINS / 2;
  const within = (value, axis) =>
    Math.min(from[axis], to[axis]) - slack <= value && value <= Math.max(from[axis], to[axis]) + slack;
  return points.filter(({ x, y }) => within(x, 0) && (y === undefined || within(y, 1)));
}

function showPreview(found, place) {
  preview.hidden = !found.length;
  if (!found.length) return;
  const { number } = found[0];
  const said = ([name, confidence]) => tag("div", {}, `${percent(confidence)} `, tag("bdi", {}, name));
  fill(
    preview,
    found.slice(0, 3).map((point) => tag("img", { src: `pictures/${point.number}/preview`, alt: "", "data-key": point.number })),
    found.length > 1
      ? tag("div", {}, `${count(found.length)} images`)
      : [pathLabel(state.pictures[number].name), ...state.predictions[number].verdicts.map(said)],
  );
  preview.classList.toggle("left", place[0] > across(0.5));
}

plot.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  plot.setPointerCapture(event.pointerId);
  brush = { from: placeOf(event), to: placeOf(event) };
});
plot.addEventListener("pointermove", (event) => {
  const place = placeOf(event);
  showPreview(brush ? [] : pointsAt(place), place);
  if (!brush) return;
  brush.to = place;
  plot.querySelector(".brush").setAttribute("d", box(...brush.from, ...place));
});
plot.addEventListener("pointerup", () => {
  if (!brush) return;
  const { from, to } = brush;
  const found = Math.hypot(to[0] - from[0], to[1] - from[1]) < 3 ? pointsAt(to) : pointsIn(from, to);
  brush = null;
  if (found.length) {
    state.sets.Picked = found.map(({ number }) => number);
    showSet("Picked");
  }
  drawSuggestions();
});
plot.addEventListener("pointercancel", () => (brush = null));
plot.addEventListener("pointerleave", () => showPreview([]));
plotKind.addEventListener("change", drawSuggestions);
