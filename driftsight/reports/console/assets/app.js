// Lays the page out, keeps its data fresh, and follows what the reader does.
"use strict";

const REFRESH_MS = 3000;
const PATIENCE_MS = 8000;
const ROWS_AT_ONCE = 100;
// Behind a proxy, the page may be at any path, with or without its last slash.
// Commands show it in single quotes.
const ADDRESS = (location.origin + location.pathname).replace(/\/?$/, "/").replaceAll("'", "%27");

const state = {
  overview: null,
  outage: null,
  shown: null,
  detail: null,
  failure: null,
  status: null,
  most: ROWS_AT_ONCE,
  // The service loads a second encoder for the heat, so it is not asked unless the reader wants it.
  heat: Boolean(REPORT),
};

const charts = new Charts();
const parts = {
  bar: tag("header", { class: "bar" }),
  troubles: tag("div", { role: "alert" }),
  headline: tag("div", { role: "status" }),
  notices: tag("aside", {}),
  empty: tag("div", { class: "empty" }),
  filter: tag("input", {
    type: "search",
    placeholder: "Filter streams ( / )",
    "aria-label": "Filter by name or cause",
  }),
  chips: tag("div", { class: "chips", role: "group", "aria-label": "Filter by status" }),
  list: tag("nav", { class: "list", "aria-label": "Streams, the worst first" }),
  more: tag("div", { class: "more" }),
  verdict: tag("div", {}),
  frames: tag("div", { class: "frames" }),
  facts: tag("dl", {}),
};
const streams = tag("div", { class: "streams" }, parts.filter, parts.chips, parts.list, parts.more);
const detail = tag(
  "article",
  { class: "detail", tabindex: -1 },
  parts.verdict,
  charts.distances,
  charts.qualities,
  parts.frames,
  charts.flags,
  parts.facts,
);
const main = tag("main", {}, streams, detail);
document.body.append(parts.bar, parts.troubles, parts.headline, parts.notices, parts.empty, main);

const linked = () => new URLSearchParams(location.hash.slice(1)).get("stream");

function render() {
  const { overview, outage } = state;
  const troubles = [...(outage ? [outage] : []), ...(overview?.troubles ?? [])];
  fill(parts.troubles, troublesView(troubles.filter(({ grave }) => grave)));
  fill(parts.notices, troublesView(troubles.filter(({ grave }) => !grave)));
  document.body.classList.toggle("outdated", Boolean(outage));
  document.body.classList.toggle("linked", linked() !== null);
  document.body.classList.toggle(
    "lone",
    overview?.streams.length === 1 && [null, overview.streams[0].name].includes(linked()),
  );
  main.hidden = !overview?.streams.length;
  if (!overview) return;

  const counts = countStatuses(overview.streams);
  const headline = headlineOf(overview.streams, counts, troubles);
  const fetched = REPORT
    ? `Scanned ${moment(overview.time)}`
    : `Updated ${TIME.format(new Date(overview.time))}`;
  document.title = `${outage ? "No answer" : headline.text} · ${overview.title} · driftsight`;
  fill(
    parts.bar,
    tag("span", { class: "brand" }, "driftsight"),
    tag("bdi", {}, overview.title),
    tag("small", {}, overview.origin),
    tag("small", {}, fetched),
  );
  fill(parts.headline, headlineView(headline));
  fill(parts.empty, main.hidden && headline.status === "waiting" && emptyView(overview, ADDRESS));
  fill(parts.chips, chipsView(counts, state.status));
  renderList();
  renderDetail();
}

function renderList() {
  const words = parts.filter.value.toLowerCase().split(/\s+/);
  const matches = state.overview.streams.filter(({ name, status, cause }) => {
    const text = `${name} ${STATUSES[status].label} ${status === "healthy" ? "" : cause}`.toLowerCase();
    return (!state.status || status === state.status) && words.every((word) => text.includes(word));
  });
  // A row that has the focus stays, however far down it has gone.
  const rows = matches.filter(
    ({ name }, place) => place < state.most || name === document.activeElement.dataset.key,
  );
  const rest = matches.length - rows.length;
  fill(parts.list, listView(rows, state.shown, state.overview.time));
  fill(
    parts.more,
    rest > 0 && tag("button", { type: "button" }, `Show more (${NUMBER.format(rest)} left)`),
    !matches.length && "No stream matches.",
  );
}

function renderDetail() {
  const { shown, failure, overview } = state;
  const found = state.detail?.row.name === shown ? state.detail : null;
  fill(
    parts.verdict,
    found ? verdictView(found, overview.time, ADDRESS) : noticeView(shown, failure ?? "Loading…"),
  );
  fill(parts.frames, found && framesView(found, state.heat));
  fill(parts.facts, found && factsView(found, overview.time));
  charts.show(shown, found?.windows ?? [], found?.row.least_quality ?? null);
}

/** The linked stream. With no link, the worst; but one that is being read gives way only to a worse status. */
function choose() {
  const all = state.overview?.streams ?? [];
  const current = all.find(({ name }) => name === state.shown);
  const chosen = linked() ?? (current?.status === all[0]?.status ? current : all[0])?.name ?? null;
  if (chosen !== state.shown) Object.assign(state, { shown: chosen, failure: null });
}

async function ask(path) {
  const response = await fetch(ADDRESS + path, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`It answers with status ${response.status}.`, { cause: response });
  return response.json();
}

async function loadDetail() {
  const name = state.shown;
  if (name === null) return;
  let [found, failure] = [null, "There is no stream of this name. It may not have sent a frame yet."];
  try {
    found = REPORT
      ? REPORT.details.find(({ row }) => row.name === name)
      : await ask(`v1/console/stream?${new URLSearchParams({ name, ...(state.heat && { heat: true }) })}`);
  } catch {
    // In an outage, which the page announces, old data is better than none.
    [found, failure] = [state.outage && state.detail, "The stream's details cannot be loaded now."];
  }
  if (name !== state.shown) return;
  Object.assign(state, { detail: found, failure });
  renderDetail();
}

async function refresh() {
  try {
    Object.assign(state, { overview: REPORT?.overview ?? (await ask("v1/console")), outage: null });
  } catch (error) {
    const old = state.overview
      ? `What you see is from ${moment(state.overview.time)}, and may be out of date. `
      : "";
    const text = `${error.cause ? `${error.message} ` : ""}${old}This page keeps trying.`;
    state.outage = { title: "The service does not answer", text, grave: true };
  }
  choose();
  render();
  await loadDetail();
}

/** A tab that nobody sees asks for nothing. */
async function keepFresh() {
  for (;;) {
    await refresh();
    await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    if (document.hidden)
      await new Promise((resume) => addEventListener("visibilitychange", resume, { once: true }));
  }
}

// On a phone, the list and the stream take turns on the screen.
let listScroll = 0;
addEventListener("hashchange", () => {
  const listWasShown = streams.offsetParent !== null;
  if (listWasShown) listScroll = scrollY;
  const left = parts.list.querySelector("[aria-current]");
  choose();
  render();
  loadDetail();
  detail.scrollTop = 0;
  if (streams.offsetParent === null) {
    scrollTo(0, 0);
    detail.focus({ preventScroll: true });
  } else if (!listWasShown) {
    scrollTo(0, listScroll);
    left?.focus({ preventScroll: true });
  }
});

parts.filter.addEventListener("input", renderList);
parts.chips.addEventListener("click", ({ target }) => {
  const status = target.closest("button")?.dataset.key;
  if (!status) return;
  state.status = status === state.status ? null : status;
  render();
});
parts.frames.addEventListener("click", ({ target }) => {
  if (!target.closest(".heat")) return;
  state.heat = !state.heat;
  renderDetail();
  loadDetail();
});
parts.more.addEventListener("click", ({ target }) => {
  if (!target.closest("button")) return;
  const last = parts.list.lastChild;
  state.most += 4 * ROWS_AT_ONCE;
  renderList();
  last.nextSibling.focus();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [row, inFilter] = [event.target.closest(".row"), event.target === parts.filter];
  const next = {
    "/": !inFilter && parts.filter,
    ArrowDown: inFilter ? parts.list.firstChild : row?.nextSibling,
    ArrowUp: row && (row.previousSibling ?? parts.filter),
    Enter: inFilter && parts.list.firstChild,
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next.hash && (event.key === "Enter" || detail.offsetParent)) location.replace(next.hash);
});

if (REPORT) refresh();
else keepFresh();
