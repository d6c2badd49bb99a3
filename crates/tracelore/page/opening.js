// The views that list moments: the opening, the pinned ones, and the slides.

import { data } from "page/data.js";
import { button, div, html, isolated } from "page/dom.js";
import { marksOf } from "page/format.js";
import { momentAt, momentCard } from "page/moment.js";
import { pins, savePage } from "page/pins.js";

/** @param {Moment[]} moments */
const list = (moments) => html("ol", { class: "moments stack" }, ...moments.map(momentCard));
const pinned = () => [...pins.keys()].map(momentAt);

export function opening() {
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
  const advice = pins.size
    ? "Each prints on a page of its own, with its notes."
    : "Nothing is pinned yet. Pin moments in the opening, or anything on the timeline.";
  return div(
    "stack",
    div(
      "card row",
      html("p", { class: "grow" }, advice),
      button("Print as slides", () => print()),
      button("Save the page with notes", savePage),
    ),
    list(pinned()),
  );
}

/** What is printed: the pinned moments, or else those of the opening. */
export function slides() {
  return html("ol", { class: "moments" }, ...(pins.size ? pinned() : data.moments).map(momentCard));
}
