// Which offset from UTC the clock showed at each time.

import { actions, range } from "page/frame/data.js";

const HALF_A_YEAR = 180 * 86400;

/** Each offset in minutes, from the first time that has it. @type {{ from: number, offset: number }[]} */
const changes = range(0, actions.offset?.length ?? 0)
  .map((action) => ({ from: actions.time[action], offset: actions.offset?.[action] ?? 0 }))
  .sort((one, other) => one.from - other.from)
  .filter((here, at, all) => at === 0 || here.offset !== all[at - 1].offset);

/** Whether the log has several zones at once, and not one that has summer time. Times then say which they are in. */
export const hasMixedZones = changes.length > 3 + ((changes.at(-1)?.from ?? 0) - changes[0]?.from) / HALF_A_YEAR;

/** The stretches of the timeline's axis that have one offset. */
export const stretches = (hasMixedZones || !changes.length ? [changes[0] ?? { offset: 0 }] : changes).map(
  ({ offset }, at, all) => ({
    offset,
    from: at ? changes[at].from : -Infinity,
    to: at + 1 < all.length ? changes[at + 1].from : Infinity,
  }),
);

/** What to put after a time that has this offset. @param {number} offset */
export function zoneOf(offset) {
  const two = (/** @type {number} */ part) => String(Math.floor(part)).padStart(2, "0");
  return hasMixedZones ? ` ${offset < 0 ? "-" : "+"}${two(Math.abs(offset) / 60)}:${two(Math.abs(offset) % 60)}` : "";
}
