// Pinned moments and their notes. The browser keeps them between visits, and a saved copy of the page holds them.

import { actions, data } from "page/data.js";
import { html } from "page/dom.js";

const saved = document.getElementById("pins")?.textContent ?? "null";
// Actions are numbered anew in each debrief, so notes must not pass to another page with the same name.
const key = `tracelore ${JSON.stringify([data.title, data.sentences, data.command, actions.line.slice(0, 20), actions.type.length, saved])}`;

function stored() {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** The note on each pinned action. @type {Map<number, string>} */
export const pins = new Map(JSON.parse(stored() ?? saved));
/** Notes on moments that were unpinned, in case that was a slip. @type {Map<number, string>} */
const dropped = new Map();
let isUnsaved = false;

addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

function store() {
  try {
    localStorage.setItem(key, JSON.stringify([...pins]));
  } catch {
    isUnsaved = true;
  }
  dispatchEvent(new Event("pins"));
}

/** @param {number} action */
export function togglePin(action) {
  const note = pins.get(action);
  if (note === undefined) pins.set(action, dropped.get(action) ?? "");
  else if (pins.delete(action)) dropped.set(action, note);
  store();
}

/** @param {number} action @param {string} note */
export function annotate(action, note) {
  pins.set(action, note);
  store();
}

/** Downloads a copy of the page that holds the pins. */
export function savePage() {
  const copy = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  copy.querySelector("#app")?.replaceChildren();
  copy.querySelector("#pins")?.replaceChildren(JSON.stringify([...pins]).replaceAll("<", "\\u003c"));
  // A page with notes is somebody's work, which a later debrief must not take for its own and replace.
  copy.querySelector('meta[name="generator"]')?.remove();
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }));
  html("a", { href, download: "debrief-with-notes.html" }).click();
  isUnsaved = false;
}
