// A trainee who presses, clicks and taps at random, and then does what the screen says.

import { taskOf } from "../../spacy_crowdcoref/annotator/web/config/task.js";
import { generator } from "./random_actions.js";

const KEYS = [..."cxfnrm?/1zb ", "Enter", "Escape", "Home", "ArrowLeft", "ArrowRight"];
const NAMED_KEYS = { Space: " ", Esc: "Escape" };
const MOST_MOVES = 150;

class Trainee {
  constructor(element) {
    this.element = element;
    this.touch = matchMedia("(pointer: coarse)").matches;
  }

  all(selector) {
    const found = [...this.element.shadowRoot.querySelectorAll(selector)];
    return found.filter((part) => part.checkVisibility());
  }

  read(selector) {
    return (this.all(selector)[0]?.textContent ?? "").replace(/[\u2068\u2069]/g, "");
  }

  key(combination) {
    const parts = combination.split("+");
    const key = NAMED_KEYS[parts.at(-1)] ?? parts.at(-1);
    const target = this.element.shadowRoot.activeElement;
    const [ctrlKey, shiftKey] = ["Ctrl", "Shift"].map((name) => parts.includes(name));
    const options = { key, ctrlKey, shiftKey, bubbles: true, cancelable: true };
    const isUnhandled = target.dispatchEvent(new KeyboardEvent("keydown", options));
    if (isUnhandled && target.matches("input") && key.length === 1 && !ctrlKey) {
      target.setRangeText(key, target.selectionStart, target.selectionEnd, "end");
      target.dispatchEvent(new Event("input"));
    }
  }

  /** With a second target, a drag. */
  click(target, { to = target, ctrlKey = false } = {}) {
    const options = { bubbles: true, cancelable: true, ctrlKey, buttons: 1 };
    const pointerType = this.touch ? "touch" : "mouse";
    target.dispatchEvent(new PointerEvent("pointerdown", { ...options, pointerType }));
    target.dispatchEvent(new MouseEvent("mousedown", options));
    if (target.matches("input")) target.focus();
    if (to !== target) to.dispatchEvent(new MouseEvent("mousemove", options));
    (to.isConnected ? to : this.token(to.dataset.token)).dispatchEvent(
      new MouseEvent("mouseup", options),
    );
    target.click();
  }

  token(place) {
    return this.all(`[data-token="${place}"]`)[0];
  }

  /** A key, or a button's name in quotes. */
  press(control) {
    if (!control.startsWith("“")) return this.key(control);
    this.click(this.all("button").find((b) => `“${b.firstChild.textContent}”` === control));
  }

  placeOf(phrase) {
    const words = this.all("[data-token]").map((token) => token.textContent);
    const size = phrase.split(" ").length;
    const first = words.findIndex((_, n) => words.slice(n, n + size).join(" ") === phrase);
    return [first, first + size - 1];
  }

  mark(phrase) {
    const [first, last] = this.placeOf(phrase);
    if (!this.touch) return this.click(this.token(first), { to: this.token(last) });
    for (let taps = 0; taps < 3 && this.marked() !== this.token(first).textContent; taps++) {
      this.click(this.token(first));
    }
    if (last > first) this.click(this.token(last));
  }

  marked() {
    return this.all(".marked")
      .map((part) => part.textContent)
      .join("");
  }

  fumble(random) {
    const pick = (items) => items[random(items.length)];
    const tokens = this.all("[data-token]");
    const kind = random(this.touch ? 3 : 7);
    if (kind === 0) this.click(pick(tokens), { ctrlKey: !this.touch && !random(3) });
    else if (kind === 1) this.click(pick(this.all("footer button, .top button, .coach button")));
    else if (kind === 2) this.click(pick(this.all(".chip, input")));
    else if (kind === 3) this.click(pick(tokens), { to: pick(tokens) });
    else if (kind === 4) this.key(pick(KEYS));
    else if (kind === 5) this.key(pick(["ArrowUp", "ArrowDown", "Ctrl+z", "Ctrl+Shift+z", " "]));
    else this.key(`Shift+Arrow${pick(["Up", "Down", "Left", "Right"])}`);
    if (this.touch && this.element.shadowRoot.activeElement.matches("input"))
      this.key(pick([..."bnz"]));
    this.all("dialog button")[0]?.click();
    if (!this.element.shadowRoot.activeElement?.checkVisibility()) this.element.focus();
  }

  /** One thing that the screen asks for. The trainee knows no answer, and guesses "new". */
  obey() {
    const control = (text) =>
      [...text.matchAll(/(?:[Pp]ress|then) (“.+?”|[A-Z][\w+]*)/g)].at(-1)?.[1];
    if (this.read(".none")) return this.press(control(this.read(".none")));
    if (this.read(".leave")) return this.press(control(this.read(".leave")));
    const [notice, step] = [this.read("[role=status]"), this.read(".coach p")];
    const cluster = notice.match(/in cluster (\d+)/)?.[1];
    const phrase =
      notice.match(/Mark “(.+?)”/)?.[1] ?? step.match(/(?:should be|missed) “(.+?)”/)?.[1];
    const picked = step.match(/(?:[Cc]lick|[Tt]ap) “(Nadia|She)”/)?.[1];
    const sought = step.match(/type “(\w+)”/)?.[1];
    const isLed = step && !this.all(".coach button").length;
    if (step && !isLed) return this.click(this.all(".coach button")[0]);
    if (sought) {
      if (this.touch) this.click(this.all("input")[0]);
      else this.key("/");
      return [...sought].forEach((letter) => this.key(letter));
    }
    if (cluster) {
      if (this.all("input")[0].value) return this.press("“Cancel”");
      this.click(this.all(`.bank [data-choice="${cluster}"]`)[0]);
      return this.press("“Assign”");
    }
    if (phrase) this.mark(phrase);
    if (picked) this.click(this.token(this.placeOf(picked)[0]));
    const named = isLed ? control(step) : (control(notice) ?? "“New cluster”");
    if (named) this.press(named);
  }
}

/** For each seed: what went wrong, and the step at which the fumbling ended. */
export async function train(config, seeds) {
  const element = document.querySelector("crowd-coref");
  const trainee = new Trainee(element);
  const load = async (seed) => {
    element.config = { ...config, storageKey: `${seed}` };
    element.focus();
    while (trainee.all("[data-token]").length < config.task.tokens.length) {
      await new Promise(requestAnimationFrame);
    }
  };
  const place = () => JSON.stringify([trainee.read(".coach .count"), element.draft.mentions]);
  const runs = [];
  for (let seed = 0; seed < seeds; seed++) {
    const random = generator(7919 * seed);
    const faults = [];
    await load(seed);
    const last = Math.floor(((seed + 1) / seeds) * (config.tour?.length ?? 15));
    const reached = () =>
      config.tour ? element.draft.step : element.draft.mentions.filter((m) => m[2]).length;
    for (let turn = 0; turn < MOST_MOVES && !element.done; turn++) {
      for (let n = random(reached() < last ? 4 : 16); n > 0; n--) trainee.fumble(random);
      if (reached() >= last) break;
      trainee.obey();
    }
    const stopped = reached();
    if (seed % 2) {
      const before = place();
      await load(seed);
      if (place() !== before) faults.push(`a reload went from ${before} to ${place()}`);
    }
    for (let move = 0; move < MOST_MOVES && !element.done; move++) trainee.obey();
    if (!element.done) faults.push(`stuck at ${place()}: ${trainee.read("[role=status]")}`);
    runs.push({ faults, stopped, clusters: element.result.clusters });
  }
  return runs;
}

export const stepsByTouch = (config) =>
  taskOf(config, { touch: true }).tour.map(({ text }) => text);
