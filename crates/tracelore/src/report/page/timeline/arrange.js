// What the timeline shows: its axis, which lanes in what order, and its legend.

import { actions, actionsOfLane, data, keyMoments, lanes, nameOf, oddActions } from "page/frame/data.js";
import { div, html, isolated } from "page/frame/dom.js";
import { MARKS, phaseColour } from "page/frame/format.js";
import { position } from "page/timeline/lanes.js";
import { setting } from "page/frame/state.js";

/** @typedef {import("page/timeline/lanes.js").Scene} Scene */

/** @param {Scene["axis"]} axis @param {Lane} lane */
export const endOf = (axis, lane) => (lane.count ? position(axis, lane, lane.first + lane.count - 1) : 0);

/** The axes that this log has, the most telling first. @returns {[Scene["axis"], string][]} */
export function axes() {
  /** @type {[Scene["axis"], string][]} */
  const [clock, start, steps] = [
    ["clock", "By the clock"],
    ["start", "From each case's start"],
    ["steps", "Step by step"],
  ];
  if (!data.clock) return [steps];
  const lengths = lanes.map((lane) => endOf("start", lane)).sort((one, other) => one - other);
  const [typical, whole] = [
    lengths[Math.floor(lengths.length * 0.75)],
    lanes.reduce((most, lane) => Math.max(most, endOf("clock", lane)), 0),
  ];
  if (data.clock.kind === "delay") return [steps, start];
  // Cases that are specks on the clock are better seen side by side.
  return whole > 0 && (data.graph || typical > whole / 5) ? [clock, start, steps] : [steps, clock, start];
}

/** @param {Lane} lane */
const interest = (lane) =>
  lane.unusual
    ? 1e6 + lane.score
    : lane.reason
      ? 1e3 + lane.score
      : Math.min(999, actionsOfLane(lane).filter((action) => keyMoments.has(action)).length + lane.count / 1e3);

/** The lanes that pass the filters and the search, in order, and the test for an action. */
export function shownLanes() {
  const words = setting("search").toLowerCase();
  const matches = (/** @type {number} */ action) =>
    nameOf(action).toLowerCase().includes(words) || actions.quote[action].toLowerCase().includes(words);
  const passing = [...lanes.keys()].filter((lane) =>
    lanes[lane].values.every((value, filter) => ["", value].includes(setting(`filter${filter}`))),
  );
  const named = passing.filter((lane) => lanes[lane].name.toLowerCase().includes(words));
  const order = named.length ? named : passing.filter((lane) => actionsOfLane(lanes[lane]).some(matches));
  const [byName, interests] = [new Intl.Collator("en", { numeric: true }).compare, lanes.map(interest)];
  if (setting("order") === "name") order.sort((one, other) => byName(lanes[one].name, lanes[other].name));
  else if (setting("order") !== "log") order.sort((one, other) => interests[other] - interests[one]);
  return { order, matches: named.length ? null : matches };
}

export function legend() {
  const swatch = (/** @type {string} */ name, /** @type {number} */ phase) =>
    html("span", {}, html("span", { class: "swatch", style: `background:${phaseColour(phase)}` }), isolated(name));
  const mark = (/** @type {string} */ sign, /** @type {string} */ name) =>
    html("span", {}, html("span", { class: sign === MARKS.key ? "" : "odd-mark" }, sign), ` ${name}`);
  return div(
    "row legend",
    html("span", { class: "faint" }, "Phases, by what is done in them:"),
    ...data.phases.map(swatch),
    actions.phase.includes(-1) && swatch("happens to the case", -1),
    oddActions.size > 0 && mark(MARKS.odd, "unusual"),
    Boolean(data.graph?.gaps.length) && mark(MARKS.gap, "missing cause"),
    keyMoments.size > 0 && mark(MARKS.key, "key moment"),
  );
}
