// Painting the timeline. Only the lanes in sight are drawn, so their number does not matter.

import { actions, data, lanes, range } from "page/frame/data.js";
import { MARKS, duration, marksOf, moment, phaseColour } from "page/frame/format.js";
import { hasMixedZones, stretches, zoneOf } from "page/frame/zones.js";

const SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAYS = [1, 2, 7, 14, 30, 91, 182, 365].map((days) => days * 86400);

/**
 * What is on show.
 * @typedef {object} Scene
 * @property {number[]} order The lanes, from the top.
 * @property {"clock" | "start" | "steps"} axis
 * @property {[number, number]} span
 * @property {number} scroll
 * @property {number | null} chosen
 * @property {Set<number>} related The actions that are linked to the chosen one.
 * @property {((action: number) => boolean) | null} matches
 */

/** Where an action lies along the axis. @param {Scene["axis"]} axis @param {Lane} lane @param {number} action */
export function position(axis, lane, action) {
  if (axis === "steps") return action - lane.first;
  return actions.time[action] - (axis === "start" ? actions.time[lane.first] : 0);
}

export class Painter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.em = parseFloat(getComputedStyle(document.documentElement).fontSize);
    this.rowHeight = Math.round(1.5 * this.em);
    this.top = Math.round(1.6 * this.em);
    const longest = lanes.reduce((most, lane) => Math.max(most, lane.name.length), 4);
    this.left = this.em * Math.min(16, 2.3 + 0.56 * longest);
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - this.left - this.em);
  }

  /** @param {Scene} scene @param {number} value */
  x({ span: [from, to] }, value) {
    return this.left + ((value - from) / (to - from)) * this.width;
  }

  /** @param {Scene} scene @param {number} x */
  valueAt({ span: [from, to] }, x) {
    return from + ((x - this.left) / this.width) * (to - from);
  }

  /** The action nearest to a point, with a marked one preferred. @param {Scene} scene @param {number} x @param {number} y */
  actionAt(scene, x, y) {
    const lane =
      y > this.top ? lanes[scene.order[Math.floor((y - this.top + scene.scroll) / this.rowHeight)]] : undefined;
    if (!lane?.count) return null;
    if (x < this.left) return lane.odd[0] ?? lane.first;
    let [best, least] = [lane.first, Infinity];
    for (let action = lane.first; action < lane.first + lane.count; action++) {
      const distance = Math.abs(this.x(scene, position(scene.axis, lane, action)) - x) - (marksOf(action) ? 5 : 0);
      if (distance < least) [best, least] = [action, distance];
    }
    return best;
  }

  /** A CSS colour as the canvas needs it. @param {string} value */
  colour(value) {
    this.canvas.style.color = value;
    return getComputedStyle(this.canvas).color;
  }

  /** Round values along the axis, with their labels. @param {Scene} scene @returns {[number, string][]} */
  ticks({ axis, span: [from, to] }) {
    const isDated = axis === "clock" && data.clock?.kind === "calendar";
    const least = ((to - from) * this.em * (isDated ? 10 + 3 * Number(hasMixedZones) : 6.5)) / this.width;
    const tens = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least)));
    const steps = axis !== "steps" && data.clock?.seconds && least > 1 ? [...SECONDS, ...DAYS, ...tens] : tens;
    const step = Math.max(axis === "steps" ? 1 : 0, steps.find((size) => size >= least) ?? least);
    const multiples = (/** @type {number} */ shift, /** @type {number} */ start, /** @type {number} */ end) =>
      range(Math.ceil((start + shift) / step), Math.floor((end + shift) / step) + 1).map((tick) => tick * step - shift);
    if (axis !== "clock") {
      const label = (/** @type {number} */ value) => (axis === "steps" ? String(value + 1) : duration(value));
      return multiples(Number(axis === "steps"), from, to).map((value) => [value, label(value)]);
    }
    const length = !isDated ? undefined : step >= 86400 ? 10 : step >= 60 ? 16 : undefined;
    /** @type {[number, string][]} */
    const ticks = stretches.flatMap(({ offset, ...stretch }) =>
      multiples((data.clock?.origin ?? 0) + 60 * offset, Math.max(from, stretch.from), Math.min(to, stretch.to)).map(
        (value) => /** @type {[number, string]} */ ([value, moment(value, offset).slice(0, length) + zoneOf(offset)]),
      ),
    );
    // Where the offset changes, two ticks may fall close together.
    return ticks.filter(([value], at) => at + 1 === ticks.length || ticks[at + 1][0] - value > 0.9 * least);
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { canvas, rowHeight, top, left, em } = this;
    const [width, height, pen] = [canvas.clientWidth, canvas.clientHeight, canvas.getContext("2d")];
    if (!pen || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [ink, faint, rule, card, tint, odd, accent] = ["ink", "faint", "rule", "card", "tint", "odd", "accent"].map(
      (name) => this.colour(`var(--${name})`),
    );
    const phases = [-1, ...data.phases.keys()].map((phase) => this.colour(phaseColour(phase)));
    /** @type {(colour: string, ...area: [number, number, number, number]) => void} */
    const fill = (colour, ...area) => {
      pen.fillStyle = colour;
      pen.fillRect(...area);
    };
    /** @type {(colour: string, text: string, x: number, y: number, align: CanvasTextAlign) => void} */
    const write = (colour, text, x, y, align) => {
      [pen.fillStyle, pen.textAlign, pen.strokeStyle, pen.lineWidth] = [colour, align, card, 3];
      if (align === "center") pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    };
    [pen.font, pen.textBaseline, pen.lineJoin] = [
      `${0.85 * em}px ${getComputedStyle(canvas).fontFamily}`,
      "middle",
      "round",
    ];
    const ticks = this.ticks(scene);
    for (const [value] of ticks) fill(rule, this.x(scene, value), top, 1, height);
    const firstRow = Math.floor(scene.scroll / rowHeight);
    scene.order.slice(firstRow, firstRow + Math.ceil(height / rowHeight) + 1).forEach((index, row) => {
      const [lane, y] = [lanes[index], top + (firstRow + row) * rowHeight - scene.scroll];
      const [middle, end] = [y + rowHeight / 2, lane.first + lane.count];
      const x = (/** @type {number} */ action) => this.x(scene, position(scene.axis, lane, action));
      const isChosen = scene.chosen !== null && scene.chosen >= lane.first && scene.chosen < end;
      if (isChosen) fill(tint, 0, y, width, rowHeight);
      /** @type {number[]} */
      const shown = [];
      const thick = Math.max(2, Math.min(em / 2, scene.axis === "steps" ? x(lane.first + 1) - x(lane.first) - 1 : 0));
      for (let action = lane.first, before = x(action); action < end; action++) {
        const [at, phase] = [x(action), actions.phase[action]];
        if (at >= left - 4 && before <= width) {
          pen.globalAlpha = scene.matches ? 0.12 : 0.4;
          if (phase >= 0) fill(phases[phase + 1], before, middle - em / 4, at - before, em / 2);
          shown.push(action);
        }
        if (phase >= 0) before = at;
      }
      for (const action of shown) {
        const [phase, half] = [actions.phase[action], actions.phase[action] < 0 ? em / 4 : em * 0.45];
        pen.globalAlpha = !scene.matches || scene.matches(action) ? 1 : 0.15;
        fill(phases[phase + 1], x(action) - thick / 2, middle - half, thick, 2 * half);
      }
      pen.globalAlpha = 1;
      for (const action of shown) {
        const mark = marksOf(action)[0];
        if (mark) write(mark === MARKS.key ? ink : odd, mark, x(action), middle, "center");
        if (action === scene.chosen || scene.related.has(action)) {
          [pen.strokeStyle, pen.lineWidth] = action === scene.chosen ? [ink, 2] : [accent, 1.5];
          pen.strokeRect(x(action) - em * 0.45, y + 2, em * 0.9, rowHeight - 4);
        }
      }
      fill(isChosen ? tint : card, 0, y, left - em / 2, rowHeight);
      let name = lane.name.slice(0, 60);
      while (name.length > 2 && pen.measureText(name).width > left - 1.9 * em) name = `${name.slice(0, -2)}…`;
      write(lane.unusual ? odd : ink, name, 1.3 * em, middle, "left");
      if (lane.unusual) write(odd, MARKS.odd, 0.25 * em, middle, "left");
    });
    fill(card, 0, 0, width, top);
    fill(rule, 0, top - 1, width, 1);
    for (const [value, label] of ticks)
      write(
        faint,
        label,
        Math.min(this.x(scene, value), width - pen.measureText(label).width / 2 - 2),
        top / 2,
        "center",
      );
  }
}
