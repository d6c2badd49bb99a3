// One moment as a card: what happened, what led to it, and a place for notes.

import { actions, causesOf, data, laneOf, lanes, range } from "page/frame/data.js";
import { button, div, html, isolated, live } from "page/frame/dom.js";
import { deed, when, where } from "page/frame/format.js";
import { annotate, isPinned, noteText, togglePin } from "page/frame/pins.js";
import { showAction } from "page/frame/state.js";

/** @type {Record<string, string>} */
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

/** How sure the link from `cause` to `effect` is, or undefined if there is none. @param {number} cause @param {number} effect */
function certainty(cause, effect) {
  const all = causesOf(effect).flatMap((link) => (link.cause === cause ? [link.certainty] : []));
  return all.includes("certain") ? "certain" : all[0];
}

/** What a moment's chain is, in words that claim no more than its links do. @param {Moment} moment */
function heading({ chain, isCausal }) {
  if (!isCausal) return "What came before it";
  if (data.graph?.isInferred) return "Earlier events that share an id with it, which need not have caused it";
  const isSure = chain.slice(1).every((effect, at) => certainty(chain[at], effect) === "certain");
  return isSure ? "A chain of causes" : "A likely chain of causes";
}

/** @param {number} action @param {boolean} isFocus @param {boolean} namesCase @param {string | false | undefined} link How sure its link to the next step is. */
function step(action, isFocus, namesCase, link) {
  const what = [namesCase && isolated(lanes[laneOf(action)].name), namesCase && ": ", isolated(deed(action))];
  return html(
    "li",
    { class: isFocus ? "focus" : undefined },
    html("button", { class: "link", click: () => showAction(action) }, ...what),
    html("small", {}, ` ${[when(action), where(action)].filter(Boolean).join(" · ")}`),
    html("div", { class: "quote clip", title: actions.quote[action] }, actions.quote[action]),
    link && link !== "certain" && html("small", { class: "odd-mark" }, `↓ This link is ${link}.`),
  );
}

/** @param {number} action */
export function pinButton(action) {
  return live(
    "notes",
    button("", () => togglePin(action), { "data-key": "pin" }),
    (element) => {
      element.textContent = isPinned(action) ? "Pinned" : "Pin";
      element.setAttribute("aria-pressed", String(isPinned(action)));
    },
  );
}

/** The box for the note on `action`. It stays while there is a note, pinned or not. @param {number} action */
function noteBox(action) {
  const input = (/** @type {{ target: HTMLTextAreaElement }} */ event) => annotate(action, event.target.value);
  const [box, printed] = [
    html("textarea", { rows: 2, placeholder: "Notes", "aria-label": "Notes", input }),
    html("p", { class: "note" }),
  ];
  return live("notes", html("div", {}, printed), (parent) => {
    const text = noteText(action);
    if (box.value !== text) box.value = text;
    printed.textContent = text;
    if (!isPinned(action) && !text && box !== document.activeElement) box.remove();
    else if (!box.parentNode) parent.prepend(box);
  });
}

/** @param {Moment} moment @param {number} rank */
export function momentCard(moment, rank) {
  const { action, chain } = moment;
  const show = button(data.graph ? "Show why" : "Show on the timeline", () => showAction(action));
  const notes = div("stack", div("row controls", show, pinButton(action)), noteBox(action));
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
      html("small", {}, heading(moment)),
      html(
        "ol",
        { class: "chain" },
        ...chain.map((other, at) =>
          step(other, other === action, namesCases, moment.isCausal && certainty(other, chain[at + 1])),
        ),
      ),
    ),
  );
}
