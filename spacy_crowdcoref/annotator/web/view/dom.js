/**
 * Only on a change, so that a screen reader does not say it again.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Scrolls the pane alone, never the page around it. A box that is too tall shows its top.
 * @type {(pane: HTMLElement, box: { top: number, bottom: number }, margin: number) => void}
 */
export function reveal(pane, { top, bottom }, margin) {
  const frame = pane.getBoundingClientRect();
  const spare = Math.max(frame.height - (bottom - top), 0) / 2;
  const room = Math.min(margin, frame.height / 4, spare);
  if (top < frame.top + room || bottom > frame.bottom - room) {
    pane.scrollTop += top - frame.top - spare;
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
