/**
 * Only on a change, so that a screen reader does not say it again.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Scrolls the pane alone, never the page around it.
 * @type {(pane: HTMLElement, target: Element, margin: number) => void}
 */
export function reveal(pane, target, margin) {
  const [frame, box] = [pane.getBoundingClientRect(), target.getBoundingClientRect()];
  const room = Math.min(margin, frame.height / 4);
  if (box.top < frame.top + room || box.bottom > frame.bottom - room) {
    pane.scrollTop += box.top - frame.top - Math.max(frame.height - box.height, 0) / 2;
  }
}

/** @type {(event: Event, name: string) => string | undefined} */
export function dataAt({ target }, name) {
  const holder = target instanceof Element ? target.closest(`[data-${name}]`) : null;
  return holder?.getAttribute(`data-${name}`) ?? undefined;
}

/** @param {string} styles */
export function sheetOf(styles) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  return sheet;
}

// A tag, so that formatters and editors know the text for CSS.
export const css = String.raw;
