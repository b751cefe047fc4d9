import { make } from "../../web/elements.js";
import { drawCharts } from "./charts.js";
import { find, steerByArrows } from "./dom.js";
import { Reader } from "./reader.js";
import { AnnotatorTable } from "./table.js";

const report = JSON.parse(find("#data", HTMLScriptElement).text);

find("#download", HTMLButtonElement).addEventListener("click", () => {
  const file = new Blob([JSON.stringify(report.figures, null, 2)], { type: "application/json" });
  make("a", { href: URL.createObjectURL(file), download: "report.json" }).click();
});

steerByArrows(find("#disputed", HTMLElement));
new AnnotatorTable(Object.entries(report.figures.annotators), report.fewLabels);
new Reader(report.passages, report.unsureBelow)
  .start(report.firstMention)
  .then(() => drawCharts(report.panels, report.template))
  .then(() => find("main", HTMLElement).removeAttribute("aria-busy"));
