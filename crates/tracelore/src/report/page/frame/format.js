// Numbers, times and actions in words.

import { actions, data, gapsOf, involvedIn, keyMoments, lanes, nameOf, oddActions } from "page/frame/data.js";
import { zoneOf } from "page/frame/zones.js";

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} number */
const tidy = (number) => String(Number(number.toPrecision(10)));

/** @type {[number, string][]} */
const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

/** A length of time, in its two largest parts. @param {number} length */
export function duration(length) {
  if (!data.clock?.seconds) return tidy(length);
  const large = UNITS.findIndex(([size]) => length >= size);
  if (large < 0 || large === UNITS.length - 1) return `${Number(length.toPrecision(3))} s`;
  const [[size, name], [smaller, smallerName]] = UNITS.slice(large);
  const rest = Math.floor((length % size) / smaller);
  return `${Math.floor(length / size)} ${name}${rest ? ` ${rest} ${smallerName}` : ""}`;
}

/** A time on the page's scale, as the log would have it. @param {number} time @param {number} offset */
export function moment(time, offset) {
  const clock = data.clock;
  if (!clock) return `step ${time + 1}`;
  if (clock.kind === "calendar") {
    const date = new Date(Math.round(1000 * (clock.origin + time + 60 * offset)));
    return date
      .toISOString()
      .replace("T", " ")
      .replace(/\.?0*Z$/, "");
  }
  const seconds = Math.round(1000 * (clock.origin + time)) / 1000;
  if (!clock.seconds || seconds < 0) return tidy(clock.origin + time);
  const pad = (/** @type {number} */ part) => (part < 10 ? "0" : "") + tidy(part);
  return `${Math.floor(seconds / 3600)}:${pad(Math.floor(seconds / 60) % 60)}:${pad(Number((seconds % 60).toFixed(3)))}`;
}

/** @param {number} action */
export function when(action) {
  const offset = actions.offset?.[action] ?? 0;
  return moment(actions.time[action], offset) + zoneOf(offset);
}

/** Its time without the date. @param {number} action */
export const briefly = (action) => when(action).replace(/^\S+-\d\d /, "");

/** @param {number} action */
export function where(action) {
  if (!actions.line[action]) return "";
  return `${actions.file ? `${data.files[actions.file[action]]}, ` : ""}line ${actions.line[action]}`;
}

/** Its name, and the other cases that it involves. @param {number} action */
export function deed(action) {
  const others = involvedIn(action).map((lane) => lanes[lane].name);
  return nameOf(action) + (others.length ? ` (${others.join(", ")})` : "");
}

export const MARKS = { odd: "▲", gap: "◇", key: "★" };

/** The signs that the timeline puts on it. @param {number} action */
export function marksOf(action) {
  return (
    (oddActions.has(action) ? MARKS.odd : "") +
    (gapsOf(action).length ? MARKS.gap : "") +
    (keyMoments.has(action) ? MARKS.key : "")
  );
}

/** @param {number} phase */
export const phaseColour = (phase) => (phase < 0 ? "var(--line)" : `var(--phase-${phase % 6})`);
