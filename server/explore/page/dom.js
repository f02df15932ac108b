// Builds elements. Strings only ever become text nodes, so nothing in a repository becomes markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, children = []) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @type {(text: string, most: number) => string} */
export const clipEnd = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @type {(text: string, most: number) => string} */
export const clipStart = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** @type {(text: string) => string} */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** How often each entry occurs. @type {<T>(list: T[]) => Map<T, number>} */
export const tally = (list) =>
  list.reduce((counts, entry) => counts.set(entry, (counts.get(entry) ?? 0) + 1), new Map());

/** @type {(attributes: Attributes, label: string, act: () => void) => HTMLElement} */
export function button(attributes, label, act) {
  const element = html("button", attributes, [label]);
  element.addEventListener("click", act);
  return element;
}

/** Scrolls to an element, and has the next Tab go on from there. @param {HTMLElement} element */
export function moveTo(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "start" });
}

/** A link to a part of the present page, which leaves the address alone. @type {(attributes: Attributes, id: string, children: Child[]) => HTMLElement} */
export const jump = (attributes, id, children) =>
  html("a", { href: `#${id}`, "data-jump": id, ...attributes }, children);
