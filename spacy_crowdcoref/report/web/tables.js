// The rows of the report's tables.

import { make } from "../../web/elements.js";
import { find } from "./dom.js";
import { Table } from "./table.js";

/** @param {string} name */
function annotatorLink(name) {
  return make(
    "button",
    { type: "button", class: "link", "data-opens": name },
    make("bdi", {}, name),
  );
}

/** @type {(figures: any, fewLabels: number) => void} */
export function fillTables({ annotators, copies, pairs, by_meta: byMeta }, fewLabels) {
  /** @type {Map<string, number>} */
  const groups = new Map();
  for (const [place, names] of copies.entries()) {
    for (const name of names) groups.set(name, place + 1);
  }
  const copyMark = (/** @type {unknown} */ isCopy) =>
    !!isCopy && make("span", { class: "copy" }, " (suspected copies)");

  new Table("annotator").show(
    Object.entries(annotators).map(([name, figures]) => {
      const group = groups.get(name);
      const heading = [annotatorLink(name), figures.labels < fewLabels && " †", copyMark(group)];
      return { name, figures, heading, opens: name, group };
    }),
  );
  if (pairs.length) {
    new Table("pair").show(
      pairs.map((/** @type {any} */ figures) => {
        const [one, other] = figures.annotators;
        const isCopy = groups.has(one) && groups.get(one) === groups.get(other);
        return {
          name: `${one} ${other}`,
          figures,
          // There may be thousands, of which few are ever shown.
          get heading() {
            return [annotatorLink(one), " and ", annotatorLink(other), copyMark(isCopy)];
          },
        };
      }),
    );
  }
  const fields = Object.entries(byMeta);
  if (fields.length) {
    const [table, menu] = [new Table("meta"), find("#meta-field", HTMLSelectElement)];
    const show = () => {
      const [, values] = fields[menu.selectedIndex];
      table.show(Object.entries(values).map(([name, figures]) => ({ name, figures })));
    };
    menu.append(...fields.map(([field]) => new Option(field)));
    menu.addEventListener("change", show);
    show();
  }
}
