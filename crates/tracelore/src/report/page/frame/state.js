// The view, which lives in the address so that it can be shared.

/** @typedef {Record<string, string | number | null>} Changes Null removes a setting. */

let settings = new URLSearchParams(location.hash.slice(1));
let saving = 0;
/** @type {() => void} */
let redraw = () => {};

/** @param {string} name */
export const setting = (name) => settings.get(name) ?? "";

/** A setting that is an index below `limit`, or else null. @param {string} name @param {number} limit */
export function index(name, limit) {
  return /^\d+$/.test(setting(name)) && Number(setting(name)) < limit ? Number(setting(name)) : null;
}

/** @param {Changes} changes */
function changed(changes) {
  const next = new URLSearchParams(settings);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") next.delete(name);
    else next.set(name, String(value));
  }
  return next;
}

/** @param {Changes} changes */
export const address = (changes) => `#${changed(changes)}`;

/** Changes the view in place. The caller redraws what it affects. @param {Changes} changes */
export function adjust(changes) {
  settings = changed(changes);
  // Browsers stop heeding a page that rewrites its address on every move of the mouse.
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState(null, "", `#${settings}`), 100);
}

/** Goes to another view, which the back button undoes. @param {Changes} changes */
export function go(changes) {
  clearTimeout(saving);
  history.replaceState(null, "", `#${settings}`);
  settings = changed(changes);
  history.pushState(null, "", `#${settings}`);
  redraw();
}

/** Shows an action on the timeline, with nothing filtering it out. @param {number} action */
export function showAction(action) {
  const filters = [...settings.keys()].filter((name) => name.startsWith("filter")).map((name) => [name, null]);
  go({ tab: "timeline", action, search: null, from: null, to: null, ...Object.fromEntries(filters) });
}

/** Calls `draw` now, and whenever the view is replaced. @param {() => void} draw */
export function start(draw) {
  redraw = draw;
  addEventListener("hashchange", () => {
    clearTimeout(saving);
    settings = new URLSearchParams(location.hash.slice(1));
    draw();
  });
  draw();
}
