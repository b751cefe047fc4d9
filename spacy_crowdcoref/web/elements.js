// The one way to build a page's parts. Strings become text nodes, so users' text is never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Attribute */

/**
 * Attributes have their HTML names, and false or null leaves one out. A function, as in
 * `{ onclick: save }`, listens to that event.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Attribute>} [attributes]
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  for (const child of children.flat()) if (isGiven(child)) element.append(child);
  return element;
}

/** @type {(parent: Element, ...children: (Child | Child[])[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(isGiven));
}

/**
 * @template T
 * @param {T | false | null | undefined} value
 * @returns {value is T}
 */
function isGiven(value) {
  return value != null && value !== false;
}
