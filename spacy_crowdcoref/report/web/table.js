import { make } from "../../web/elements.js";
import { bar, find, grouped } from "./dom.js";

/** @typedef {[name: string, figures: Record<string, number | null>]} Row */

const FIRST_ROWS = 15;
const MORE_ROWS = 200;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/** The annotators' table. Its heading cells name each column's figure and how to write it. */
export class AnnotatorTable {
  #table = find("#annotator-table", HTMLTableElement);
  #filter = find("#annotator-filter", HTMLInputElement);
  #more = find("#annotator-more", HTMLButtonElement);
  #headings = [...this.#table.querySelectorAll("th")].filter((cell) => cell.dataset.key);
  #limit = FIRST_ROWS;
  #rows;
  #fewLabels;

  /**
   * @param {Row[]} rows
   * @param {number} fewLabels
   */
  constructor(rows, fewLabels) {
    this.#rows = rows;
    this.#fewLabels = fewLabels;
    for (const heading of this.#headings) {
      heading.addEventListener("click", () => this.#sort(heading));
    }
    this.#filter.addEventListener("input", () => this.#render());
    this.#more.addEventListener("click", () => {
      this.#limit += MORE_ROWS;
      this.#render();
    });
    this.#sort(find('th[data-key="labels"]', HTMLElement));
  }

  /** @param {HTMLElement} heading */
  #sort(heading) {
    const key = String(heading.dataset.key);
    const was = heading.getAttribute("aria-sort");
    const sign = (was ? was === "descending" : key === "name") ? 1 : -1;
    for (const other of this.#headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    this.#rows.sort(([oneName, one], [otherName, other]) => {
      if (key === "name") return sign * NAME_ORDER.compare(oneName, otherName);
      const [first, second] = [one[key], other[key]];
      // A missing figure comes last in either direction.
      if (first === null || second === null)
        return Number(first === null) - Number(second === null);
      return sign * (first - second);
    });
    this.#render();
  }

  #render() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const matching = this.#rows.filter(([name]) => name.toLowerCase().includes(wanted));
    const shown = matching.slice(0, this.#limit);
    this.#table.tBodies[0].replaceChildren(
      ...shown.map((row) =>
        make(
          "tr",
          {},
          this.#headings.map((h) => this.#cell(row, h)),
        ),
      ),
    );
    this.#more.hidden = shown.length === matching.length;
    find("#annotator-count", HTMLElement).textContent =
      `Showing ${grouped(shown.length)} of ${grouped(this.#rows.length)}`;
  }

  /**
   * @param {Row} row
   * @param {HTMLElement} heading
   */
  #cell([name, figures], heading) {
    const { key = "", kind } = heading.dataset;
    if (kind === "name") {
      const mark = Number(figures.labels) < this.#fewLabels ? " †" : "";
      return make("th", { scope: "row" }, [make("bdi", {}, [name]), mark]);
    }
    return make("td", { "data-key": key }, written(figures[key], kind));
  }
}

/**
 * @param {number | null} value
 * @param {string | undefined} kind
 */
function written(value, kind) {
  if (value === null) return ["–"];
  if (kind === "bar") return [value.toFixed(2), bar(value)];
  return [kind === "count" ? grouped(value) : (100 * value).toFixed(1)];
}
