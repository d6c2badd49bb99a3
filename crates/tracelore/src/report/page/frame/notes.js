// The notes on a log. The browser keeps each one under the log's fingerprint, and a saved copy of the page holds them.
//
// A note has a version vector, so that of two versions it is known whether one came from the other. If neither did, as
// when two reviewers wrote on one moment, both texts are kept. A deleted note stays as an empty one, which then wins
// over the older text in a saved copy.

import { data } from "page/frame/data.js";

/** @typedef {{ text: string, pinnedAt: number, version: Record<string, number> }} Note `pinnedAt` is 0 if it is not pinned. */

const PREFIX = `tracelore ${data.fingerprint} `;
const element = document.getElementById("pins");

/** Whether this page is a saved copy. */
export const isCopy = element?.textContent !== "null";
/** The notes that this page's file holds. @type {Map<string, Note>} */
const inFile = new Map(Object.entries(JSON.parse(element?.textContent ?? "null") ?? {}));
/** Those that the browser would not keep. @type {Map<string, Note>} */
const unkept = new Map();

/** What `use` gives, or null where the browser forbids storage. @template T @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const author = withStorage((storage) => storage.getItem("tracelore author")) ?? Math.random().toString(36).slice(2);

/** @param {Note} one @param {Note} other */
const follows = (one, other) => Object.entries(other.version).every(([who, at]) => (one.version[who] ?? 0) >= at);

/** @param {Note | undefined} one @param {Note | undefined} other @returns {Note | undefined} */
function merged(one, other) {
  if (!one || !other || follows(one, other)) return one ?? other;
  if (follows(other, one)) return other;
  const [longer, shorter] = [one.text, other.text].sort((first, second) => second.length - first.length);
  const authors = Object.keys({ ...one.version, ...other.version });
  return {
    text: longer.includes(shorter) ? longer : `${one.text}\n\n${other.text}`,
    pinnedAt: Math.max(one.pinnedAt, other.pinnedAt),
    version: Object.fromEntries(authors.map((who) => [who, Math.max(one.version[who] ?? 0, other.version[who] ?? 0)])),
  };
}

/** The note on the event with this `id`. It is read anew each time, since another tab may have changed it. @param {string} id */
export function noteOn(id) {
  const kept = withStorage((storage) => JSON.parse(storage.getItem(PREFIX + id) ?? "null")) ?? undefined;
  return merged(merged(unkept.get(id), kept), inFile.get(id));
}

/** Every note, deleted ones too. @returns {[id: string, note: Note][]} */
export function allNotes() {
  const kept = (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));
  const ids = new Set([...inFile.keys(), ...unkept.keys(), ...kept.map((key) => key.slice(PREFIX.length))]);
  return [...ids].flatMap((id) => {
    const note = noteOn(id);
    return note ? [[id, note]] : [];
  });
}

/** @param {string} id @param {{ text?: string, pinnedAt?: number }} changes */
export function changeNote(id, changes) {
  const old = noteOn(id) ?? { text: "", pinnedAt: 0, version: {} };
  // The clock keeps a new note ahead of any that was written before the browser's storage was cleared.
  const at = Math.max(Date.now(), (old.version[author] ?? 0) + 1);
  const note = { ...old, ...changes, version: { ...old.version, [author]: at } };
  const isKept = withStorage((storage) => {
    storage.setItem("tracelore author", author);
    storage.setItem(PREFIX + id, JSON.stringify(note));
    return true;
  });
  if (isKept) unkept.delete(id);
  else unkept.set(id, note);
  isAtRisk = unkept.size > 0;
  dispatchEvent(new Event("notes"));
}

/** The number of notes that are not as this page's file has them. */
export function notesNotInFile() {
  const shown = (/** @type {Note | undefined} */ note) => `${Boolean(note?.pinnedAt)} ${note?.text ?? ""}`;
  return allNotes().filter(([id, note]) => shown(note) !== shown(inFile.get(id))).length;
}

/** The notes as a copy of the page holds them. */
export function notesToSave() {
  isAtRisk = false;
  return JSON.stringify(Object.fromEntries(allNotes())).replaceAll("<", "\\u003c");
}

let isAtRisk = false;
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());
addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) !== false && dispatchEvent(new Event("notes")));
