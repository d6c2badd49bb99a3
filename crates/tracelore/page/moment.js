// One moment as a card: what happened, what led to it, and a place for notes.

import { actions, causesOf, data, laneOf, lanes, range } from "page/data.js";
import { button, div, html, isolated, refill } from "page/dom.js";
import { deed, when, where } from "page/format.js";
import { annotate, pins, togglePin } from "page/pins.js";
import { showAction } from "page/state.js";

const BADGES = {
  unusual: "▲ Unusual",
  key: "★ Key moment",
  gap: "◇ Missing cause",
  rare: "Rare, but may be chance",
  chosen: "Chosen on the timeline",
};

/** The moment that the debrief made of `action`, or else one made up here. @param {number} action @returns {Moment} */
export function momentAt(action) {
  const known = data.moments.find((moment) => moment.action === action);
  if (known) return known;
  const [lane, chain] = [lanes[laneOf(action)], [action]];
  for (let link; chain.length < 7 && (link = causesOf(chain[0]).at(-1));) chain.unshift(link.cause);
  const isCausal = chain.length > 1;
  return {
    kind: "chosen",
    action,
    title: `${lane.name}: ${deed(action)}`,
    text: lane.odd.includes(action) ? `${lane.reason}.` : "",
    chain: isCausal ? chain : range(Math.max(lane.first, action - 3), action + 1),
    isCausal,
  };
}

/** @param {number} action @param {boolean} isFocus @param {boolean} namesCase */
function step(action, isFocus, namesCase) {
  const what = [namesCase && isolated(lanes[laneOf(action)].name), namesCase && ": ", isolated(deed(action))];
  return html(
    "li",
    { class: isFocus ? "focus" : undefined },
    html("button", { class: "link", click: () => showAction(action) }, ...what),
    html("small", {}, ` ${[when(action), where(action)].filter(Boolean).join(" · ")}`),
    html("div", { class: "quote clip", title: actions.quote[action] }, actions.quote[action]),
  );
}

/** @param {number} action @param {() => void} changed */
export function pinButton(action, changed) {
  const click = () => {
    togglePin(action);
    changed();
  };
  return button(pins.has(action) ? "Pinned" : "Pin", click, {
    "aria-pressed": String(pins.has(action)),
    "data-key": "pin",
  });
}

/** @param {Moment} moment @param {number} rank */
export function momentCard(moment, rank) {
  const { action, chain } = moment;
  const notes = div("stack");
  const drawNotes = () =>
    refill(
      notes,
      div(
        "row controls",
        button(data.story ? "Show why" : "Show on the timeline", () => showAction(action)),
        pinButton(action, drawNotes),
      ),
      pins.has(action) &&
        html(
          "textarea",
          {
            rows: 2,
            placeholder: "Notes",
            "aria-label": "Notes",
            input: (event) => annotate(action, event.target.value),
          },
          pins.get(action),
        ),
      html("p", { class: "note" }, pins.get(action)),
    );
  drawNotes();
  const namesCases = new Set(chain.map(laneOf)).size > 1;
  return html(
    "li",
    { class: "card moment" },
    div(
      "stack",
      div("row", html("span", { class: `badge ${moment.kind}` }, BADGES[moment.kind])),
      html("h3", {}, `${rank + 1}. `, isolated(moment.title)),
      html("p", {}, moment.text),
      notes,
    ),
    div(
      "stack",
      html("small", {}, moment.isCausal ? "A chain of causes" : "What led up to it"),
      html("ol", { class: "chain" }, ...chain.map((other) => step(other, other === action, namesCases))),
    ),
  );
}
