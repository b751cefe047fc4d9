import { make } from "../../web/elements.js";
import { find } from "./dom.js";

/**
 * @typedef {{title: string, finding: string, data: object[], layout: object}} Chart
 * @typedef {{charts: Chart[], background: object[]}} Panel
 */

// Plotly's other buttons select points, or lead to its makers' site.
const CHART_CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
  toImageButtonOptions: { format: "svg", filename: "chart" },
};

/**
 * Plotly is slow to start, so it is run only now. Charts are drawn one at a time, so that the
 * page can be used meanwhile.
 * @param {Record<string, Panel>} panels
 * @param {object} template
 */
export async function drawCharts(panels, template) {
  await pause();
  document.head.append(make("script", {}, [find("#plotly", HTMLScriptElement).text]));
  for (const figure of document.querySelectorAll("figure")) {
    await pause();
    const panel = panels[String(figure.dataset.panel)];
    const first = Number(figure.dataset.chart);
    const menu = figure.querySelector("select");
    if (menu) {
      menu.append(...panel.charts.map((chart) => new Option(chart.title)));
      menu.selectedIndex = first;
      menu.addEventListener("change", () => draw(figure, panel, menu.selectedIndex, template));
    }
    await draw(figure, panel, first, template);
  }
}

/**
 * @param {HTMLElement} figure
 * @param {Panel} panel
 * @param {number} index
 * @param {object} template
 */
async function draw(figure, panel, index, template) {
  const { title, finding, data, layout } = panel.charts[index];
  const area = find(".chart", HTMLElement, figure);
  find("small", HTMLElement, figure).textContent = finding;
  area.setAttribute("aria-label", `${title}: ${finding}`);
  if (!data.length) {
    area.classList.add("empty");
    area.textContent = "Nothing to draw";
    return;
  }
  // Plotly writes into what it is given.
  const copy = structuredClone({
    data: [...panel.background, ...data],
    layout: { ...layout, template },
    config: CHART_CONFIG,
  });
  await Reflect.get(window, "Plotly").react(area, copy);
}

function pause() {
  return new Promise((resolve) => setTimeout(resolve));
}
