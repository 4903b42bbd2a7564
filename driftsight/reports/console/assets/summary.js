// What is read first: the headline, the monitor's own troubles, and the counts that filter the list.
"use strict";

const MOST_TROUBLES = 4;

/** For each status that occurs, the worst first. */
function countStatuses(streams) {
  const counts = new Map();
  for (const { status } of streams) counts.set(status, (counts.get(status) ?? 0) + 1);
  return counts;
}

/** It never says that all is well while the monitor cannot know. */
function headlineOf(streams, counts, troubles) {
  const bad = [...counts].filter(([status]) => STATUSES[status].headline);
  const healthy = counts.get("healthy") ?? 0;
  const of = `${NUMBER.format(healthy)} of ${counted(streams.length, "stream")} healthy`;
  if (bad.length) {
    const text = bad.map(([status, count]) => counted(count, ...STATUSES[status].headline)).join(", ");
    return { status: bad[0][0], text, note: streams.length > 1 && of };
  }
  if (troubles.some((trouble) => trouble.grave)) {
    return { status: "unsure", text: "The streams' health is not known" };
  }
  if (!streams.length)
    return { status: "waiting", text: REPORT ? "No frames" : "Waiting for the first frame" };
  if (healthy === streams.length) {
    const text = healthy === 1 ? "The stream is healthy" : `All ${counted(healthy, "stream")} are healthy`;
    return { status: "healthy", text };
  }
  if (healthy || counts.has("unsure"))
    return { status: 2 * healthy > streams.length ? "healthy" : "unsure", text: "No alarms", note: of };
  return { status: [...counts.keys()][0], text: "No verdicts yet" };
}

function headlineView({ status, text, note }) {
  return tag(
    "div",
    { class: `headline ${status}` },
    sign(status),
    tag("h1", {}, text),
    note && tag("p", {}, note),
  );
}

function troublesView(troubles) {
  const shown = troubles
    .slice(0, MOST_TROUBLES)
    .map(({ title, text, grave }) =>
      tag(
        "p",
        { class: grave ? "trouble grave" : "trouble" },
        tag("strong", {}, `${title}.`),
        " ",
        withCode(text),
      ),
    );
  const rest = troubles.length - shown.length;
  return [...shown, rest > 0 && tag("p", { class: "trouble" }, `And ${counted(rest, "more notice")}.`)];
}

const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? tag("code", {}, part) : part));

function chipsView(counts, chosen) {
  const shown = Object.keys(STATUSES).filter((status) => counts.has(status) || status === chosen);
  return shown.map((status) =>
    tag(
      "button",
      {
        class: `chip ${status}`,
        type: "button",
        "data-key": status,
        "aria-pressed": String(status === chosen),
      },
      badge(status),
      tag("b", {}, NUMBER.format(counts.get(status) ?? 0)),
    ),
  );
}

function emptyView({ hint, sample_file: file }, address) {
  const send = [
    tag("p", {}, "A stream shows here with its first frame. To send one by hand:"),
    tag("pre", {}, `curl --data-binary @${file} '${address}v1/frames?stream=gate-1'`),
    tag(
      "p",
      { class: "note" },
      withCode('If the service has a token, add `-H "Authorization: Bearer $TOKEN"`.'),
    ),
  ];
  return [hint && tag("p", {}, hint), ...(REPORT ? [] : send)];
}
