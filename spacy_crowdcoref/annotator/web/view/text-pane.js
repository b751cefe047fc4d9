// The documents. Blocks near the view have their mentions drawn, and the others are plain text.

import { make } from "../../../web/elements.js";
import { overlap } from "../spans.js";
import { currentMention } from "../state/clusters.js";
import { stretchOf } from "../text.js";
import { blocksOf } from "./blocks.js";
import { dataAt, reveal } from "./dom.js";
import { looksIn, markupOf } from "./markup.js";

/** @import { Action, Span, State, Task } from "../types.js" */
/** @typedef {{ span: Span, element: HTMLElement, drawn: string }} Block */

const MARGIN = 56;
const TOKENS_A_LINE = 16;

export class TextPane {
  /** @type {Map<Element, Block>} */
  #blocks = new Map();
  /** @type {Set<Block>} */
  #near = new Set();
  /** @type {State | null} */
  #state = null;
  /** @type {{ from: number, moved: boolean } | null} */
  #drag = null;
  /** @type {number | undefined} */
  #revealed;
  #task;
  #dispatch;

  /**
   * @param {Task} task
   * @param {(action: Action) => void} dispatch
   */
  constructor(task, dispatch) {
    this.#task = task;
    this.#dispatch = dispatch;
    const label = "Text. Press the question mark for the keys.";
    this.element = make("div", {
      class: "text",
      tabindex: 0,
      role: "application",
      "aria-label": label,
    });
    const { text } = task;
    for (const [n, passage] of text.passages.entries()) {
      const article = make("article", {
        lang: task.lang,
        dir: passage.rightToLeft ? "rtl" : "ltr",
      });
      if (text.passages.length > 1) {
        const name =
          passage.id !== null && !/^\d+$/.test(passage.id) && make("bdi", {}, passage.id);
        article.append(
          make(
            "h2",
            { dir: "ltr", lang: "en" },
            `Document ${n + 1} of ${text.passages.length}`,
            name,
          ),
        );
      }
      for (const { span, opensParagraph } of blocksOf(text, passage)) {
        const element = make("p", { class: opensParagraph && "opens" }, stretchOf(text, span));
        element.style.setProperty("--lines", `${Math.ceil((span[1] - span[0]) / TOKENS_A_LINE)}`);
        this.#blocks.set(element, { span, element, drawn: "" });
        article.append(element);
      }
      this.element.append(article);
    }
    const watcher = new IntersectionObserver((entries) => this.#watch(entries), {
      root: this.element,
      rootMargin: "300px",
    });
    for (const element of this.#blocks.keys()) watcher.observe(element);
    // A pane that was hidden or has changed its size has lost its place.
    new ResizeObserver(() => this.#reveal(this.#revealed)).observe(this.element);
    this.element.addEventListener("mousedown", (event) => this.#press(event));
    this.element.addEventListener("mousemove", (event) => this.#move(event));
    this.element.addEventListener("mouseup", (event) => this.#release(event));
  }

  /** @param {State} state */
  show(state) {
    const before = this.#state;
    this.#state = state;
    for (const block of this.#near) this.#draw(block);
    const current = currentMention(state)?.span;
    if (this.#drag) return;
    if (state.marked && state.marked !== before?.marked) {
      this.#reveal(
        state.marked[0] === (before?.marked ?? current)?.[0]
          ? state.marked[1] - 1
          : state.marked[0],
      );
    } else if (state.pointer !== null && state.pointer !== before?.pointer) {
      this.#reveal(state.mentions[state.pointer].span[0]);
    } else if (
      !before ||
      current !== currentMention(before)?.span ||
      (before.pointer !== null && state.pointer === null)
    ) {
      this.#reveal(current?.[0]);
    }
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #watch(entries) {
    for (const { target, isIntersecting } of entries) {
      const block = /** @type {Block} */ (this.#blocks.get(target));
      if (isIntersecting) {
        this.#near.add(block);
        this.#draw(block);
      } else if (this.#near.delete(block)) {
        block.drawn = "";
        block.element.replaceChildren(stretchOf(this.#task.text, block.span));
      }
    }
  }

  /** @param {Block} block */
  #draw(block) {
    if (!this.#state) return;
    const { marked } = this.#state;
    const looks = looksIn(this.#task, this.#state, block.span);
    const wanted = JSON.stringify([looks, marked && overlap(marked, block.span) ? marked : null]);
    if (wanted === block.drawn) return;
    block.drawn = wanted;
    block.element.replaceChildren(markupOf(this.#task.text, block.span, looks, marked));
  }

  /** @param {number | undefined} token */
  #reveal(token) {
    this.#revealed = token;
    if (token === undefined) return;
    const block = [...this.#blocks.values()].find(
      ({ span }) => span[0] <= token && token < span[1],
    );
    if (!block) return;
    this.#near.add(block);
    this.#draw(block);
    reveal(
      this.element,
      block.element.querySelector(`[data-token="${token}"]`) ?? block.element,
      MARGIN,
    );
  }

  /** @param {MouseEvent} event */
  #press(event) {
    const token = Number(dataAt(event, "token") ?? NaN);
    this.#drag = event.button === 0 && token >= 0 ? { from: token, moved: false } : null;
    const marked = this.#state?.marked;
    if (this.#drag && event.shiftKey && marked) {
      this.#drag.from = token < marked[0] ? marked[1] - 1 : marked[0];
      this.#markTo(token);
    } else if (this.#drag && event.detail === 2) {
      this.#markTo(token);
    }
  }

  /** @param {MouseEvent} event */
  #move(event) {
    if (!event.buttons) this.#drag = null;
    const token = Number(dataAt(event, "token") ?? NaN);
    if (this.#drag && token >= 0 && (this.#drag.moved || token !== this.#drag.from))
      this.#markTo(token);
  }

  /** @param {number} token */
  #markTo(token) {
    if (!this.#drag) return;
    this.#drag.moved = true;
    const { from } = this.#drag;
    this.#dispatch({ type: "mark", span: [Math.min(from, token), Math.max(from, token) + 1] });
  }

  /** @param {MouseEvent} event */
  #release(event) {
    const mention = Number(dataAt(event, "mention") ?? NaN);
    if (event.button === 0 && !this.#drag?.moved) {
      if (this.#state?.mentions[mention]?.decision != null) {
        const reassigns = event.ctrlKey || event.altKey || event.metaKey;
        this.#dispatch({ type: reassigns ? "reopen" : "point", mention });
      } else if (this.#drag) {
        this.#markTo(this.#drag.from);
      }
    }
    this.#drag = null;
  }
}
