// The keys, and the help that lists them.

import { make } from "../../../web/elements.js";

/** @import { Action, Task } from "../types.js" */
/** @typedef {Action | { type: "help" | "find" | "submit" }} Command */

/** @type {Record<string, Command>} */
const LETTERS = {
  c: { type: "decide", choice: "new" },
  x: { type: "decide", choice: "rejected" },
  e: { type: "decide", choice: "NR" },
  p: { type: "decide", choice: "PR" },
  f: { type: "fix" },
  n: { type: "insert" },
  r: { type: "reopen" },
  m: { type: "merge" },
};

/** @type {[keys: string[], does: string, needs?: string][]} */
const HELP = [
  [["Space"], "Assign the current mention to the selected cluster"],
  [["C", "Ctrl+Space", "Alt+Space"], "Start a new cluster with it"],
  [["←", "→"], "Select a cluster in the bank; or click it"],
  [["↑", "↓"], "Select the cluster of an earlier mention; or click the mention"],
  [["1 … 9"], "Select a candidate", "review"],
  [["/"], "Search the clusters; Enter keeps the one found"],
  [["X"], "Not a mention", "reject"],
  [["E"], "Refers to nothing, like “it” in “it rains”", "NR"],
  [["P"], "A property of the selected cluster, like “a vet” in “she is a vet”", "PR"],
  [
    ["Shift+←", "Shift+→"],
    "Mark words: move their end. Or drag, or double-click one word",
    "marks",
  ],
  [["Shift+↑", "Shift+↓"], "Mark words: move their start", "marks"],
  [["F"], "Fix the current mention's span to the marked words", "fix"],
  [["N"], "Add the marked words as a new mention", "insert"],
  [
    ["R", "Ctrl+click", "Alt+click"],
    "Reassign the mention picked with ↑ or a click, or else the last one",
    "reopen",
  ],
  [["M"], "While reassigning: merge its whole cluster into the selected one", "reopen"],
  [["Ctrl+Z", "Ctrl+Shift+Z"], "Undo, redo"],
  [["Esc"], "Drop the marked words, the search or the reassignment"],
  [["Ctrl+Enter"], "Submit, once every mention is decided"],
];

/** @type {(event: KeyboardEvent, rightToLeft: boolean) => Command | undefined} */
export function commandOf(event, rightToLeft) {
  const { key, shiftKey, altKey } = event;
  const control = event.ctrlKey || event.metaKey;
  // On a Hebrew or Russian keyboard, the key in the place of the Latin letter.
  const letter = /^[ -~]$/.test(key)
    ? key.toLowerCase()
    : event.code.replace(/^Key/, "").toLowerCase();
  if (event.code === "Space" || key === " ") {
    return control || altKey ? { type: "decide", choice: "new" } : { type: "decide" };
  }
  if (key === "?" || key === "؟") return { type: "help" };
  if (key === "/") return { type: "find" };
  if (control && !altKey) {
    if (key === "Enter") return { type: "submit" };
    if (letter === "z") return { type: shiftKey ? "redo" : "undo" };
    return letter === "y" ? { type: "redo" } : undefined;
  }
  if (altKey) return undefined;
  const by = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  if (key === "ArrowUp" || key === "ArrowDown")
    return { type: shiftKey ? "move-start" : "point-next", by };
  if (key === "ArrowLeft" || key === "ArrowRight") {
    if (!shiftKey) return { type: "select-next", by };
    return { type: "move-end", by: rightToLeft === (key === "ArrowLeft") ? 1 : -1 };
  }
  if (key === "Enter") return { type: "continue" };
  if (key === "Escape") return { type: "cancel" };
  const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/);
  if (digit) return { type: "select-candidate", place: Number(digit[1]) - 1 };
  return letter.length === 1 ? LETTERS[letter] : undefined;
}

/** @param {Task} task */
export function helpDialog({ allowed, mode, instructions }) {
  const marks = (allowed.has("fix") || allowed.has("insert")) && "marks";
  const offered = new Set([undefined, mode, marks, ...allowed]);
  const rows = HELP.filter(([, , needs]) => offered.has(needs)).map(([keys, does]) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, ...keys.map((key) => make("kbd", {}, key))),
      make("td", {}, does),
    ),
  );
  const close = make("button", { type: "button" }, "Close", make("kbd", {}, "Esc"));
  const dialog = make(
    "dialog",
    { "aria-label": "Help" },
    make("header", {}, make("h2", {}, "Help"), close),
    make(
      "p",
      { dir: "auto" },
      instructions ??
        "Put mentions that refer to the same person, thing or event in the same cluster.",
    ),
    make("table", {}, ...rows),
  );
  close.addEventListener("click", () => dialog.close());
  return dialog;
}
