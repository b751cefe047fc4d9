// A result as CoNLL-2012, the same to the byte as `crowdcoref convert` writes it.

/** @import { Json, Span } from "./types.js" */

// Between the word and the speaker.
const UNKNOWN_COLUMNS = ["-", "*", "-", "-", "-"];

/** @param {string} text */
const cell = (text) => text.replace(/^\s+|\s+$|[^\S ]/g, "_");

/** @type {(a: Span, b: Span) => number} */
const outerFirst = (a, b) => a[0] - b[0] || b[1] - a[1];

/** @param {Json} record */
export function conllOf(record) {
  const [, name, part] = `${record.id}`.match(/^(.*\S)#([1-9][0-9]{0,8})$/) ?? [
    "",
    `${record.id}`,
    "0",
  ];
  /** @type {Map<number, string>} */
  const documents = new Map(
    (record.documents ?? []).map((/** @type {Json} */ d) => [d.start, cell(`${d.id}`)]),
  );
  const starts = new Set([...(record.sentence_starts ?? []), ...documents.keys()]);
  const brackets = bracketsOf(record.clusters ?? [], record.tokens.length);
  const lines = [`#begin document (${cell(name)}); part ${part.padStart(3, "0")}`];
  /** @type {Map<number, string>} */
  const turns = new Map(
    (record.crowdcoref_speakers ?? []).map((/** @type {Json} */ turn) => [
      turn.start,
      cell(`${turn.speaker ?? "-"}`),
    ]),
  );
  let [document, speaker, first] = [cell(name), "-", 0];
  for (const [token, word] of record.tokens.entries()) {
    if (token && starts.has(token)) {
      first = token;
      lines.push("");
    }
    document = documents.get(token) ?? document;
    speaker = turns.get(token) ?? speaker;
    const place = [document.replaceAll(" ", "_"), part, token - first];
    const columns = [cell(word), ...UNKNOWN_COLUMNS, speaker, "*", brackets[token] || "-"];
    lines.push([...place, ...columns].join("\t"));
  }
  return [...lines, "", "#end document", ""].join("\n");
}

/**
 * Closers come first, inner before outer, and longer spans open first.
 * @type {(clusters: Span[][], size: number) => string[]}
 */
function bracketsOf(clusters, size) {
  /** @type {{ opening: string[], closing: string[], whole: string[] }[]} */
  const tokens = Array.from({ length: size }, () => ({ opening: [], closing: [], whole: [] }));
  const mentions = clusters.flatMap((cluster, entity) =>
    nestingOnly(cluster).map((span) => ({ span, entity })),
  );
  for (const { span, entity } of mentions.sort((a, b) => outerFirst(a.span, b.span))) {
    if (span[1] - span[0] === 1) {
      tokens[span[0]].whole.push(`(${entity})`);
    } else {
      tokens[span[0]].opening.push(`(${entity}`);
      tokens[span[1] - 1].closing.unshift(`${entity})`);
    }
  }
  return tokens.map(({ opening, closing, whole }) =>
    (opening.length ? [...closing, ...opening, ...whole] : [...whole, ...closing]).join("|"),
  );
}

/**
 * Two crossing mentions of one entity would be read back as nested ones.
 * @param {Span[]} cluster
 */
function nestingOnly(cluster) {
  /** @type {number[]} */
  let ends = [];
  return cluster.toSorted(outerFirst).filter(([start, end]) => {
    ends = ends.filter((open) => open > start);
    return ends.every((open) => open >= end) && ends.push(end);
  });
}
