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

/**
 * Makes a long list of buttons one stop for Tab, with the up and down arrows moving inside it.
 * @param {HTMLElement} list
 */
export function steerByArrows(list) {
  const buttons = [...list.querySelectorAll("button")];
  for (const [place, button] of buttons.entries()) {
    button.tabIndex = place ? -1 : 0;
    button.addEventListener("focus", () => {
      for (const other of buttons) other.tabIndex = other === button ? 0 : -1;
    });
    button.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      buttons[place + step]?.focus();
      buttons[place + step]?.click();
    });
  }
}
