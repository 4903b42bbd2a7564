// One stream's windows over time: the distance against its threshold, and the share of flagged frames.
"use strict";

// For each step of the time axis, in seconds: a tick's label, and its second line where the year or the day changes.
const TICKS = [
  [28 * 86400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
  [0.001, "{mm}:{ss}.{fff}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
];
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
);

const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const percent = (share) => (share == null ? "–" : `${+(100 * share).toFixed(1)}%`);

class Charts {
  distances = tag("div", {});
  flags = tag("div", { class: "flags" });
  #plots = [];
  #windows = [];
  #subject;
  #drawn;

  constructor() {
    new ResizeObserver(() => this.#resize()).observe(this.distances);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#plots.forEach((plot) => plot.redraw());
  }

  show(name, points) {
    const drawn = JSON.stringify([name, points.length, points.at(-1)]);
    if (drawn === this.#drawn) return;
    const windows = points.map(([end, distance, threshold, drift, alarm, frames, flagged]) => ({
      end,
      // A window that is too short for a verdict would seem to drift.
      distance: drift === null ? null : distance,
      threshold,
      alarm,
      flagged: flagged / frames,
    }));
    const { kind, places } = placesOf(windows.map(({ end }) => end));
    const subject = windows.length ? `${kind} ${name}` : null;
    const zoomed = subject === this.#subject && this.#plots.some(isZoomed);
    [this.#windows, this.#drawn] = [windows, drawn];
    if (subject !== this.#subject) this.#build(subject, kind);

    const columns = [["distance", "threshold"], ["flagged"]];
    this.#plots.forEach((plot, place) => {
      plot.setData([places, ...columns[place].map((column) => windows.map((each) => each[column]))], !zoomed);
      if (zoomed) plot.redraw();
    });
  }

  #build(subject, kind) {
    this.#plots.forEach((plot) => plot.destroy());
    [this.#plots, this.#subject] = [[], subject];
    if (!subject) return;
    const threshold = {
      label: "Threshold",
      class: "threshold",
      stroke: colour("ink"),
      dash: [6, 4],
      points: { show: false },
    };
    this.#plots = [
      this.#plot(
        this.distances,
        kind,
        { title: "Distance from the baseline", height: 200, least: 0, format: distance },
        [{ label: "Distance", stroke: colour("accent"), width: 2 }, threshold],
      ),
      this.#plot(
        this.flags,
        kind,
        { title: "Frames flagged as out of distribution", height: 105, least: 0.1, format: percent },
        [{ label: "Flagged", stroke: colour("faint"), width: 1.5 }],
      ),
    ];
  }

  #plot(parent, kind, { title, height, least, format }, series) {
    // Until the pointer picks a window, the legend is of the last.
    const picked = (place) => this.#windows[place] ?? this.#windows.at(-1);
    const value = (plot, _, line, place) => format(plot.data[line]?.at(place ?? -1));
    const axis = { stroke: colour("faint"), font: "12px system-ui, sans-serif", ticks: { show: false } };
    const grid = { stroke: colour("rule"), width: 1 };
    const ticks =
      kind === "time"
        ? { values: TICKS }
        : { incrs: WHOLE_STEPS, values: (_, all) => all.map((at) => `${kind} ${at}`) };
    const options = {
      title,
      height,
      width: parent.clientWidth,
      padding: [8, 36, 0, 0],
      tzDate: TIME_ZONE && ((seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC")),
      legend: { markers: { width: 0 } },
      cursor: { y: false, sync: { key: "stream" } },
      scales: {
        x: { time: kind === "time", range: (_, min, max) => (min < max ? [min, max] : [min - 1, max + 1]) },
        y: { range: (_, __, max) => [0, 1.15 * Math.max(least, max)] },
      },
      axes: [
        { ...axis, ...ticks, grid: { show: false }, space: 90, size: kind === "time" ? 38 : 24 },
        {
          ...axis,
          grid,
          space: 26,
          size: 46,
          values: (_, all) => all.map(format === percent ? percent : String),
        },
      ],
      series: [
        { label: "Window to", value: (_, __, ___, place) => moment(picked(place).end) },
        ...series.map((line) => ({ ...line, value })),
      ],
      hooks: { drawAxes: [(plot) => this.#shadeAlarms(plot)] },
    };
    return new uPlot(options, [[], ...series.map(() => [])], parent);
  }

  #shadeAlarms(plot) {
    const { ctx, bbox } = plot;
    const x = (place) =>
      Math.min(Math.max(plot.valToPos(plot.data[0][place], "x", true), bbox.left), bbox.left + bbox.width);
    ctx.save();
    ctx.font = `600 ${11 * devicePixelRatio}px system-ui, sans-serif`;
    [ctx.textAlign, ctx.textBaseline] = ["left", "bottom"];
    for (const [first, last] of runsOf(this.#windows.map(({ alarm }) => alarm))) {
      // A window reaches back to the end of the one before.
      const [left, right] = [x(Math.max(0, first - 1)), x(last)];
      ctx.fillStyle = colour("alarm-shade")();
      ctx.fillRect(left, bbox.top, right - left, bbox.height);
      ctx.fillStyle = colour("alarm")();
      const roomy = plot === this.#plots[0] && right - left > 50 * devicePixelRatio;
      if (roomy) ctx.fillText("ALARM", left + 4 * devicePixelRatio, bbox.top + 14 * devicePixelRatio);
    }
    ctx.restore();
  }

  #resize() {
    for (const plot of this.#plots) plot.setSize({ width: this.distances.clientWidth, height: plot.height });
  }
}

/** A clock that jumps back or sticks cannot be an axis, so then the windows are numbered. */
function placesOf(ends) {
  const timed = ends.every((end) => typeof end === "string");
  const places = ends.map((end) => (timed ? Date.parse(end) / 1000 : Number(end)));
  if (places.every((at, place) => place === 0 || at > places[place - 1]))
    return { kind: timed ? "time" : "frame", places };
  return { kind: "window", places: [...ends.keys()] };
}

function isZoomed({ scales: { x }, data: [places] }) {
  return x.min > places[0] || x.max < places.at(-1);
}

/** The first and last place of each stretch of true values. */
function runsOf(flags) {
  const runs = [];
  flags.forEach((flag, place) => {
    if (flag && flags[place - 1]) runs.at(-1)[1] = place;
    else if (flag) runs.push([place, place]);
  });
  return runs;
}
