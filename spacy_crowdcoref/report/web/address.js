// The reader's place, kept in the page's address so that Back, reload and a shared link find it.

/** @import {Corpus, Place} from "./chunks.js" */

/**
 * @typedef {object} State
 * @property {Place | null} place The span that is picked.
 * @property {string | null} annotator Whose mistakes are open.
 * @property {string | null} by To whom the disputes are narrowed.
 */

export class Address {
  /** @type {State} */
  state = { place: null, annotator: null, by: null };
  /** @type {((state: State) => unknown)[]} */
  #listeners = [];
  #texts;

  /** @param {Corpus["texts"]} texts */
  constructor(texts) {
    this.#texts = texts;
  }

  /** @param {(state: State) => unknown} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Shows what the address names, and tells what that was.
   * @param {Place | null} place Where to begin if it names no span.
   */
  async start(place) {
    const named = this.#named();
    // An entry without a state was typed, or is a link to a section, which changes nothing.
    addEventListener("popstate", ({ state }) =>
      this.#enter(state ?? { ...this.state, ...this.#named() }),
    );
    await this.#enter({ ...this.state, place, ...history.state, ...named });
    return named;
  }

  /**
   * @param {Partial<State>} change
   * @param {{replace?: boolean}} [options] Steps with the keys would crowd the history.
   */
  go(change, { replace = false } = {}) {
    const state = { ...this.state, ...change };
    const address = this.#written(state);
    const isNew = !replace && address !== location.hash;
    history[isNew ? "pushState" : "replaceState"](state, "", address);
    return this.#show(state);
  }

  /** @param {State} state */
  #enter(state) {
    history.replaceState(state, "");
    return this.#show(state);
  }

  /** @param {State} state */
  #show(state) {
    this.state = state;
    return Promise.all(this.#listeners.map((listener) => listener(state)));
  }

  /** A topic's id and tokens stay the same in a later report, where its position may not. */
  #written(/** @type {State} */ { place, annotator, by }) {
    const fields = new URLSearchParams();
    if (place && this.#texts[place[0]]) {
      fields.set("topic", this.#texts[place[0]].id);
      fields.set("span", `${place[1]}-${place[2]}`);
    }
    if (annotator !== null) fields.set("annotator", annotator);
    if (by !== null) fields.set("by", by);
    return `#${fields}`;
  }

  /** @returns {Partial<State>} */
  #named() {
    if (!location.hash.includes("=")) return {};
    const fields = new URLSearchParams(location.hash.slice(1));
    const people = { annotator: fields.get("annotator"), by: fields.get("by") };
    if (!fields.has("topic")) return people;
    const text = Object.entries(this.#texts).find(([, { id }]) => id === fields.get("topic"));
    const [start, end] = (fields.get("span") ?? "0").split("-").map(Number);
    return { ...people, place: [text ? Number(text[0]) : -1, start, end ?? start] };
  }
}
