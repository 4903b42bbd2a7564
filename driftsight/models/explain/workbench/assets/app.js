// Lays the page out, takes its clicks, and follows the predictions.
"use strict";

const NEWS_MS = { busy: 400, idle: 2000 };

const progress = tag("small", { class: "progress" });
const troubles = tag("div", { role: "alert" });

const ACTIONS = {
  add: () => chooser.click(),
  set: showSet,
  zoom: (factor) => zoom.by(Number(factor)),
  page(step) {
    state.page += Number(step);
    draw();
  },
  open(value, event) {
    const number = Number(value);
    const others = event.shiftKey || event.ctrlKey || event.metaKey ? state.opened : [];
    openPictures([...others.filter((other) => other !== number), number].slice(-state.setup.mostOpen));
  },
  images(step) {
    const numbers = state.sets[state.set];
    const size = state.setup.mostOpen;
    const edge = step > 0 ? numbers.indexOf(state.opened.at(-1)) + 1 : numbers.indexOf(state.opened[0]) - size;
    const first = Math.max(0, edge);
    state.page = Math.floor(first / PAGE);
    openPictures(numbers.slice(first, first + size));
  },
  target(name) {
    target.value = target.value === name ? "" : name;
    askForCells();
  },
};

function draw() {
  const [done, total] = [state.predictions.length, state.total];
  const failed = state.predictions.filter(({ problem }) => problem);
  fill(progress, done < total && tag("progress", { max: total, value: done }), `${count(done)} of ${count(total)} predicted`);
  const trouble = (text, kind = "") => tag("p", { class: `trouble ${kind}` }, text);
  fill(
    troubles,
    state.offline && trouble("The workbench does not answer. Start it again in your terminal.", "grave"),
    state.refusals.map((text) => trouble(text)),
    failed.length > 0 && trouble(`The plot leaves out ${count(failed.length)} of the images. ${failed[0].problem}`),
  );
  drawGallery();
  drawComparison();
}

async function takeNews() {
  const [pictures, predictions] = [state.pictures.length, state.predictions.length];
  const news = await ask(`api/news?pictures=${pictures}&predictions=${predictions}`);
  // Another run has other pictures under the same numbers.
  if (news.run !== state.setup.run) return location.reload();
  // An upload may have asked at the same time.
  for (const picture of news.pictures.slice(state.pictures.length - pictures)) {
    const number = state.pictures.push(picture) - 1;
    state.sets.All.push(number);
    if (picture.flag) state.sets.Flagged.push(number);
  }
  state.predictions.push(...news.predictions.slice(state.predictions.length - predictions));
  state.total = news.total;
  if (news.predictions.length) drawSuggestions();
}

async function follow() {
  state.offline = await takeNews().then(() => false, () => true);
  if (!state.opened.length && state.pictures.length) showSet(state.sets.Flagged.length ? "Flagged" : "All");
  draw();
  setTimeout(follow, state.predictions.length < state.total ? NEWS_MS.busy : NEWS_MS.idle);
}

async function start() {
  const brand = tag("p", { class: "brand" }, "driftsight");
  document.body.append(tag("header", { class: "bar" }, brand, tag("bdi", {}, "Workbench"), progress), troubles);
  state.setup = await ask("api/setup");
  const side = tag(
    "aside",
    {},
    tag("header", {}, tag("h2", {}, "Suggestions"), plotKind),
    tag("div", { class: "plotted" }, plot, preview),
    tag("p", { class: "note" }, "Click or drag in the plot to open images. Flagged ones are orange."),
    tag("header", {}, tag("h2", {}, "Images"), button("add", "Add images"), chooser),
    gallery,
  );
  document.body.append(tag("main", {}, side, buildComparison()));
  document.addEventListener("click", (event) => {
    const clicked = event.target.closest("[data-action]");
    if (clicked) ACTIONS[clicked.dataset.action](clicked.value, event);
  });
  zoom.reset();
  drawSuggestions();
  follow();
}

start();
