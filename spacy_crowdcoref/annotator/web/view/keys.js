// What each key does.

/** @import { Action } from "../types.js" */
/** @typedef {Action | { type: "help" | "find" | "locate" | "submit" }} Command */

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
  if (key === "Home") return { type: "locate" };
  if (key === "Escape") return { type: "cancel" };
  const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/);
  if (digit) return { type: "select-candidate", place: Number(digit[1]) - 1 };
  return letter.length === 1 ? LETTERS[letter] : undefined;
}
