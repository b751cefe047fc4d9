import { make } from "../../../web/elements.js";
import { passageOf, wordsAround } from "../text.js";

/** @import { Span, Task } from "../types.js" */

const TOKENS_AROUND = 12;

/**
 * A mention's element, on one line between the words around it.
 * @type {(task: Task, span: Span, mention: HTMLElement) => HTMLElement}
 */
export function quotation({ text, lang }, span, mention) {
  const [before, after] = wordsAround(text, span, TOKENS_AROUND);
  return make(
    "span",
    { class: "quotation", lang, dir: passageOf(text, span[0]).rightToLeft ? "rtl" : "ltr" },
    make("span", { class: "before" }, make("span", {}, before)),
    mention,
    make("span", { class: "after" }, after),
  );
}
