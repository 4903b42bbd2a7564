// One zoom for all views. Places are shares of a view's sides, so that views of any size stay in step.
"use strict";

const MOST_ZOOM = 16;
const ARROWS = { ArrowLeft: [0.1, 0], ArrowRight: [-0.1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] };

const zoom = {
  area: tag("div", { class: "rows" }),

  set(scale, x, y) {
    Object.assign(this, { scale, x: clamp(x, 1 - scale, 0), y: clamp(y, 1 - scale, 0) });
    this.area.style.setProperty("--zoom", `translate(${100 * this.x}%, ${100 * this.y}%) scale(${scale})`);
    this.area.classList.toggle("zoomed", scale > 1);
  },
  reset() {
    this.set(1, 0, 0);
  },
  /** What lies at the given place stays there. */
  by(factor, x = 0.5, y = 0.5) {
    const scale = clamp(this.scale * factor, 1, MOST_ZOOM);
    const growth = scale / this.scale;
    this.set(scale, x - (x - this.x) * growth, y - (y - this.y) * growth);
  },
  pan(across, down) {
    this.set(this.scale, this.x + across, this.y + down);
  },
};

function onView(type, handle) {
  const listener = (event) => {
    const view = event.target.closest(".view");
    if (!view) return;
    const box = view.getBoundingClientRect();
    handle(event, [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height], view);
  };
  zoom.area.addEventListener(type, listener, { passive: false });
}

// The plain wheel is left to scroll the page. A pinch arrives as a wheel with Ctrl.
onView("wheel", (event, place) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom.by(2 ** (-clamp(event.deltaY, -50, 50) / 100), ...place);
});
onView("dblclick", (event, place) => zoom.by(event.shiftKey ? 0.5 : 2, ...place));
onView("pointerdown", (event, place, view) => {
  view.setPointerCapture(event.pointerId);
  zoom.held = place;
});
onView("pointermove", (event, place, view) => {
  if (!view.hasPointerCapture(event.pointerId)) return;
  zoom.pan(place[0] - zoom.held[0], place[1] - zoom.held[1]);
  zoom.held = place;
});
onView("keydown", (event) => {
  if (!(event.key in ARROWS) || zoom.scale === 1) return;
  event.preventDefault();
  zoom.pan(...ARROWS[event.key]);
});
