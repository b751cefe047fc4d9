import { make } from "../../web/elements.js";

/**
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [root]
 */
export function find(selector, kind, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page lacks ${selector}`);
  return found;
}

/** @param {number} share from 0 to 1 */
export function bar(share) {
  return make("span", { class: "bar", style: `--share: ${100 * Math.max(share, 0)}%` });
}

const GROUPED = new Intl.NumberFormat("en");

/** @param {number} count */
export function grouped(count) {
  return GROUPED.format(count);
}

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text such as "3,5" */
export function numbersIn(text) {
  return text.split(",").map(Number);
}
