// Pinned moments, and the notes on them.

import { laneOf, lanes } from "page/frame/data.js";
import { html } from "page/frame/dom.js";
import { allNotes, changeNote, noteOn, notesToSave } from "page/frame/notes.js";

/** Its place in its case, and that case. Unlike its number, this is the same on every page of a log. @param {number} action */
function idOf(action) {
  const lane = lanes[laneOf(action)];
  return `${lane.case} ${lane.skipped + action - lane.first}`;
}

/** @param {string} id @returns {number | null} */
function actionOf(id) {
  const [number, position] = id.split(" ").map(Number);
  const lane = lanes.find((other) => other.case === number);
  const index = position - (lane?.skipped ?? 0);
  return lane && index >= 0 && index < lane.count ? lane.first + index : null;
}

/** @param {number} action */
export const isPinned = (action) => Boolean(noteOn(idOf(action))?.pinnedAt);
/** @param {number} action */
export const noteText = (action) => noteOn(idOf(action))?.text ?? "";
/** An unpinned moment keeps its note. @param {number} action */
export const togglePin = (action) => changeNote(idOf(action), { pinnedAt: isPinned(action) ? 0 : Date.now() });
/** @param {number} action @param {string} text */
export const annotate = (action, text) => changeNote(idOf(action), { text });

/** The actions that are pinned, those that have only a note, and the notes on actions that this page leaves out. */
export function pins() {
  const notes = allNotes().map(([id, note]) => ({ action: actionOf(id), ...note }));
  notes.sort((one, other) => one.pinnedAt - other.pinnedAt);
  const where = (/** @type {(note: (typeof notes)[number]) => boolean} */ test) =>
    notes.flatMap((note) => (note.action !== null && test(note) ? [note.action] : []));
  return {
    pinned: where((note) => note.pinnedAt > 0),
    unpinned: where((note) => !note.pinnedAt && note.text !== ""),
    elsewhere: notes.filter((note) => note.action === null && note.text).map((note) => note.text),
  };
}

/** Downloads a copy of the page that holds the notes. */
export function savePage() {
  const copy = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  copy.querySelector("#app")?.replaceChildren();
  copy.querySelector("#pins")?.replaceChildren(notesToSave());
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }));
  html("a", { href, download: "debrief-with-notes.html" }).click();
}
