// What was decided on a span, and who said what.

import { make } from "../../web/elements.js";
import { letterOf, reasonsTable } from "./reasons.js";

/** @import {Child} from "../../web/elements.js" */
/** @import {Box, Decision, Found, Given, Mention, Person} from "./chunks.js" */

/** The headings of the boxes that hold no vote on a link. @type {Record<string, string>} */
const OTHER_BOXES = { rejected: "Not a mention", marked: "A mention", uncounted: "Not counted" };
/** @type {Record<string, string>} */
const NO_LINK = {
  DN: "new entity",
  NR: "non-referring",
  rejected: "rejected it",
  unmarked: "did not mark it",
  named: "named it only as an antecedent",
};

/** @typedef {{hasGold: boolean, trusted: string[], by: string | null}} Setting */

/** @type {(found: Found, setting: Setting) => Child[]} */
export function facts(found, { hasGold }) {
  const { chunk, mention } = found;
  const { decision, accepted, complexity, gold, confidence, unsure } = mention;
  const absent = mention.answers ? "No mention: voted out" : "No mention: nobody marked it";
  /** @type {[string, Child[] | false][]} */
  const rows = [
    ["Consensus", decision ? asEntities(found, decision) : [absent]],
    ["Confidence", confidence !== null && [confidence.toFixed(2), unsure && " (unsure)"]],
    ["Span", !!accepted && [`marked by ${accepted[0]} of ${accepted[1]}`]],
    ["Complexity", complexity !== undefined && [String(complexity)]],
    ["Gold", hasGold && (gold?.map((given) => asGiven(found, given)) ?? ["lacks this span"])],
  ];
  const terms = rows.flatMap(([name, value]) =>
    value ? [make("dt", {}, name), make("dd", { "data-fact": name }, value)] : [],
  );
  const words = chunk.quoted[mention.words].words;
  return [make("h3", { dir: "auto" }, `“${words}”`), make("dl", {}, terms)];
}

/** @type {(found: Found, setting: Setting) => Child[]} */
export function answerBoxes(found, setting) {
  const boxes = (found.mention.answers ?? []).map((box) => answerBox(found, box, setting));
  return [...boxes, ...reasonsTable(found, setting.by)];
}

/** @type {(mention: Mention, box: Box) => boolean} */
function isChosen({ answers, decision }, box) {
  return decision ? box === answers?.[0] : box.label === "rejected";
}

/** As in "3 answers, 2 of 5 agree". @param {Mention} mention */
export function tally(mention) {
  const { answers = [], decision } = mention;
  const counted = answers.filter((box) => box.people.length && box.label !== "uncounted");
  const agreeing = counted.filter((box) => isChosen(mention, box));
  const people = (/** @type {Box[]} */ boxes) => boxes.flatMap((box) => box.people).length;
  const what = decision ? `${counted.length} answers` : "Voted out";
  return `${what}, ${people(agreeing)} of ${people(counted)} agree`;
}

/** @type {(found: Found, box: Box, setting: Setting) => HTMLElement} */
function answerBox(found, box, setting) {
  const { mention } = found;
  const place = mention.answers?.indexOf(box) ?? -1;
  const best = mention.candidates?.find((candidate) => candidate.box === place);
  const notes = [
    isChosen(mention, box) && "✓ The consensus",
    best?.ruledOut ? `Ruled out: ${best.ruledOut}` : !box.people.length && "Nobody gave it",
  ].filter(Boolean);
  return make(
    "div",
    { class: isChosen(mention, box) ? "answer chosen" : "answer", "data-label": box.label },
    best && make("span", { class: "total", title: "Its total" }, best.total.toFixed(2)),
    best && make("b", { class: "letter" }, letterOf(place)),
    make("h4", {}, OTHER_BOXES[box.label] ?? asEntities(found, box)),
    notes.length > 0 && make("small", {}, notes.join(" · ")),
    make(
      "ul",
      {},
      box.people.map((person) => personItem(found, person, setting)),
    ),
  );
}

/** @type {(found: Found, person: Person, setting: Setting) => HTMLElement} */
function personItem(found, { name, given, leftStanding, replacedBy }, { trusted, by }) {
  const notes = [
    trusted.includes(name) && (leftStanding ? "trusted, left it standing" : "trusted"),
    replacedBy !== undefined && `replaced by the review of ${replacedBy}`,
  ].filter(Boolean);
  return make(
    "li",
    { "data-annotator": name, "data-followed": name === by },
    make("bdi", {}, name),
    notes.length > 0 && ` (${notes.join("; ")})`,
    given.flatMap((answer) => [" ", asGiven(found, answer)]),
  );
}

/**
 * A decision in the consensus's terms, in which an entity always has the same name.
 * @type {(found: Found, decision: Decision) => Child[]}
 */
function asEntities(found, { label, antecedents = [] }) {
  const { quoted, entityNames } = found.chunk;
  const names = antecedents.map((number) => {
    const { chain, words } = quoted[number];
    const name = chain ? entityNames[chain] : words;
    const link = make("button", linkTo(found, number), make("bdi", {}, name));
    return [link, chain > 0 && make("sub", {}, `${chain}`)];
  });
  const [first, ...rest] = phrase(label, names);
  return [`${first}`.replace(/^./, (letter) => letter.toUpperCase()), ...rest];
}

/** An answer in its giver's own words and spans. @type {(found: Found, given: Given) => HTMLElement} */
function asGiven(found, [label, span, ...antecedents]) {
  const { quoted } = found.chunk;
  const spanOf = (/** @type {number} */ number) => `${quoted[number].span}`;
  const quotes = antecedents.map((number) => {
    const { words, isOut, chain } = quoted[number];
    const attributes = { ...linkTo(found, number), "data-antecedent": spanOf(number) };
    const link = make("button", attributes, make("bdi", {}, words));
    return [link, chain > 0 && make("sub", {}, `${chain}`), isOut && " (not in the consensus)"];
  });
  return make(
    "span",
    { class: "given", "data-label": label, "data-own-span": spanOf(span) },
    span !== found.mention.words && ["as “", make("bdi", {}, quoted[span].words), "”: "],
    phrase(label, quotes),
  );
}

/** @type {(label: string, antecedents: Child[][]) => Child[]} */
function phrase(label, antecedents) {
  const listed = antecedents.flatMap((parts, place) => [place > 0 && " and ", ...parts]);
  if (label in NO_LINK) return [NO_LINK[label]];
  if (label === "PR") return listed.length ? ["property of ", ...listed] : ["property"];
  return [antecedents.length > 1 ? "plural of " : "same as ", ...listed];
}

/** @type {(found: Found, number: number) => Record<string, string>} */
function linkTo({ chunk, place }, number) {
  const { span, listedUnder = span } = chunk.quoted[number];
  return { type: "button", class: "link", "data-place": `${[place[0], ...listedUnder]}` };
}
