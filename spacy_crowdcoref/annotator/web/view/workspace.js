// The page of one task: its parts, and the way from keys and buttons to actions.

import { make } from "../../../web/elements.js";
import { currentMention, progressOf } from "../state/clusters.js";
import { markingBase } from "../state/selecting.js";
import { isDone, noticeOf } from "../state/session.js";
import { passageOf, phraseOf } from "../text.js";
import { Bank, selectionName } from "./bank.js";
import { setText } from "./dom.js";
import { commandOf, helpDialog } from "./keys.js";
import { TextPane } from "./text-pane.js";

/** @import { Action, Session, Task } from "../types.js" */
/** @import { Command } from "./keys.js" */

const TITLES = { annotate: "Annotate", review: "Review", onboard: "Practise" };
const SIGNS = { right: "✓", wrong: "✗", info: "ℹ" };

/** @type {[name: string, key: string, command: Command, needs?: string][]} */
const ACTIONS = [
  ["Assign", "Space", { type: "decide" }],
  ["New cluster", "C", { type: "decide", choice: "new" }],
  ["Not a mention", "X", { type: "decide", choice: "rejected" }, "reject"],
  ["Refers to nothing", "E", { type: "decide", choice: "NR" }, "NR"],
  ["Property", "P", { type: "decide", choice: "PR" }, "PR"],
  ["Fix span", "F", { type: "fix" }, "fix"],
  ["Add mention", "N", { type: "insert" }, "insert"],
  ["Reassign", "R", { type: "reopen" }, "reopen"],
  ["Merge clusters", "M", { type: "merge" }, "reopen"],
];

export class Workspace {
  #task;
  #dispatch;
  #submit;
  #text;
  #bank;
  #help;
  /** @type {Session | null} */
  #session = null;
  /** @type {Map<HTMLButtonElement, Command>} */
  #buttons = new Map();
  #progress = make("progress", { "aria-label": "Progress" });
  #count = make("span", { class: "count" });
  #step = {
    count: make("span", { class: "count" }),
    title: make("h2"),
    text: make("p", { dir: "auto" }),
  };
  #coach;
  #prompt = make("p", { class: "prompt" });
  #sign = make("span", { class: "sign", "aria-hidden": "true" });
  #message = make("span", { dir: "auto", role: "status" });
  #notice = make("p", { class: "notice" }, this.#sign, this.#message);
  #spoken = make("p", { class: "spoken", "aria-live": "polite" });

  /**
   * @param {Task} task
   * @param {(action: Action) => void} dispatch
   * @param {() => void} submit
   */
  constructor(task, dispatch, submit) {
    this.#task = task;
    this.#dispatch = dispatch;
    this.#submit = submit;
    this.#text = new TextPane(task, dispatch);
    this.#bank = new Bank(task, dispatch);
    this.#help = helpDialog(task);
    const { count, title, text } = this.#step;
    const words = make("div", { "aria-live": "polite" }, make("header", {}, title, count), text);
    this.#coach = make(
      "aside",
      { class: "coach" },
      words,
      this.#button("Next", "Enter", { type: "continue" }),
    );
    const actions = ACTIONS.filter(([, , , needs]) => !needs || task.allowed.has(needs));
    const header = make(
      "header",
      { class: "top" },
      make("h1", {}, task.tour.length ? "Tutorial" : TITLES[task.mode]),
      make("div", { class: "progress" }, this.#progress, this.#count),
      this.#button("Undo", null, { type: "undo" }),
      this.#button("Redo", null, { type: "redo" }),
      this.#button("Help", "?", { type: "help" }),
      this.#button("Submit", null, { type: "submit" }),
    );
    const footer = make(
      "footer",
      {},
      make("div", { class: "status" }, this.#prompt, this.#notice),
      make(
        "div",
        { class: "actions" },
        ...actions.map(([name, key, command]) => this.#button(name, key, command)),
      ),
      this.#bank.element,
    );
    const instructions =
      task.instructions && make("p", { class: "instructions", dir: "auto" }, task.instructions);
    this.element = make(
      "div",
      { class: "workspace", lang: "en" },
      header,
      instructions,
      this.#coach,
      this.#text.element,
      footer,
      this.#spoken,
      this.#help,
    );
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.#help.addEventListener("close", () => this.focus());
    // The keys go on working after a click, and Space does not press that button again.
    this.element.addEventListener("mousedown", (event) => {
      if (event.target === this.#bank.search || this.#help.open) return;
      event.preventDefault();
      this.focus();
    });
  }

  focus() {
    this.#text.element.focus({ preventScroll: true });
  }

  /** @param {Session} session */
  show(session) {
    this.#session = session;
    const [task, state] = [this.#task, session.present];
    const { decided, total } = progressOf(task, state);
    Object.assign(this.#progress, { max: total || 1, value: total ? decided : 1 });
    setText(this.#count, `${decided} of ${total} mentions`);
    this.#showStep(session);
    this.#showStatus(session);
    this.#showButtons(session);
    this.#bank.show(state);
    this.#text.show(state);
  }

  /** @param {Session} session */
  #showStep({ step: place }) {
    const step = this.#task.tour.at(place);
    this.#coach.hidden = !step;
    this.element.dataset.shows = step?.shows ?? "";
    setText(this.#step.count, `Step ${place + 1} of ${this.#task.tour.length}`);
    setText(this.#step.title, step?.title ?? "");
    setText(this.#step.text, step?.text ?? "");
  }

  /** @param {Session} session */
  #showStatus(session) {
    const [task, state] = [this.#task, session.present];
    const current = currentMention(state);
    if (current) {
      const words = phraseOf(task.text, current.span);
      const lead = current.decision === null ? "Current mention" : "Reassigning";
      this.#prompt.replaceChildren(lead, make("bdi", { lang: task.lang }, words));
      const marked = state.marked ? ` Marked: ${phraseOf(task.text, state.marked)}.` : "";
      setText(this.#spoken, `${lead}: ${words}. Selected: ${selectionName(task, state)}.${marked}`);
    } else {
      const words = isDone(task, session)
        ? "All done. Check your work, then submit (Ctrl+Enter)."
        : "";
      this.#prompt.replaceChildren(make("b", {}, words));
      setText(this.#spoken, words);
    }
    const notice = noticeOf(task, session);
    this.#notice.dataset.tone = notice?.tone ?? "";
    setText(this.#sign, notice ? SIGNS[notice.tone] : "");
    setText(this.#message, notice?.text ?? "");
  }

  /** @param {Session} session */
  #showButtons(session) {
    const state = session.present;
    const current = currentMention(state);
    /** @type {Partial<Record<Command["type"], unknown>>} */
    const enabled = {
      decide: current,
      fix: current,
      undo: session.past.length,
      redo: session.future.length,
      submit: isDone(this.#task, session),
    };
    /** @type {Partial<Record<Command["type"], boolean>>} */
    const hidden = {
      continue: Boolean(this.#task.tour.at(session.step)?.awaits),
      merge: typeof current?.decision !== "number",
    };
    for (const [button, { type }] of this.#buttons) {
      const disabled = type in enabled && !enabled[type];
      // Focus on a button that goes away would leave the keyboard with nowhere to go.
      if ((disabled || hidden[type]) && button.matches(":focus")) this.focus();
      button.disabled = disabled;
      button.hidden = Boolean(hidden[type]);
    }
  }

  /** @type {(name: string, key: string | null, command: Command) => HTMLButtonElement} */
  #button(name, key, command) {
    const hint = key && make("kbd", { "aria-hidden": "true" }, key);
    const button = make(
      "button",
      { type: "button", class: command.type, "aria-keyshortcuts": key },
      name,
      hint,
    );
    button.addEventListener("click", () => this.#run(command));
    this.#buttons.set(button, command);
    return button;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (this.#help.open || event.isComposing || !this.#session) return;
    const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (event.target instanceof HTMLButtonElement && plain && [" ", "Enter"].includes(event.key))
      return;
    // The page around may have keys of its own, as Prodigy does.
    if (event.target === this.#bank.search) {
      event.stopPropagation();
      return this.#pressInSearch(event);
    }
    const { rightToLeft } = passageOf(this.#task.text, markingBase(this.#session.present)[0]);
    const command = commandOf(event, rightToLeft);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    // A key that is held down must not decide mentions unseen.
    if (!(event.repeat && ["decide", "submit", "continue"].includes(command.type)))
      this.#run(command);
  }

  /** @param {KeyboardEvent} event */
  #pressInSearch(event) {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      this.#dispatch({ type: "select-next", by: event.key === "ArrowUp" ? -1 : 1 });
    } else if (event.key === "Enter" || event.key === "Escape") {
      this.#dispatch({ type: "search", query: "" });
      this.focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Command} command */
  #run(command) {
    if (command.type === "help") this.#help.showModal();
    else if (command.type === "find") this.#bank.search.focus();
    else if (command.type === "submit") this.#submit();
    else this.#dispatch(/** @type {Action} */ (command));
  }
}
