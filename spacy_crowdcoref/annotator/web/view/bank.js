// The cluster bank, with the reviewer's candidates above it and a search.

import { make } from "../../../web/elements.js";
import { clustersIn, currentPlace, matchingClusters } from "../state/clusters.js";
import { candidatesOf } from "../state/review.js";
import { passageOf, phraseOf, stretchOf } from "../text.js";
import { dataAt, reveal } from "./dom.js";

/** @import { Action, Choice, State, Task } from "../types.js" */

// A larger bank is shown in pages: nobody reads it whole, and laying it out slows every key down.
const [LARGEST_WHOLE, PAGE] = [120, 40];
const CONTEXT = 7;
const NAMES = {
  new: "New cluster",
  NR: "Refers to nothing",
  PR: "Property",
  rejected: "Not a mention",
};

export class Bank {
  #task;
  #candidates = make("div", { class: "chips", role: "listbox", "aria-label": "Candidates" });
  #offer = make("div", { class: "candidates" }, make("h2", {}, "Candidates"), this.#candidates);
  #chips = make("div", {
    class: "chips bank",
    role: "listbox",
    "aria-label": "Cluster bank",
    tabindex: -1,
  });
  #context = make("p", { class: "context" });
  /** @type {Map<string, HTMLElement>} */
  #drawn = new Map();
  search = make("input", {
    type: "search",
    placeholder: "Search clusters ( / )",
    "aria-label": "Search clusters",
    dir: "auto",
  });

  /**
   * @param {Task} task
   * @param {(action: Action) => void} dispatch
   */
  constructor(task, dispatch) {
    this.#task = task;
    const head = make(
      "div",
      { class: "bank-head" },
      make("h2", {}, "Clusters"),
      this.#context,
      this.search,
    );
    this.element = make(
      "section",
      { class: "clusters" },
      task.mode === "review" && this.#offer,
      head,
      this.#chips,
    );
    this.search.addEventListener("input", () =>
      dispatch({ type: "search", query: this.search.value }),
    );
    this.element.addEventListener("click", (event) => {
      const choice = dataAt(event, "choice");
      if (choice)
        dispatch({ type: "select", choice: /** @type {Choice} */ (Number(choice) || choice) });
    });
  }

  /** @param {State} state */
  show(state) {
    if (this.search.value !== state.query) this.search.value = state.query;
    const candidates = candidatesOf(this.#task, state).map((choice, n) => {
      const chip = this.#chip(state, choice);
      if (n < 9) chip.append(make("kbd", {}, `${n + 1}`));
      return chip;
    });
    const absent =
      currentPlace(state) < 0 ? "" : "None: the earlier work says nothing of this mention.";
    this.#candidates.replaceChildren(...(candidates.length ? candidates : [absent]));
    this.#context.replaceChildren(...this.#contextOf(state));
    this.#showChips(state);
  }

  /** @param {State} state */
  #showChips(state) {
    const clusters = clustersIn(state);
    const matching = matchingClusters(this.#task, state);
    const place = Math.max(matching.indexOf(/** @type {number} */ (state.selected)), 0);
    const size = matching.length > LARGEST_WHOLE ? PAGE : LARGEST_WHOLE;
    const first = place - (place % size);
    const later = matching.length - first - size;
    const more = (/** @type {string} */ words, /** @type {number} */ id) =>
      make("span", { class: "chip more", role: "option", "data-choice": id }, words);
    const drawn = new Map();
    const chips = [/** @type {Choice} */ ("new"), ...matching.slice(first, first + size)].map(
      (choice) => {
        const members = clusters.get(/** @type {number} */ (choice));
        const key = `${choice} ${members?.[0].span} ${members?.length} ${choice === state.selected}`;
        return drawn.set(key, this.#drawn.get(key) ?? this.#chip(state, choice)).get(key);
      },
    );
    this.#drawn = drawn;
    if (first) chips.splice(1, 0, more(`${first} earlier`, matching[first - 1]));
    if (later > 0) chips.push(more(`${later} later`, matching[first + size]));
    if (!matching.length && state.query)
      chips.push(make("span", { class: "none" }, "No cluster matches."));

    // Chips that stay are left in place, which spares laying them out again.
    const wanted = new Set(chips);
    for (const chip of [...this.#chips.children]) if (!wanted.has(chip)) chip.remove();
    chips.forEach(
      (chip, n) =>
        this.#chips.children[n] === chip ||
        this.#chips.insertBefore(chip, this.#chips.children[n] ?? null),
    );
    const selected = this.#chips.querySelector('[aria-selected="true"]');
    if (selected) reveal(this.#chips, selected, 0);
  }

  /** @type {(state: State, choice: Choice) => HTMLElement} */
  #chip(state, choice) {
    const attributes = {
      class: "chip",
      role: "option",
      "data-choice": choice,
      "aria-selected": `${choice === state.selected}`,
    };
    if (typeof choice !== "number") return make("span", attributes, NAMES[choice]);
    const members = clustersIn(state).get(choice) ?? [];
    const name = phraseOf(this.#task.text, members[0].span);
    return make(
      "span",
      { ...attributes, title: name },
      make("span", { class: "number" }, `${choice}`),
      make("bdi", { lang: this.#task.lang }, name),
      members.length > 1 && make("span", { class: "size" }, `×${members.length}`),
    );
  }

  /**
   * The selected cluster's latest mention among its words, as it may be far out of view.
   * @param {State} state
   */
  #contextOf(state) {
    const { text, lang } = this.#task;
    const current = state.mentions[currentPlace(state)];
    const members = clustersIn(state).get(/** @type {number} */ (state.selected));
    const span = members?.findLast((mention) => mention !== current)?.span;
    if (!span) return [];
    const { span: edges, rightToLeft } = passageOf(text, span[0]);
    const [start, end] = [
      Math.max(span[0] - CONTEXT, edges[0]),
      Math.min(span[1] + CONTEXT, edges[1]),
    ];
    const gap = (/** @type {number} */ token) => (text.spaces[token] ? " " : "");
    const before = `${start > edges[0] ? "… " : ""}${stretchOf(text, [start, span[0]])}${gap(span[0] - 1)}`;
    const after = `${gap(span[1] - 1)}${stretchOf(text, [span[1], end])}${end < edges[1] ? " …" : ""}`;
    return [
      make(
        "bdi",
        { dir: rightToLeft ? "rtl" : "ltr", lang },
        before,
        make("b", {}, phraseOf(text, span)),
        after,
      ),
    ];
  }
}

/** @type {(task: Task, state: State) => string} */
export function selectionName({ text }, state) {
  const { selected } = state;
  if (typeof selected !== "number") return NAMES[selected];
  const [first] = clustersIn(state).get(selected) ?? [];
  return `Cluster ${selected}, ${phraseOf(text, first.span)}`;
}
