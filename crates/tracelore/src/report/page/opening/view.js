// The views that list moments: the opening, the pinned ones, and the slides.

import { data } from "page/frame/data.js";
import { button, div, html, isolated, live, refill } from "page/frame/dom.js";
import { count, marksOf } from "page/frame/format.js";
import { momentAt, momentCard } from "page/frame/moment.js";
import { isCopy, notesNotInFile } from "page/frame/notes.js";
import { pins, savePage } from "page/frame/pins.js";

/** @param {Moment[]} moments */
const list = (moments) => html("ol", { class: "moments stack" }, ...moments.map(momentCard));

function opening() {
  const cards = list(data.moments);
  const item = (/** @type {Moment} */ { title, action }, /** @type {number} */ rank) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: "link clip", click: () => cards.children[rank].scrollIntoView() },
        isolated(title),
        " ",
        html("span", { class: "faint" }, marksOf(action)),
      ),
    );
  return div(
    "stack",
    div(
      "card overview",
      div(
        "stack",
        html("p", { class: "lead" }, data.sentences.join(" ")),
        data.leftOut.length > 0 && html("small", {}, data.leftOut.join(" ")),
      ),
      html("ol", { class: "agenda", "aria-label": "The moments" }, ...data.moments.map(item)),
    ),
    data.moments.length > 0 &&
      div(
        "row",
        html("h2", {}, "Worth discussing"),
        html("small", {}, "Unusual means rare, not wrong. Pin a moment to take notes on it and print it as a slide."),
      ),
    cards,
  );
}

export function pinnedView() {
  const [advice, cards] = [html("p", { class: "grow" }), div("stack")];
  /** The actions that have a card. One stays until the view is left, so that unpinning it can be undone. @type {number[]} */
  let shown = [];
  const update = () => {
    const { pinned, unpinned, elsewhere } = pins();
    advice.textContent = pinned.length
      ? "Each prints on a page of its own, with its notes."
      : "Nothing is pinned yet. Pin moments in the opening, or anything on the timeline.";
    if (cards.hasChildNodes() && [...pinned, ...unpinned].every((action) => shown.includes(action))) return;
    shown = [...pinned, ...unpinned];
    refill(
      cards,
      list(pinned.map(momentAt)),
      unpinned.length > 0 && html("h2", {}, "Unpinned, with notes"),
      unpinned.length > 0 &&
        html("small", {}, "These do not print. Pin one to bring it back, or clear its note to delete it."),
      unpinned.length > 0 && list(unpinned.map(momentAt)),
      elsewhere.length > 0 && html("h2", {}, "Notes on events that this page leaves out"),
      ...elsewhere.map((text) => html("p", { class: "card" }, text)),
    );
  };
  const controls = div(
    "card row",
    advice,
    button("Print as slides", () => print()),
    button("Save the page with notes", savePage),
  );
  return live("notes", div("stack", controls, cards), update);
}

/** In a saved copy, a warning while the browser has notes that the file lacks. */
export function unsavedWarning() {
  const text = html("p", { class: "grow" });
  const warning = html("div", { class: "card row unsaved", role: "status" }, text, button("Save a new copy", savePage));
  return live("notes", warning, () => {
    const changed = isCopy ? notesNotInFile() : 0;
    warning.hidden = changed === 0;
    text.textContent = `This file lacks the changes to ${count(changed, "note")} that you see. Only this browser has them.`;
  });
}

/** What is printed: the pinned moments, or else those of the opening. */
export function slides() {
  const { pinned } = pins();
  return html("ol", { class: "moments" }, ...(pinned.length ? pinned.map(momentAt) : data.moments).map(momentCard));
}

export const tab = { name: "", label: () => "Opening", view: opening };
