// The page's data, and lookups into it.

/** Spells out characters that would reorder the text around them. @param {string} json */
function tamed(json) {
  return json.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\\\u{${mark.charCodeAt(0).toString(16)}}`);
}

/** @type {Data} */
export const data = JSON.parse(tamed(document.getElementById("data")?.textContent ?? ""));
export const { actions, lanes } = data;
export const noun = data.graph?.hasRules ? "action" : "event";

/** The last index below `count` whose start is not after `action`. @param {number} count @param {(index: number) => number} start @param {number} action */
function holder(count, start, action) {
  let [low, high] = [0, count];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (start(middle) <= action) low = middle;
    else high = middle;
  }
  return low;
}

/** @param {number} action */
export const laneOf = (action) => holder(lanes.length, (lane) => lanes[lane].first, action);
/** @param {number} action */
export const episodeOf = (action) => holder(data.episodes.length, (episode) => data.episodes[episode][0], action);
/** @param {number} action */
export const nameOf = (action) => data.types[actions.type[action]];

/** @param {number} first @param {number} end */
export const range = (first, end) => Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
/** @param {Lane} lane */
export const actionsOfLane = (lane) => range(lane.first, lane.first + lane.count);
/** @param {number} episode */
export const actionsOfEpisode = (episode) =>
  range(data.episodes[episode][0], data.episodes[episode + 1]?.[0] ?? actions.type.length);

/** @typedef {{ cause: number, effect: number, fact: string, certainty: string }} Link */

/** @template T @param {Iterable<[number, T]>} pairs @returns {(key: number) => T[]} */
function grouped(pairs) {
  /** @type {Map<number, T[]>} */
  const groups = new Map();
  for (const [key, value] of pairs) {
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return (key) => groups.get(key) ?? [];
}

const graph = data.graph ?? { links: [], facts: [], certainties: [], cut: [], key: [], gaps: [], involved: [] };
/** @type {Link[]} */
const links = range(0, graph.links.length / 4).map((link) => {
  const [cause, effect, fact, certainty] = graph.links.slice(4 * link, 4 * link + 4);
  return { cause, effect, fact: graph.facts[fact], certainty: graph.certainties[certainty] };
});

export const causesOf = grouped(links.map((link) => [link.effect, link]));
export const consequencesOf = grouped(links.map((link) => [link.cause, link]));
export const gapsOf = grouped(graph.gaps);
export const involvedIn = grouped(graph.involved);
export const keyMoments = new Set(graph.key);
export const cutLinks = new Set(graph.cut);
export const oddActions = new Set(lanes.flatMap((lane) => (lane.unusual ? lane.odd : [])));
