// Making elements. Text only ever becomes text nodes, so nothing from a log is parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} classes @param {Child[]} children */
export function div(classes, ...children) {
  return html("div", { class: classes }, ...children);
}

/** A name from the log, kept from reordering the text around it. @param {string} text */
export function isolated(text) {
  return html("bdi", {}, text);
}

/** @param {string} label @param {() => void} click @param {Attributes} attributes */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, label);
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function choice(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) =>
    button(text, () => choose(value), { "aria-pressed": String(value === chosen), "data-key": `${label} ${value}` }),
  );
  return html("div", { class: "row", role: "group", "aria-label": label }, ...buttons);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function menu(label, options, chosen, choose) {
  const items = options.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html(
    "select",
    { "aria-label": label, "data-key": label, change: (event) => choose(event.target.value) },
    ...items,
  );
}

/** A bar that is `share` of the width. @param {number} share @param {string} classes */
export function bar(share, classes = "") {
  return html("div", { class: `bar ${classes}`, style: `width:${(100 * share).toFixed(1)}%` });
}

/** Replaces the children of `parent`, and keeps the keyboard's focus on the same control. @param {Element} parent @param {Child[]} children */
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  parent.replaceChildren();
  filled(parent, {}, children);
  const again = [...parent.querySelectorAll("[data-key]")].find((element) => element.getAttribute("data-key") === key);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** A copy of what a template holds. @param {Element | null} template */
export function copyOf(template) {
  return template instanceof HTMLTemplateElement ? template.content.cloneNode(true) : null;
}

/**
 * Calls `update` now, and on each window event of this `name` while `element` is on the page.
 * @template {Element} T
 * @param {string} name
 * @param {T} element
 * @param {(element: T) => void} update
 */
export function live(name, element, update) {
  const listener = () => (element.isConnected ? update(element) : removeEventListener(name, listener));
  addEventListener(name, listener);
  update(element);
  return element;
}
