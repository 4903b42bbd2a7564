// What the page knows, and how it asks the server.
"use strict";

const state = {
  setup: null,
  total: 0,
  pictures: [], // A picture's number is its place here, and in `predictions`.
  predictions: [],
  sets: { All: [], Flagged: [], Picked: [], Added: [] },
  set: "All",
  page: 0,
  opened: [],
  answers: new Map(), // By question, for the open pictures only.
  offline: false,
  refusals: [],
};

class Refusal extends Error {}

async function ask(path, options) {
  const response = await fetch(path, options);
  const content = await response.json();
  if (response.ok) return content;
  throw new Refusal(content.detail.map?.((each) => each.msg).join(" ") ?? content.detail);
}

const count = (number) => number.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const button = (action, text, attributes = {}) => tag("button", { "data-action": action, ...attributes }, text);
const field = (name, control) => tag("label", {}, tag("span", {}, name), control);
const option = (value, text = value) => tag("option", { value }, text);

/** A long path is cut at its start. */
const pathLabel = (name) => tag("span", { class: "path", title: name }, tag("bdi", {}, name));

function showSet(name) {
  Object.assign(state, { set: name, page: 0 });
  openPictures(state.sets[name].slice(0, state.setup.mostOpen));
}

function openPictures(numbers) {
  state.opened = numbers;
  zoom.reset();
  askForCells();
}
