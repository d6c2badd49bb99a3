// The thesis's box plot, with a dot for each case.

import { data, lanes } from "page/frame/data.js";
import { svg } from "page/frame/dom.js";
import { showAction } from "page/frame/state.js";

const [WIDTH, MARGIN, BOX, DOTS, AXIS] = [900, 30, 34, 78, 128];

export function boxPlot() {
  const { box, fence, dots } = data.spread;
  const least = dots.reduce((low, [, value]) => Math.min(low, value), Math.min(fence, box[0]));
  const most = dots.reduce((high, [, value]) => Math.max(high, value), Math.max(box[4], least + 0.01));
  const rough = (most - least) / 8;
  const x = (/** @type {number} */ value) => MARGIN + ((value - least) / (most - least)) * (WIDTH - 2 * MARGIN);
  const line = (/** @type {number[]} */ [x1, y1, x2, y2], kind = "") => svg("line", { x1, y1, x2, y2, class: kind });
  const text = (/** @type {string} */ words, /** @type {number} */ at, /** @type {number} */ y, anchor = "middle") =>
    svg("text", { x: at, y, "text-anchor": anchor }, words);
  const dot = (/** @type {[number, number]} */ [index, value]) => {
    // Multiples of the golden ratio spread the dots evenly.
    const [lane, y] = [lanes[index], DOTS - 18 + 40 * ((index * 0.618034) % 1)];
    const name = svg("title", {}, lane.name);
    if (!lane.unusual) return svg("circle", { cx: x(value), cy: y, r: 2.5 }, name);
    return svg(
      "path",
      { d: `M${x(value)} ${y - 5}l4.5 8h-9z`, click: () => showAction(lane.odd[0] ?? lane.first) },
      name,
    );
  };
  const step =
    [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough) ?? 1;
  const ticks = Array.from({ length: Math.floor(most / step) - Math.ceil(least / step) + 1 }, (_, tick) =>
    Number(((Math.ceil(least / step) + tick) * step).toPrecision(6)),
  );
  return svg(
    "svg",
    {
      class: "box-plot",
      viewBox: `0 0 ${WIDTH} ${AXIS + 22}`,
      role: "img",
      "aria-label": "Box plot of how likely each case's order of events is",
    },
    line([x(box[0]), BOX, x(box[4]), BOX]),
    svg("rect", { x: x(box[1]), y: BOX - 11, width: Math.max(1, x(box[3]) - x(box[1])), height: 22 }),
    ...[0, 2, 4].map((at) => line([x(box[at]), BOX - 11, x(box[at]), BOX + 11])),
    line([x(fence), 16, x(fence), AXIS - 22], "fence"),
    text("fence", x(fence), 11),
    ...[...dots].sort(([one], [other]) => Number(lanes[one].unusual) - Number(lanes[other].unusual)).map(dot),
    ...ticks.map((value) => text(String(value), x(value), AXIS - 6)),
    text("← less likely", MARGIN, AXIS + 14, "start"),
    text("log-probability per event", WIDTH / 2, AXIS + 14),
    text("more likely →", WIDTH - MARGIN, AXIS + 14, "end"),
  );
}
