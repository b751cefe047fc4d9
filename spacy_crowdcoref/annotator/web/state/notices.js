// What the person is told.

import { quoted } from "../text.js";

/** @import { Entry } from "../config/words.js" */
/** @import { Session, Span, Task } from "../types.js" */

/** @type {(session: Session, text: string) => Session} */
export const telling = (session, text) => ({ ...session, notice: { tone: "info", text } });

/**
 * An entry that quotes a mention.
 * @type {(task: Task, entry: Entry, mention: { span: Span }) => string}
 */
export const about = ({ say, text }, entry, { span }) =>
  say(entry, { mention: quoted(text, span) });
