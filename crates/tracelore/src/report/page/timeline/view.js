// The timeline: a lane for each case, its controls, and the chosen action below it.

import { axes, endOf, legend, shownLanes } from "page/timeline/arrange.js";
import { actions, actionsOfLane, causesOf, consequencesOf, data, laneOf, lanes, noun } from "page/frame/data.js";
import { button, div, html, isolated, menu, refill } from "page/frame/dom.js";
import { count, deed, when } from "page/frame/format.js";
import { Painter, position } from "page/timeline/lanes.js";
import { adjust, index, setting } from "page/frame/state.js";
import { why } from "page/timeline/why.js";

/** @typedef {import("page/timeline/lanes.js").Scene} Scene */

class Timeline {
  constructor() {
    this.canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": `Timeline. Arrow keys move between ${noun}s and cases. Plus and minus zoom.`,
    });
    this.spacer = html("div");
    this.scroller = html("div", { class: "lanes", tabindex: -1, scroll: () => this.paint() }, this.canvas, this.spacer);
    this.tally = html("small");
    this.tooltip = html("div", { class: "tooltip", hidden: true });
    this.details = div("stack");
    this.painter = new Painter(this.canvas);
    this.axes = axes();
    /** @type {Scene} */
    this.scene = { order: [], axis: "steps", span: [0, 1], scroll: 0, chosen: null, related: new Set(), matches: null };
    /** @type {[number, number]} */
    this.whole = [0, 1];
    this.listen();
    this.arrange();
    this.choose(index("action", actions.type.length));
    new ResizeObserver(() => this.reveal()).observe(this.canvas);
  }

  /** Works out the lanes and the axis from the settings. */
  arrange() {
    const { scene, painter } = this;
    Object.assign(scene, shownLanes(), {
      axis: (this.axes.find(([axis]) => axis === setting("axis")) ?? this.axes[0])[0],
    });
    const ends = scene.order.map((lane) => endOf(scene.axis, lanes[lane])).sort((one, other) => one - other);
    const padded = (/** @type {number} */ end) =>
      /** @type {[number, number]} */ ([-0.015 * (end || 1), 1.015 * (end || 1)]);
    this.whole = padded(ends.at(-1) ?? 1);
    const [from, to] = ["from", "to"].map((name) => parseFloat(setting(name)));
    // A few very long cases would squeeze all the others into a corner.
    const usual =
      scene.axis === "clock"
        ? this.whole
        : padded(Math.min(ends.at(-1) ?? 1, 3 * (ends[Math.floor(ends.length * 0.9)] || Infinity)));
    scene.span = from < to && Number.isFinite(to - from) ? [from, to] : usual;
    const needed = painter.top + Math.max(3, scene.order.length) * painter.rowHeight;
    const height = `min(${needed}px, max(9rem, ${setting("action") ? "25vh" : "100vh - 14rem"}))`;
    [this.scroller.style.maxHeight, this.canvas.style.height, this.spacer.style.height] = [
      `calc(${height} + 2px)`,
      height,
      `calc(${needed}px - ${height})`,
    ];
    this.tally.textContent =
      scene.order.length < data.caseTotal
        ? `${scene.order.length.toLocaleString("en")} of ${count(data.caseTotal, "case")}`
        : count(data.caseTotal, "case");
  }

  paint() {
    this.scene.scroll = this.scroller.scrollTop;
    this.painter.paint(this.scene);
  }

  /** @param {import("page/frame/state.js").Changes} changes */
  change(changes) {
    adjust(changes);
    this.arrange();
    this.paint();
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    const [least, most] = this.whole;
    const kept = Math.max(
      Math.min(length, most - least),
      this.scene.axis === "steps" ? Math.min(4, most - least) : (most - least) * 1e-7,
    );
    const start = Math.max(least, Math.min(from, most - kept));
    this.scene.span = [start, start + kept];
    adjust({ from: Number(start.toPrecision(10)), to: Number((start + kept).toPrecision(10)) });
    this.paint();
  }

  /** @param {number} factor @param {number} [centre] */
  zoom(factor, centre) {
    const {
      span: [from, to],
      chosen,
      axis,
    } = this.scene;
    const fixed = centre ?? (chosen === null ? (from + to) / 2 : position(axis, lanes[laneOf(chosen)], chosen));
    this.show(fixed - (fixed - from) / factor, (to - from) / factor);
  }

  /** Brings the chosen action into sight. */
  reveal() {
    const {
      scene: {
        chosen,
        order,
        axis,
        span: [from, to],
      },
      painter: { rowHeight, top },
      scroller,
    } = this;
    if (chosen !== null && order.includes(laneOf(chosen))) {
      const [y, room] = [order.indexOf(laneOf(chosen)) * rowHeight, this.canvas.clientHeight - top - rowHeight];
      if (y < scroller.scrollTop || y > scroller.scrollTop + room) scroller.scrollTop = y - room / 2;
      const at = position(axis, lanes[laneOf(chosen)], chosen);
      if (at < from || at > to) this.show(at - (to - from) / 2, to - from);
    }
    this.paint();
  }

  /** @param {number | null} action */
  choose(action) {
    const wasClosed = this.scene.chosen === null;
    adjust({ action });
    this.scene.chosen = action;
    this.scene.related = new Set(
      action === null
        ? []
        : [...causesOf(action).map((link) => link.cause), ...consequencesOf(action).map((link) => link.effect)],
    );
    if (wasClosed || action === null) this.arrange();
    refill(this.details, action !== null && why(action, (other) => this.choose(other)));
    this.reveal();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { order, chosen, axis } = this.scene;
    const filled = order.filter((lane) => lanes[lane].count);
    const move = (/** @type {number} */ across, /** @type {number} */ down) => {
      if (chosen === null) return filled.length && this.choose(lanes[filled[0]].first);
      const own = lanes[laneOf(chosen)];
      const lane = down ? lanes[filled[filled.indexOf(laneOf(chosen)) + down]] : own;
      if (!lane) return;
      const distance = (/** @type {number} */ action) =>
        Math.abs(down ? position(axis, lane, action) - position(axis, own, chosen) : action - chosen - across);
      this.choose(actionsOfLane(lane).reduce((best, action) => (distance(action) < distance(best) ? action : best)));
    };
    /** @type {Record<string, (() => unknown) | undefined>} */
    const keys = {
      ArrowLeft: () => move(-1, 0),
      ArrowRight: () => move(1, 0),
      ArrowUp: () => move(0, -1),
      ArrowDown: () => move(0, 1),
      "+": () => this.zoom(2),
      "=": () => this.zoom(2),
      "-": () => this.zoom(0.5),
      Escape: () => this.choose(null),
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  listen() {
    const { canvas, painter, scene, tooltip } = this;
    /** @type {{ x: number, from: number, hasMoved: boolean } | null} */
    let drag = null;
    canvas.addEventListener("keydown", (event) => this.press(event));
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY / 200), painter.valueAt(scene, event.offsetX));
      },
      { passive: false },
    );
    canvas.addEventListener(
      "pointerdown",
      (event) => (drag = { x: event.offsetX, from: scene.span[0], hasMoved: false }),
    );
    canvas.addEventListener("pointerleave", () => ([drag, tooltip.hidden] = [null, true]));
    canvas.addEventListener("pointerup", (event) => {
      const action = painter.actionAt(scene, event.offsetX, event.offsetY);
      if (drag?.hasMoved === false && action !== null) this.choose(action);
      [drag, tooltip.hidden] = [null, true];
    });
    canvas.addEventListener("pointermove", (event) => {
      if (drag && (drag.hasMoved ||= Math.abs(event.offsetX - drag.x) > 4)) {
        this.show(
          drag.from + painter.valueAt(scene, drag.x) - painter.valueAt(scene, event.offsetX),
          scene.span[1] - scene.span[0],
        );
      }
      const action = drag ? null : painter.actionAt(scene, event.offsetX, event.offsetY);
      tooltip.hidden = action === null;
      if (action === null) return;
      refill(
        tooltip,
        isolated(lanes[laneOf(action)].name),
        ": ",
        isolated(deed(action)),
        html("small", {}, ` ${when(action)}`),
      );
      tooltip.style.cssText = `left:${Math.min(event.clientX + 12, innerWidth - 20 * painter.em)}px;top:${event.clientY + 16}px`;
    });
  }

  controls() {
    const filter = (/** @type {string} */ name, /** @type {number} */ at) => {
      const values = [...new Set(lanes.flatMap((lane) => lane.values[at] ?? []))]
        .sort()
        .map((value) => /** @type {[string, string]} */ ([value, value]));
      return menu(
        name,
        [["", `Any ${name.replace(/^(case:|PrimaryObject\.)/, "")}`], ...values],
        setting(`filter${at}`),
        (value) => this.change({ [`filter${at}`]: value }),
      );
    };
    return div(
      "row",
      html("input", {
        type: "search",
        value: setting("search"),
        placeholder: `Find a case or ${noun}`,
        "aria-label": "Search",
        input: (event) => this.change({ search: event.target.value }),
      }),
      ...data.filters.map(filter),
      menu(
        "Order",
        [
          ["", "Notable cases first"],
          ["log", "In the log's order"],
          ["name", "By name"],
        ],
        setting("order"),
        (order) => this.change({ order }),
      ),
      this.axes.length > 1 &&
        menu("Axis", this.axes, this.scene.axis, (axis) => this.change({ axis, from: null, to: null })),
      div("grow", this.tally),
      button("+", () => this.zoom(2), { "aria-label": "Zoom in" }),
      button("−", () => this.zoom(0.5), { "aria-label": "Zoom out" }),
      button("All", () => this.show(-Infinity, Infinity), { "aria-label": "Show all" }),
    );
  }
}

function timeline() {
  const view = new Timeline();
  if (setting("action")) requestAnimationFrame(() => view.details.scrollIntoView({ block: "nearest" }));
  const advice = `Click any ${noun} to see ${data.graph ? "its causes and consequences" : "it among its neighbours"}. Drag to move, and hold Ctrl and scroll to zoom.`;
  return div(
    "stack",
    div("card stack", view.controls(), view.scroller, legend(), html("small", { class: "advice" }, advice)),
    view.details,
    view.tooltip,
  );
}

export const tab = { name: "timeline", label: () => (data.graph ? "Timeline and why" : "Timeline"), view: timeline };
