import { fill, make } from "../../web/elements.js";

const ROWS_AT_ONCE = 25;

/** Buttons that are made a few at a time. They are one stop for Tab, with ↑ and ↓ among them. */
export class LongList {
  #list = make("ol", { class: "excerpts" });
  #more = make("button", { type: "button", class: "more", hidden: true }, "Show more");
  #current = "";
  /** Adds the next rows of the items that are shown now. @type {() => Promise<void>} */
  #extend = async () => {};

  /** @param {HTMLElement} parent */
  constructor(parent) {
    parent.append(this.#list, this.#more);
    this.#more.addEventListener("click", async () => {
      const known = this.#buttons().length;
      await this.#extend();
      this.#buttons()[known]?.focus();
    });
    this.#list.addEventListener("focusin", ({ target }) => {
      for (const button of this.#buttons()) button.tabIndex = button === target ? 0 : -1;
    });
    this.#list.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * @template T
   * @param {T[]} items
   * @param {(item: T, place: number) => Promise<HTMLElement | null>} draw
   */
  show(items, draw) {
    let done = 0;
    const extend = async () => {
      const first = done;
      done += ROWS_AT_ONCE;
      const next = items.slice(first, done).map((item, n) => draw(item, first + n));
      const buttons = (await Promise.all(next)).filter((button) => button !== null);
      if (this.#extend !== extend) return;
      if (!first) fill(this.#list);
      buttons.forEach((button, n) => (button.tabIndex = first + n ? -1 : 0));
      this.#list.append(...buttons.map((button) => make("li", {}, button)));
      this.#more.hidden = done >= items.length;
      this.markCurrent(this.#current);
    };
    this.#extend = extend;
    return extend();
  }

  /** @param {string} place */
  markCurrent(place) {
    this.#current = place;
    for (const button of this.#buttons()) {
      button.ariaCurrent = button.dataset.place === place ? "true" : null;
    }
  }

  #buttons() {
    return [...this.#list.querySelectorAll("button")];
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const place = this.#buttons().findIndex((button) => button === event.target) + step;
    if (place === this.#buttons().length) await this.#extend();
    const button = this.#buttons()[place];
    button?.focus();
    if (button?.dataset.place) button.click();
  }
}
