// A small graph around one node, with causes to its left and consequences to its right.

import { div, html, svg } from "page/frame/dom.js";

const MOST_IN_A_COLUMN = 6;
const MOST_COLUMNS_A_SIDE = 6;
const MOST_LOOKED_AHEAD = 300;

/** @typedef {{ other: number, isDoubtful: boolean }} Tie */

/**
 * @typedef {object} Source
 * @property {(node: number) => Tie[]} causes
 * @property {(node: number) => Tie[]} consequences
 * @property {(node: number) => string[]} gaps
 * @property {(node: number) => HTMLElement} box
 */

/** The nodes at each distance from `focus`, and how many more there were no room for. @param {number} focus @param {Source["causes"]} ties @param {Set<number>} seen */
export function layers(focus, ties, seen) {
  /** @type {{ nodes: number[], more: number }[]} */
  const found = [];
  const counted = new Set();
  while (found.length < MOST_COLUMNS_A_SIDE) {
    const reached = new Set(
      [focus, ...found.flatMap((layer) => layer.nodes)]
        .flatMap((node) => ties(node).map((tie) => tie.other))
        .filter((node) => !seen.has(node) && !counted.has(node)),
    );
    // A node that is also behind another of this layer waits for the next, so that every arrow points right.
    const deeper = new Set([...reached].flatMap((node) => ties(node).map((tie) => tie.other)));
    for (const node of deeper) if (deeper.size < MOST_LOOKED_AHEAD) ties(node).forEach((tie) => deeper.add(tie.other));
    const nearest = [...reached].filter((node) => !deeper.has(node));
    const next = nearest.length ? nearest : [...reached];
    if (!next.length) break;
    next.forEach((node) => counted.add(node));
    const nodes = next.slice(0, MOST_IN_A_COLUMN);
    nodes.forEach((node) => seen.add(node));
    found.push({ nodes, more: next.length - nodes.length });
  }
  return found;
}

/** @param {HTMLElement} from @param {HTMLElement} to @param {boolean} isDoubtful */
function arrow(from, to, isDoubtful) {
  const [x, y] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2];
  const [endX, endY] = [to.offsetLeft - 7, to.offsetTop + to.offsetHeight / 2];
  if (endX < x) return [];
  return [
    svg("path", {
      class: isDoubtful ? "doubtful" : undefined,
      d: `M${x} ${y}C${x + 22} ${y} ${endX - 22} ${endY} ${endX} ${endY}`,
    }),
    svg("path", { class: "head", d: `M${endX} ${endY - 4}l7 4l-7 4z` }),
  ];
}

/** @param {number} focus @param {Source} source */
export function causalGraph(focus, source) {
  const seen = new Set([focus]);
  const before = layers(focus, source.causes, seen).reverse();
  const all = [
    { nodes: [], more: 0 },
    ...before,
    { nodes: [focus], more: 0 },
    ...layers(focus, source.consequences, seen),
  ];
  const boxes = new Map([...seen].map((node) => [node, source.box(node)]));
  /** @type {[HTMLElement, HTMLElement, boolean][]} */
  const arrows = [];
  const columns = all.map(({ nodes, more }, at) => {
    const column = div(
      "stack",
      ...nodes.map((node) => boxes.get(node)),
      more > 0 && html("small", {}, `and ${more} more`),
    );
    for (const node of all[at + 1]?.nodes ?? []) {
      const target = /** @type {HTMLElement} */ (boxes.get(node));
      for (const gap of source.gaps(node).slice(0, 2))
        arrows.push([column.appendChild(div("box missing", `◇ Missing cause: it ${gap}`)), target, true]);
      for (const { other, isDoubtful } of source.causes(node)) {
        const cause = boxes.get(other);
        if (cause) arrows.push([cause, target, isDoubtful]);
      }
    }
    return column;
  });
  const [lines, row, centre] = [
    svg("svg", { "aria-hidden": "true" }),
    div("columns", ...columns.filter((column) => column.hasChildNodes())),
    boxes.get(focus),
  ];
  const graph = div("causal", lines, row);
  centre?.classList.add("focus");
  new ResizeObserver(() => {
    lines.setAttribute("style", `width:${row.offsetWidth}px;height:${row.offsetHeight}px`);
    lines.replaceChildren(...arrows.flatMap((ends) => arrow(...ends)));
    graph.scrollLeft = (centre?.offsetLeft ?? 0) - graph.clientWidth * 0.65;
  }).observe(row);
  return graph;
}
