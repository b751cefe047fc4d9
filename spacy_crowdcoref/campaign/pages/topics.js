// The organiser's list of topics, a page at a time.

import { make } from "../../web/elements.js";
import { button } from "./controls.js";
import { go, redraw, table, whole } from "./parts.js";
import { stageInWords } from "./summary.js";

/** @import { Desk } from "./desk.js" */
/** @import { TopicRow } from "./types.js" */

const HEADINGS = ["Topic", "Stage", "#Mentions", "#Annotations", "#Unsure", "Why"];

export class TopicList {
  #desk;
  #start = 0;
  #shown = "";
  element = make("div");
  filter = make("input", {
    type: "search",
    placeholder: "Find an id or a stage",
    "aria-label": "Find an id or a stage",
    oninput: () => this.#turnTo(0),
  });

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  async update() {
    const query = this.#query();
    /** @type {{ total: number, per_page: number, topics: TopicRow[] }} */
    const page = await this.#desk.call("GET", `topics?${query}`);
    // A reply may be overtaken by what has been typed since.
    if (query !== this.#query() || this.#shown === JSON.stringify(page)) return;
    if (this.#start && !page.total) return this.#turnTo(0);
    this.#shown = JSON.stringify(page);
    const rows = page.topics.map((topic) => [
      go(topic.name, { view: "topics", id: topic.id }),
      stageInWords(topic.stage),
      ...[topic.mentions, topic.annotations, topic.unsure].map((n) => (n === null ? n : whole(n))),
      topic.why,
    ]);
    const end = this.#start + rows.length;
    const pager = make(
      "div",
      { class: "pager" },
      `${whole(this.#start + 1)} to ${whole(end)} of ${whole(page.total)}`,
      this.#start > 0 && button("Previous", () => this.#turnTo(this.#start - page.per_page)),
      end < page.total && button("Next", () => this.#turnTo(end)),
    );
    redraw(
      this.element,
      table(HEADINGS, rows, "No topic matches."),
      page.total > rows.length && pager,
    );
  }

  #query() {
    return `${new URLSearchParams({ search: this.filter.value.trim(), start: `${this.#start}` })}`;
  }

  /** @param {number} start */
  #turnTo(start) {
    this.#start = start;
    // The page's next refresh tries again, and says what is wrong.
    this.update().catch(() => {});
  }
}
