// The method's reasons for one mention: a column for each candidate, which adds up to its total.

import { make } from "../../web/elements.js";

/** @import {Child} from "../../web/elements.js" */
/** @import {Candidate, Found} from "./chunks.js" */

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const OTHER_SOURCES = /** @type {const} */ ([
  ["resolver", "The resolver"],
  ["prior", "The prior"],
  ["linkPreference", "Link preference"],
]);

/** @param {number} box its place among a mention's answers */
export function letterOf(box) {
  return LETTERS[box] ?? `(${box + 1})`;
}

/** @type {(found: Found, followed: string | null) => Child[]} */
export function reasonsTable({ mention, chunk }, followed) {
  const { candidates = [], weighed = [] } = mention;
  if (!candidates.length) return [];

  /** @type {(attributes: object, name: Child, figure: (of: Candidate) => number) => HTMLElement} */
  const row = (attributes, name, figure) =>
    make(
      "tr",
      { ...attributes },
      make("th", { scope: "row" }, name),
      candidates.map((of) => make("td", { "data-ruled-out": !!of.ruledOut }, written(figure(of)))),
    );
  const people = weighed.map((name, place) => {
    const attributes = { "data-source": "person", "data-followed": name === followed };
    return row(attributes, make("bdi", {}, name), (of) => of.people[place]);
  });
  const others = OTHER_SOURCES.filter(([key]) => candidates.some((of) => of[key])).map(
    ([key, name]) => row({ "data-source": key }, name, (of) => of[key]),
  );
  const names = candidates.map((candidate) => {
    const alike = candidates.filter(({ box }) => box === candidate.box);
    return `${letterOf(candidate.box)}${alike.length > 1 ? alike.indexOf(candidate) + 1 : ""}`;
  });
  const letters = names.map((name) => make("th", { scope: "col" }, name));
  const apart = candidates.flatMap(({ box, antecedents }, place) => {
    const words = antecedents.map((number) => `“${chunk.quoted[number].words}”`).join(" and ");
    return names[place] === letterOf(box) ? [] : `${names[place]} links to ${words || "nothing"}`;
  });
  const table = make(
    "table",
    {},
    make("thead", {}, make("tr", {}, make("th", { scope: "col" }, "Reasons"), letters)),
    make("tbody", {}, people, others),
    make(
      "tfoot",
      {},
      row({}, "Total", (of) => of.total),
    ),
  );
  return [
    make("div", { class: "reasons scroller" }, table),
    apart.length > 0 && make("p", { class: "note" }, `Weighed apart: ${apart.join("; ")}.`),
    caveat(candidates),
  ];
}

/** @param {number} figure */
function written(figure) {
  return figure ? figure.toFixed(2) : "0";
}

/** Where the totals alone do not give the decision. @param {Candidate[]} candidates */
function caveat([decision, ...rivals]) {
  const best = Math.max(...rivals.filter((of) => !of.ruledOut).map((of) => of.total));
  if (best < decision.total) return null;
  const words =
    best > decision.total
      ? "The first column won without the highest total: this method weighs more than these figures show."
      : "At two decimals this is a tie. An exact one goes to a link, and then to the nearest.";
  return make("p", { class: "note" }, words);
}
