import { make } from "../../web/elements.js";
import { explain } from "./answers.js";
import { find } from "./dom.js";
import { unpack } from "./passages.js";

/** @import {Entry, Mention, Passage} from "./passages.js" */

// The golden angle keeps the hues of neighbouring numbers far apart.
const HUE_STEP = 137.5;

/** The text of one passage at a time, with one mention picked. */
export class Reader {
  #text = find("#text", HTMLElement);
  #menu = find("#passage", HTMLSelectElement);
  #answers = find("#answers", HTMLElement);
  /** @type {{entry: Entry, passage: Passage} | undefined} */
  #open;
  #picked = -1;
  // Unpacking takes a moment, and each action must start from where the last one ended.
  #queue = Promise.resolve();
  #entries;
  #unsureBelow;

  /**
   * @param {Entry[]} entries
   * @param {number} unsureBelow
   */
  constructor(entries, unsureBelow) {
    this.#entries = entries;
    this.#unsureBelow = unsureBelow;
    for (const { title, unsure } of entries) {
      this.#menu.append(new Option(unsure ? `${title} (${unsure} unsure)` : title));
    }
    this.#menu.addEventListener("change", () => {
      const entry = entries[this.#menu.selectedIndex];
      this.#later(() => this.#showStart(entry));
    });
    const next = find("#next-unsure", HTMLButtonElement);
    next.disabled = !entries.some((entry) => entry.unsure);
    next.addEventListener("click", () => this.#later(() => this.#nextUnsure()));
    this.#text.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("click", (event) => this.#onClick(event));
  }

  /** @param {number | null} mention */
  start(mention) {
    const [first] = this.#entries;
    return this.#later(() =>
      mention === null && first ? this.#showStart(first) : this.#pick(mention ?? 0),
    );
  }

  /** @param {() => Promise<void>} action */
  #later(action) {
    return (this.#queue = this.#queue.then(action).catch(reportError));
  }

  /** @param {MouseEvent} event */
  #onClick({ target }) {
    const source = target instanceof Element ? target.closest("[data-mention]") : null;
    if (!(source instanceof HTMLElement)) return;
    if (!source.closest("#documents")) find("#documents", HTMLElement).scrollIntoView();
    if (!source.closest("#disputed")) this.#text.focus({ preventScroll: true });
    this.#later(() => this.#pick(Number(source.dataset.mention)));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#later(async () => {
      const mention = this.#mention(this.#picked);
      const goal = event.shiftKey ? mention && alongChain(mention, step) : this.#picked + step;
      if (goal !== undefined && this.#entryOf(goal)) await this.#pick(goal);
    });
  }

  async #nextUnsure() {
    const place = this.#menu.selectedIndex;
    const inTurn = [...this.#entries.slice(place), ...this.#entries.slice(0, place + 1)];
    for (const [turn, entry] of inTurn.entries()) {
      if (!entry.unsure) continue;
      const { mentions } = await this.#show(entry);
      const after = turn ? -1 : this.#picked - entry.start;
      const found = mentions.findIndex((mention, n) => n > after && this.#isUnsure(mention));
      if (found >= 0) return this.#pick(entry.start + found);
    }
  }

  /** @param {Mention} mention */
  #isUnsure(mention) {
    return mention.confidence < this.#unsureBelow;
  }

  /** @param {number} number */
  #entryOf(number) {
    return this.#entries.find(({ start, end }) => start <= number && number < end);
  }

  /** @param {number} number */
  #mention(number) {
    return this.#open?.passage.mentions[number - this.#open.entry.start];
  }

  /** @param {Entry} entry */
  async #showStart(entry) {
    await this.#show(entry);
    if (entry.start < entry.end) await this.#pick(entry.start);
    else this.#answers.replaceChildren("This text has no mentions.");
  }

  /** @param {Entry} entry */
  async #show(entry) {
    if (this.#open?.entry === entry) return this.#open.passage;
    const passage = await unpack(entry);
    this.#open = { entry, passage };
    this.#menu.selectedIndex = this.#entries.indexOf(entry);
    this.#text.replaceChildren();
    for (const block of passage.blocks) {
      if (block.document !== null) this.#text.append(make("h4", {}, [block.document]));
      this.#text.append(this.#paragraph(block.pieces, passage, entry.start));
    }
    this.#text.scrollTop = 0;
    return passage;
  }

  /**
   * @param {(string | number)[]} pieces
   * @param {Passage} passage
   * @param {number} start
   */
  #paragraph(pieces, passage, start) {
    const paragraph = make("p", { dir: "auto" });
    /** @type {{ box: HTMLElement, tag: string }[]} */
    const stack = [{ box: paragraph, tag: "" }];
    for (const piece of pieces) {
      const { box, tag } = stack[stack.length - 1];
      if (typeof piece === "string") {
        box.append(piece);
      } else if (piece < 0) {
        if (tag) box.append(make("sub", {}, [tag]));
        stack.pop();
      } else {
        const mention = passage.mentions[piece - start];
        const opened = mentionBox(piece, mention, passage.cited[piece][1], this.#isUnsure(mention));
        box.append(opened.box);
        stack.push(opened);
      }
    }
    return paragraph;
  }

  /** @param {number} number */
  async #pick(number) {
    const entry = this.#entryOf(number);
    if (!entry) {
      this.#answers.replaceChildren("That mention's text was left out to keep this file small.");
      return;
    }
    const passage = await this.#show(entry);
    const mention = passage.mentions[number - entry.start];
    const [, chain] = passage.cited[number];
    this.#picked = number;
    this.#answers.replaceChildren(...explain(passage, number, mention, this.#isUnsure(mention)));
    this.#answers.parentElement?.scrollTo(0, 0);
    for (const old of document.querySelectorAll("[aria-current], .related")) {
      old.removeAttribute("aria-current");
      old.classList.remove("related");
    }
    for (const box of this.#text.querySelectorAll(`[data-chain="${chain}"]`)) {
      box.classList.add("related");
    }
    const selector = `[data-mention="${number}"]`;
    for (const box of document.querySelectorAll(`:is(#text, #disputed) ${selector}`)) {
      box.setAttribute("aria-current", "true");
    }
    this.#reveal(find(selector, HTMLElement, this.#text));
  }

  /**
   * Scrolls the text alone; `scrollIntoView` would move the page too.
   * @param {HTMLElement} box
   */
  #reveal(box) {
    const { scrollTop, clientHeight } = this.#text;
    if (box.offsetTop < scrollTop || box.offsetTop + box.offsetHeight > scrollTop + clientHeight) {
      this.#text.scrollTop = box.offsetTop - clientHeight / 2;
    }
  }
}

/**
 * @param {Mention} mention
 * @param {number} step
 */
function alongChain({ label, antecedents, next }, step) {
  if (step > 0) return next;
  return label === "DO" && antecedents.length === 1 ? antecedents[0] : undefined;
}

/**
 * @param {number} number
 * @param {Mention} mention
 * @param {number} chain
 * @param {boolean} isUnsure
 */
function mentionBox(number, { label }, chain, isUnsure) {
  const box = make("span", { class: "mention", "data-mention": String(number) });
  box.classList.toggle("unsure", isUnsure);
  if (chain) {
    box.classList.add("chained");
    box.dataset.chain = String(chain);
    box.style.setProperty("--hue", String((chain * HUE_STEP) % 360));
  }
  const name = chain || (label === "NR" || label === "PR" ? label : "");
  return { box, tag: `${name}${isUnsure ? "?" : ""}` };
}
