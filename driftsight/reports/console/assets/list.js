// The streams, a row each.
"use strict";

const SPARK = { width: 96, height: 30, margin: 3, fewest: 8 };

const linkTo = (name) => `#${new URLSearchParams({ stream: name })}`;

/** The list is one stop for the Tab key, and the arrow keys move within it. */
function listView(rows, selected, now) {
  const stop = rows.some((row) => row.name === selected) ? selected : rows[0]?.name;
  return rows.map((row) =>
    tag(
      "a",
      {
        class: `row ${row.status}`,
        href: linkTo(row.name),
        "data-key": row.name,
        "aria-current": row.name === selected && "true",
        tabindex: row.name === stop ? 0 : -1,
      },
      tag("bdi", { class: "name" }, row.name),
      tag(
        "span",
        { class: "state" },
        badge(row.status),
        tag("span", { class: "since" }, shortSince(row, now)),
      ),
      row.status !== "healthy" && tag("span", { class: "cause" }, row.cause),
      row.trend.length > 0 && sparkline(row.trend),
    ),
  );
}

function shortSince({ since }, now) {
  if (since === null) return "";
  const lasted = age(since, now);
  return lasted ? `for ${lasted}` : `since ${moment(since).replace(/:\d\d [A-Z].*/, "")}`;
}

/** The dashed line is the threshold. On a log scale, what lies just under it stays apart from it. */
function sparkline(percents) {
  const { width, height, margin, fewest } = SPARK;
  const [low, high] = [70, Math.max(140, ...percents)];
  const rise = (percent) => Math.log(Math.max(low, percent) / low) / Math.log(high / low);
  const step = (width - 2 * margin) / (Math.max(fewest, percents.length) - 1);
  const y = (percent) => (height - margin - (height - 2 * margin) * rise(percent)).toFixed(1);
  const x = (place) => (width - margin - step * (percents.length - 1 - place)).toFixed(1);
  const last = percents.at(-1);
  return tag(
    "svg",
    {
      class: "spark",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${last}% of the threshold`,
    },
    tag("path", { class: "limit", d: `M0 ${y(100)}H${width}` }),
    tag("path", { d: `M${percents.map((percent, place) => `${x(place)} ${y(percent)}`).join("L")}` }),
    tag("circle", { cx: width - margin, cy: y(last), r: 2.4 }),
  );
}
