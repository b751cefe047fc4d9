// A resolver's reading, as data/readings.py stores it.

import { keyOf } from "../spans.js";
import { ConfigError, asInteger, asList, asObject, asShare, refuse, spanWithin } from "./fields.js";
import { READING } from "./record.js";

/** @import { Json, Likelihoods, Offer } from "../types.js" */

/**
 * By the place of an offer. Mentions of the reading that are not offered are left out.
 * @type {(record: Json, offers: Offer[]) => Map<number | null, Likelihoods>}
 */
export function likelihoodsOf(record, offers) {
  const place = `task.${READING}`;
  if (record[READING] == null) {
    throw new ConfigError(`suggestions need ${place}; see \`crowdcoref resolve\``);
  }
  const { version, mentions } = asObject(record[READING], place);
  if (version !== 1) refuse(version, `${place}.version`, "1");
  const asSpan = spanWithin(record.tokens.length);
  const offered = new Map(offers.map(({ span }, origin) => [keyOf(span), origin]));
  const rows = asList(mentions, `${place}.mentions`, (row, at) => {
    const [start, end, , fresh, ...pairs] = asList(row, at, (cell) => cell);
    return { origin: offered.get(keyOf(asSpan([start, end], at))), fresh, pairs, at };
  });
  const likelihoods = new Map();
  for (const { origin, fresh, pairs, at } of rows) {
    const antecedents = new Map();
    for (let n = 0; n < pairs.length; n += 2) {
      const earlier = rows[asInteger(pairs[n], at, 0, rows.length - 1)];
      antecedents.set(earlier.origin, asShare(pairs[n + 1], at));
    }
    if (origin !== undefined) likelihoods.set(origin, { new: asShare(fresh, at), antecedents });
  }
  return likelihoods;
}
