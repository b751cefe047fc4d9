import { fill, make } from "../../web/elements.js";
import { bar, find, grouped } from "./dom.js";

/** @import {Child} from "../../web/elements.js" */

/**
 * @typedef {object} Row
 * @property {string} name What is searched and sorted by.
 * @property {Record<string, any>} figures
 * @property {Child[]} [heading] The first cell, if it has more than the name.
 * @property {string} [opens] The annotator whose mistakes a click on the row opens.
 * @property {number} [group] Rows of one group stay together.
 */

const FIRST_ROWS = 15;
const MORE_ROWS = 200;
const NAME_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * A table to sort and search, whose parts have ids such as `${id}-table`. Its heading cells name
 * each column's figure, how to write it, and in which order a first click sorts it.
 */
export class Table {
  #limit = FIRST_ROWS;
  /** @type {Row[]} */
  #rows = [];
  #table;
  #headings;
  #filter;
  #more;
  #count;

  /** @param {string} id */
  constructor(id) {
    this.#table = find(`#${id}-table`, HTMLTableElement);
    this.#filter = find(`#${id}-filter`, HTMLInputElement);
    this.#more = find(`#${id}-more`, HTMLButtonElement);
    this.#count = find(`#${id}-count`, HTMLElement);
    this.#headings = [...this.#table.querySelectorAll("th")].filter((cell) => cell.dataset.key);
    for (const heading of this.#headings) {
      heading.addEventListener("click", () => this.#sortBy(heading));
    }
    this.#filter.addEventListener("input", () => this.#render());
    this.#more.addEventListener("click", () => {
      this.#limit += MORE_ROWS;
      this.#render();
    });
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    this.#render();
  }

  /** @param {HTMLElement} heading */
  #sortBy(heading) {
    const reversed = heading.ariaSort === "ascending" ? "descending" : "ascending";
    const order = heading.ariaSort ? reversed : `${heading.dataset.first}`;
    for (const other of this.#headings) other.ariaSort = other === heading ? order : null;
    this.#render();
  }

  #sorted() {
    const heading = this.#headings.find((cell) => cell.ariaSort);
    const key = `${heading?.dataset.key}`;
    const sign = heading?.ariaSort === "ascending" ? 1 : -1;
    const rows = this.#rows.toSorted((one, other) => {
      if (key === "name") return sign * NAME_ORDER.compare(one.name, other.name);
      const [first, second] = [one.figures[key], other.figures[key]];
      // A missing figure comes last in either direction.
      if (first === null || second === null) {
        return Number(first === null) - Number(second === null);
      }
      return sign * (first - second);
    });
    const together = (/** @type {Row} */ row) =>
      row.group ? rows.filter((other) => other.group === row.group) : row;
    return [...new Set(rows.flatMap(together))];
  }

  #render() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const matching = this.#sorted().filter(({ name }) => name.toLowerCase().includes(wanted));
    const shown = matching.slice(0, this.#limit);
    const cells = (/** @type {Row} */ row) => this.#headings.map((heading) => cell(row, heading));
    fill(
      this.#table.tBodies[0],
      shown.map((row) =>
        make("tr", { "data-opens": row.opens, "data-group": row.group }, cells(row)),
      ),
    );
    this.#more.hidden = shown.length === matching.length;
    fill(this.#count, `Showing ${grouped(shown.length)} of ${grouped(this.#rows.length)}`);
  }
}

/** @type {(row: Row, heading: HTMLElement) => HTMLElement} */
function cell(row, heading) {
  const { key = "", kind } = heading.dataset;
  if (key === "name") return make("th", { scope: "row" }, row.heading ?? make("bdi", {}, row.name));
  return make("td", { "data-key": key }, written(row.figures[key], kind));
}

/** @type {(value: number | null, kind: string | undefined) => Child[]} */
function written(value, kind) {
  if (value === null) return ["–"];
  if (kind === "bar") return [value.toFixed(2), bar(value)];
  if (kind === "decimal") return [value.toFixed(3)];
  return [kind === "count" ? grouped(value) : (100 * value).toFixed(1)];
}
