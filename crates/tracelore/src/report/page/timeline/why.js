// Why the chosen action happened and what it led to: as episodes, as actions, or as lines of the log.

import { causalGraph, layers } from "page/timeline/causal-graph.js";
import {
  actions,
  actionsOfEpisode,
  causesOf,
  consequencesOf,
  cutLinks,
  data,
  episodeOf,
  gapsOf,
  laneOf,
  lanes,
  nameOf,
  noun,
  range,
} from "page/frame/data.js";
import { button, choice, div, html, isolated, refill } from "page/frame/dom.js";
import { briefly, count, deed, duration, marksOf, phaseColour, when, where } from "page/frame/format.js";
import { pinButton } from "page/frame/moment.js";
import { adjust, go, setting } from "page/frame/state.js";

const NEIGHBOURS = 4;
const MOST_LINES = 60;

/** @typedef {(action: number | null) => void} Choose */

/** @param {"cause" | "effect"} end @param {number} action */
const ties = (end, action) =>
  (end === "cause" ? causesOf : consequencesOf)(action).map((link) => ({
    other: link[end],
    isDoubtful: link.certainty !== "certain",
  }));

/** @param {string} name @param {number} action @param {number} phase @param {string} more @param {() => void} click */
function box(name, action, phase, more, click) {
  return html(
    "button",
    {
      class: "box",
      style: `border-left-color:${phaseColour(phase)}`,
      title: [name, lanes[laneOf(action)].name, when(action), actions.quote[action]].join("\n"),
      "data-key": "box",
      click,
    },
    html("span", { class: "clip" }, html("span", { class: "odd-mark" }, marksOf(action)), " ", isolated(name)),
    html(
      "small",
      { class: "pair" },
      html("bdi", { class: "clip" }, lanes[laneOf(action)].name),
      html("span", {}, more),
    ),
  );
}

/** @param {number} action @param {Choose} choose */
function byActions(action, choose) {
  return causalGraph(action, {
    causes: (node) => ties("cause", node),
    consequences: (node) => ties("effect", node),
    gaps: gapsOf,
    box: (node) => box(deed(node), node, actions.phase[node], briefly(node), () => choose(node)),
  });
}

/** @param {number} action @param {Choose} choose */
function byEpisodes(action, choose) {
  const between = (/** @type {"cause" | "effect"} */ end, /** @type {number} */ episode) => {
    // An episode can last long, and what it did after the chosen action is no cause of that action.
    const isInTime = (/** @type {{ other: number }} */ { other }) =>
      !data.clock || (end === "cause" ? 1 : -1) * (actions.time[action] - actions.time[other]) >= 0;
    const all = actionsOfEpisode(episode).flatMap((member) =>
      ties(end, member)
        .filter(isInTime)
        .map((tie) => ({ ...tie, other: episodeOf(tie.other) })),
    );
    return [...new Map(all.map((tie) => [tie.other, tie])).values()].filter((tie) => tie.other !== episode);
  };
  return causalGraph(episodeOf(action), {
    causes: (node) => between("cause", node),
    consequences: (node) => between("effect", node),
    gaps: (node) => actionsOfEpisode(node).flatMap(gapsOf),
    box: (node) => {
      const [[first, phase], members] = [data.episodes[node], actionsOfEpisode(node)];
      const open = () => {
        adjust({ level: "episode" });
        choose(members.includes(action) ? action : first);
      };
      return box(
        phase < 0 ? deed(first) : data.phases[phase],
        first,
        phase,
        members.length > 1 ? count(members.length, noun) : briefly(first),
        open,
      );
    },
  });
}

/** @param {number[]} shown @param {number} action @param {Choose} choose */
function lineTable(shown, action, choose) {
  const hasOneLane = new Set(shown.map(laneOf)).size === 1;
  const row = (/** @type {number} */ other) => {
    const lane = lanes[laneOf(other)];
    const wait =
      data.clock && hasOneLane && other > lane.first
        ? ` +${duration(actions.time[other] - actions.time[other - 1])}`
        : "";
    return html(
      "tr",
      { class: other === action ? "focus" : undefined },
      html("td", { class: "tight faint" }, where(other)),
      html("td", { class: "tight" }, when(other), html("small", {}, wait)),
      html(
        "td",
        { class: "wide" },
        html("span", { class: "odd-mark" }, marksOf(other)),
        " ",
        button(hasOneLane ? nameOf(other) : `${lane.name}: ${nameOf(other)}`, () => choose(other), {
          class: "link",
          dir: "auto",
        }),
      ),
      html("td", { class: "quote" }, actions.quote[other]),
    );
  };
  return html("table", { class: "list" }, html("tbody", {}, ...shown.map(row)));
}

/** The actions whose lines are shown at this `level`. @param {number} action @param {string} level */
function linesAround(action, level) {
  if (level === "episode") {
    const members = actionsOfEpisode(episodeOf(action));
    const start = Math.max(0, Math.min(members.indexOf(action) - MOST_LINES / 2, members.length - MOST_LINES));
    return members.slice(start, start + MOST_LINES);
  }
  const seen = new Set([action]);
  for (const end of /** @type {const} */ (["cause", "effect"])) layers(action, (node) => ties(end, node), seen);
  const { first, count: length } = lanes[laneOf(action)];
  if (seen.size === 1)
    return range(Math.max(first, action - NEIGHBOURS), Math.min(first + length, action + NEIGHBOURS + 1));
  return [...seen].sort(
    (one, other) => actions.time[one] - actions.time[other] || actions.line[one] - actions.line[other],
  );
}

/** @param {number} action */
function remarks(action) {
  const through = [
    ...new Set(causesOf(action).map((link) => link.fact + (link.certainty === "certain" ? "" : `, ${link.certainty}`))),
  ];
  const isAlone = !through.length && !gapsOf(action).length && !cutLinks.has(action);
  return [
    through.length > 0 &&
      `It came about through ${through.slice(0, 4).join("; ")}${through.length > 4 ? " and more" : ""}.`,
    isAlone && "The log shows no cause for it.",
    cutLinks.has(action) &&
      `Some of its links lead to cases that this page leaves out; tracelore why --line ${actions.line[action]} has them.`,
    data.graph?.isInferred
      ? "These links are inferred: each joins an event to the last one with the same id."
      : "Arrows run from cause to effect. A dashed one is a guess or is missing.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {number} action @param {Choose} choose */
export function why(action, choose) {
  const [lane, card] = [lanes[laneOf(action)], html("section", { class: "card stack why" })];
  /** @type {[string, string][]} */
  const levels = [
    ["episodes", "Episodes"],
    ["episode", "Inside this episode"],
    ["", "Causes and consequences"],
    ["lines", "Their log lines"],
  ];
  const draw = () => {
    const level = data.graph ? setting("level") : "lines";
    const setLevel = (/** @type {string} */ chosen) => {
      adjust({ level: chosen });
      draw();
    };
    refill(
      card,
      div(
        "row",
        html(
          "h2",
          { class: "grow", "aria-live": "polite" },
          isolated(lane.name),
          ": ",
          isolated(deed(action)),
          html("small", {}, ` ${[when(action), where(action)].filter(Boolean).join(" · ")}`),
        ),
        button("Its path in the models", () => go({ tab: "normal", case: laneOf(action) })),
        pinButton(action),
        button("Close", () => choose(null)),
      ),
      lane.unusual && html("p", {}, html("span", { class: "badge unusual" }, "▲ Unusual case"), ` ${lane.reason}.`),
      data.graph && choice("Level", levels, level, setLevel),
      level === "lines" || level === "episode"
        ? lineTable(linesAround(action, level), action, choose)
        : (level === "episodes" ? byEpisodes : byActions)(action, choose),
      data.graph && html("small", {}, remarks(action)),
    );
  };
  draw();
  return card;
}
