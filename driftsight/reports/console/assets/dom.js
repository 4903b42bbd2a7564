// Builds from elements and never from markup, so that users' text stays text.
"use strict";

const SVG_TAGS = new Set(["svg", "path", "circle", "text"]);

/** Attributes and children that are null, undefined or false are left out. */
function tag(name, attributes, ...children) {
  const isGiven = (value) => value != null && value !== false;
  const element = SVG_TAGS.has(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) if (isGiven(value)) element.setAttribute(key, value);
  element.append(...children.flat().filter(isGiven));
  return element;
}

/** Gives `parent` these children. It touches only what differs, so scroll, focus and marked text stay. */
function fill(parent, ...children) {
  patchChildren(parent, tag("div", {}, ...children));
}

function patchChildren(parent, model) {
  const keyOf = (node, place) => node.dataset?.key ?? `${place} ${node.nodeName}`;
  const former = new Map([...parent.childNodes].map((node, place) => [keyOf(node, place), node]));
  const wanted = [...model.childNodes].map((node, place) => patch(former.get(keyOf(node, place)), node));
  const kept = new Set(wanted);
  for (const node of former.values()) if (!kept.has(node)) node.remove();

  // A node that is moved loses the focus, so the others move around the one that has it.
  const focused = wanted.find((node) => node.contains(document.activeElement));
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next || node === focused) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patch(node, model) {
  if (!node) return model;
  if (node.isEqualNode(model)) return node;
  if (node instanceof Text) {
    node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, model);
  return node;
}
