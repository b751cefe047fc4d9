// A JSON value in the browser's storage. That may be full or forbidden, and work then goes on.

/** @template T */
export class Stored {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
  }

  /** @returns {T | null} */
  read() {
    try {
      return JSON.parse(localStorage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * Null removes the value. False if nothing could be stored.
   * @param {T | null} value
   */
  write(value) {
    try {
      if (value === null) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}
