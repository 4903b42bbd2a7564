// The explanations side by side: a row for each open picture, and a column for each model.
"use strict";

const ASK_AGAIN_MS = 150;

const method = tag("select", {});
const target = tag("input", { list: "classes", placeholder: "Top prediction", maxlength: 500 });
const stepper = tag("div", { class: "stepper" });
let columns = [];
const asking = { turn: 0, timer: null };

function buildComparison() {
  const { models, methods } = state.setup;
  method.append(...methods.map((name) => option(name)));
  // Grad-CAM needs a model's insides.
  method.value = models.some(({ layers }) => layers.length) ? "gradcam" : "occlusion";
  columns = models.map(({ name, layers }) => {
    const disabled = !layers.length && "";
    const layer = tag("select", { disabled }, option("", "Default"), layers.map((each) => option(each)));
    const neuron = tag("input", { type: "number", min: 0, max: 1e9, placeholder: "All", disabled });
    const parts = [tag("h3", {}, pathLabel(name)), field("Layer", layer), field("Neuron", neuron)];
    return { layer, neuron, head: tag("div", { class: "head" }, parts) };
  });
  const classes = [...new Set(models.flatMap((model) => model.classes))];
  const zooms = tag(
    "div",
    { class: "pager", title: "Or double-click, pinch, or turn the wheel with Ctrl. Drag to pan." },
    button("zoom", "−", { value: 0.5, "aria-label": "Zoom out" }),
    button("zoom", "Fit", { value: 0 }),
    button("zoom", "+", { value: 2, "aria-label": "Zoom in" }),
  );
  const section = tag(
    "section",
    { class: "comparison", "aria-label": "Explanations" },
    tag("div", { class: "controls" }, field("Method", method), field("Class", target), zooms),
    tag("datalist", { id: "classes" }, classes.map((name) => option(name, ""))),
    tag("div", { class: "scrolls" }, tag("div", { class: "line heads" }, stepper, columns.map(({ head }) => head)), zoom.area),
    tag("p", { class: "note" }, "Yellow counts most. On a map with blue, red speaks for the class and blue against it. Each map has its own scale."),
  );
  section.style.setProperty("--columns", models.length + 1);
  section.addEventListener("change", (event) => event.target.reportValidity() && askForCells());
  return section;
}

function question(picture, model) {
  const { layer, neuron } = columns[model];
  return {
    picture,
    model,
    method: method.value,
    target: target.value.trim(),
    layer: layer.value || null,
    neuron: neuron.value && neuron.validity.valid ? neuron.valueAsNumber : null,
  };
}

async function askForCells() {
  const turn = ++asking.turn;
  clearTimeout(asking.timer);
  const cells = state.opened.flatMap((picture) => columns.map((_, model) => question(picture, model)));
  const keys = cells.map((cell) => JSON.stringify(cell));
  draw();
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(cells) };
  const failed = (error) => cells.map(() => (error instanceof Refusal ? { done: true, problem: error.message } : {}));
  const answers = await ask("api/cells", options).catch(failed);
  if (turn !== asking.turn) return;
  state.answers = new Map(keys.map((key, place) => [key, answers[place]]));
  draw();
  if (!answers.every(({ done }) => done)) asking.timer = setTimeout(askForCells, ASK_AGAIN_MS);
}

function drawComparison() {
  const numbers = state.sets[state.set];
  const [first, last] = [state.opened[0], state.opened.at(-1)].map((number) => numbers.indexOf(number));
  const open = `${state.opened.length} of ${count(numbers.length)} open`;
  fill(stepper, tag("h3", {}, "Image"), numbers.length > 0 && pager("images", open, first > 0, last < numbers.length - 1));
  const empty = tag("p", { class: "note" }, "There are no images yet. Add some, or drop them on this page.");
  fill(zoom.area, state.opened.length ? state.opened.map(row) : empty);
}

function view(src, alt, cover) {
  const image = tag("img", { src, alt, draggable: "false", "data-key": src });
  return tag("div", { class: "view", tabindex: 0 }, image, cover && tag("p", { class: "cover" }, tag("span", {}, cover)));
}

function row(number) {
  const { name, flag } = state.pictures[number];
  const original = tag("div", {}, view(`pictures/${number}/view`, name), pathLabel(name), flag && tag("bdi", { class: "flag" }, flag));
  return tag("div", { class: "line", "data-key": number }, original, columns.map((_, model) => cell(number, model)));
}

function cell(number, model) {
  const asked = question(number, model);
  const { done, seconds, passes, overlay, problem, explained, top = [] } = state.answers.get(JSON.stringify(asked)) ?? {};
  const waiting = seconds == null ? "Waiting" : `Working: ${seconds} s, ${count(passes)} passes`;
  const guesses = explained && !top.some(([name]) => name === explained[0]) ? [...top, explained] : top;
  const guess = ([name, probability]) =>
    button("target", [tag("bdi", {}, name), tag("meter", { value: probability }), percent(probability)], {
      class: "guess",
      value: name,
      title: `Explain ${name}`,
      "aria-pressed": String(name === explained?.[0]),
    });
  const alt = `${asked.method} of ${state.setup.models[model].name}`;
  return tag(
    "div",
    { class: "cell", "aria-busy": !done && "true" },
    problem
      ? tag("p", { class: "problem" }, problem)
      : view(overlay ?? `pictures/${number}/view`, alt, !done && waiting),
    guesses.map(guess),
  );
}
