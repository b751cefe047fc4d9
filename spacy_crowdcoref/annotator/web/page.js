// A page that `crowdcoref page` wrote: it asks who is working, and hands the result over as a file.

import { make } from "../../web/elements.js";
import { Stored } from "../../web/stored.js";
import { CrowdCoref } from "./crowd-coref.js";
import { CONTROLS_STYLE } from "./view/controls-style.js";
import { css, sheetOf } from "./view/dom.js";

/** @import { Json } from "./types.js" */

const LAST_NAME = new Stored("crowd-coref:annotator");

const PAGE_STYLE = css`
  body {
    margin: 0;
    font:
      15px/1.5 system-ui,
      sans-serif;
    color: var(--ink);
    background: var(--panel);
  }
  crowd-coref {
    height: 100dvh;
  }
  main {
    display: grid;
    gap: 14px;
    max-width: 560px;
    margin: 14vh auto;
    padding: 28px 32px;
    background: #fff;
    border: 1px solid var(--line);
    border-radius: 10px;
    overflow-wrap: anywhere;
  }
  h1 {
    font-size: 20px;
  }
  h1:focus-visible {
    outline: none;
  }
  form,
  .choices {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
  }
  input {
    flex: 1;
  }
  a {
    color: var(--blue);
  }
`;

/** @type {{ config?: Json, name: string, next: string | null, pages?: { file: string, title: string }[] }} */
const page = JSON.parse(document.getElementById("page")?.textContent ?? "");

/** @type {(title: string, ...parts: (Node | false)[]) => HTMLElement} */
function showCard(title, ...parts) {
  const heading = make("h1", { tabindex: -1 }, title);
  const card = document.body.appendChild(make("main", {}, heading, ...parts));
  (card.querySelector("input") ?? heading).focus();
  return card;
}

/** @param {Json} config */
function askName(config) {
  const input = make("input", {
    id: "name",
    required: true,
    pattern: ".*\\S.*",
    dir: "auto",
    value: `${LAST_NAME.read() ?? ""}`,
  });
  const label = make("label", { for: "name" }, "Your name or worker id");
  const form = make("form", {}, label, input, make("button", { class: "submit" }, "Start"));
  const card = showCard(
    document.title,
    make("p", {}, "Your progress is saved in this browser as you go."),
    form,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const name = input.value.trim();
    LAST_NAME.write(name);
    location.replace(`#${new URLSearchParams({ annotator: name })}`);
    card.remove();
    startTask(config, name);
  });
}

/** @type {(config: Json, name: string | null) => void} */
function startTask(config, name) {
  // A topic takes one annotation from each annotator, and a reviewer may have annotated it too.
  const of = config.review?.annotator;
  const role = !`${config.mode}`.startsWith("review")
    ? ""
    : of
      ? ` (review of ${of})`
      : " (review)";
  const element = document.body.appendChild(new CrowdCoref());
  const storageKey = JSON.stringify([location.pathname, name]);
  element.config = { ...config, annotator: `${name ?? "trainee"}${role}`, storageKey };
  element.addEventListener("submit", () => finish(element, config, name));
}

/** @type {(element: CrowdCoref, config: Json, name: string | null) => void} */
function finish(element, config, name) {
  const record = element.result;
  if (window.parent !== window)
    window.parent.postMessage({ type: "crowd-coref:submit", record }, "*");
  const stem = `${page.name}.${name}`.replace(/[\\/:*?"<>|\s]+/g, "_");
  const button = (/** @type {string} */ words, /** @type {() => void} */ onclick) =>
    Object.assign(make("button", { type: "button" }, words), { onclick });
  const saveRecord = () => download(`${stem}.jsonl`, element.toJSONL());
  const hash = name === null ? "" : `#${new URLSearchParams({ annotator: name })}`;
  const next =
    page.next !== null && make("a", { href: page.next + hash }, "Go on to the next task");
  element.hidden = true;
  if (isLesson(config))
    return void showCard(
      "Well done",
      make("p", {}, "You have finished this part of the training."),
      next,
    );

  saveRecord();
  const back = () => {
    card.remove();
    element.hidden = false;
    element.focus();
  };
  const saveConll = () => download(`${stem}.conll`, element.toCoNLL());
  const card = showCard(
    "Thank you",
    make(
      "p",
      {},
      "Your work is downloaded as ",
      make("bdi", {}, `${stem}.jsonl`),
      ". Send that file to the organiser.",
    ),
    make(
      "div",
      { class: "choices" },
      button("Download again", saveRecord),
      button("Download as CoNLL", saveConll),
      button("Back to the task", back),
    ),
    next,
  );
}

/** @type {(name: string, content: string) => void} */
function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
}

/** @param {Json} config */
const isLesson = (config) => `${config.mode}`.startsWith("onboard");

document.adoptedStyleSheets = [CONTROLS_STYLE, PAGE_STYLE].map(sheetOf);
const { config, pages = [] } = page;
const given = [location.hash, location.search].map((part) =>
  new URLSearchParams(part.slice(1)).get("annotator")?.trim(),
);
const name = given.find(Boolean) ?? config?.annotator ?? null;
if (!config) {
  const links = pages.map(({ file, title }) =>
    make("a", { href: file + location.search + location.hash, dir: "auto" }, title),
  );
  showCard(document.title, make("ol", {}, ...links.map((link) => make("li", {}, link))));
} else if (name === null && !isLesson(config)) {
  askName(config);
} else {
  startTask(config, name);
}
