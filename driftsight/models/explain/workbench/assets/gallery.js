// The list of pictures, a page at a time, and the adding of more.
"use strict";

const PAGE = 20;
const REFUSALS_SHOWN = 3;

const gallery = tag("div", {});
const chooser = tag("input", { type: "file", multiple: "", accept: "image/*,.heic", hidden: "" });

function drawGallery() {
  const numbers = state.sets[state.set];
  const first = state.page * PAGE;
  const shown = numbers.slice(first, first + PAGE);
  const chip = ([name, members]) =>
    members.length > 0 &&
    button("set", `${name} ${count(members.length)}`, {
      class: "chip",
      value: name,
      "data-key": name,
      "aria-pressed": String(name === state.set),
    });
  fill(
    gallery,
    tag("div", { class: "chips" }, Object.entries(state.sets).map(chip)),
    tag("div", { class: "thumbnails" }, shown.map(thumbnail)),
    numbers.length > PAGE &&
      pager("page", `${count(first + 1)} to ${count(first + shown.length)}`, first > 0, first + PAGE < numbers.length),
  );
}

function pager(action, text, hasFormer, hasNext) {
  const arrow = (sign, value, name, enabled) =>
    button(action, sign, { value, "aria-label": `${name} ${action}`, disabled: !enabled && "" });
  return tag("div", { class: "pager" }, arrow("‹", -1, "Previous", hasFormer), text, arrow("›", 1, "Next", hasNext));
}

function thumbnail(number) {
  const { name, flag } = state.pictures[number];
  const problem = state.predictions[number]?.problem;
  return button("open", problem ? "No prediction" : tag("img", { src: `pictures/${number}/preview`, alt: "" }), {
    class: flag ? "flagged" : null,
    value: number,
    title: [name, flag, problem].filter(Boolean).join("\n"),
    "aria-label": name,
    "aria-pressed": String(state.opened.includes(number)),
    "data-key": number,
  });
}

async function addFiles(files) {
  const added = [];
  const refusals = [];
  for (const file of files) {
    try {
      const limit = state.setup.largestUpload;
      if (file.size > limit) throw new Refusal(`${file.name} is larger than ${limit / 2 ** 20} MB.`);
      added.push(await ask(`api/pictures?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file }));
    } catch (error) {
      refusals.push(error instanceof Refusal ? error.message : `${file.name} could not be sent.`);
    }
  }
  const more = refusals.splice(REFUSALS_SHOWN).length;
  state.refusals = more ? [...refusals, `${count(more)} more could not be added.`] : refusals;
  while (state.pictures.length <= added.at(-1)) await takeNews();
  state.sets.Added = [...added, ...state.sets.Added];
  if (added.length) showSet("Added");
  draw();
}

chooser.addEventListener("change", () => {
  addFiles([...chooser.files]);
  chooser.value = "";
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  addFiles([...event.dataTransfer.files]);
});
