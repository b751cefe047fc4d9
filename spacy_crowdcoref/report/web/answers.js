import { make } from "../../web/elements.js";
import { bar, grouped } from "./dom.js";

/** @import {Answer, Decision, Mention, Passage, Vote} from "./passages.js" */

/**
 * What was decided on a mention, and who said what.
 * @param {Passage} passage
 * @param {number} number
 * @param {Mention} mention
 * @param {boolean} isUnsure
 */
export function explain(passage, number, mention, isUnsure) {
  const [words, chain] = passage.cited[number];
  const { gold, support, complexity, rejecters } = mention;
  /** @type {[string, (Node | string)[] | false][]} */
  const facts = [
    ["Consensus", inWords(passage, mention)],
    ["Chain", chain > 0 && [`${chain}, with ${grouped(mention.size)} mentions`]],
    ["Confidence", [mention.confidence.toFixed(2), isUnsure ? " (unsure)" : ""]],
    ["Span", support !== undefined && [`accepted by ${Math.round(100 * support)}%`]],
    ["Complexity", complexity !== undefined && [String(complexity)]],
    ["Gold", gold !== undefined && inWords(passage, gold)],
  ];
  const terms = facts.flatMap(([name, value]) =>
    value ? [make("dt", {}, [name]), make("dd", {}, value)] : [],
  );
  const answers = mention.answers.toSorted((one, other) => total(other) - total(one));
  const heaviest = answers.flatMap((a) => a.votes).reduce((most, v) => Math.max(most, v[1]), 0);
  const parts = [
    make("h3", { dir: "auto" }, [`“${words}”`]),
    make("dl", {}, terms),
    ...answers.map((answer) => answerBox(passage, answer, heaviest || 1)),
  ];
  if (rejecters) {
    const heading = make("h4", {}, ["Not a mention"]);
    const names = rejecters.map((name) => make("div", {}, [make("bdi", {}, [name])]));
    parts.push(make("div", { class: "answer" }, [heading, ...names]));
  }
  if (!answers.length) parts.push(make("p", {}, ["Nobody labelled this mention."]));
  return parts;
}

/** @param {Answer} answer */
function total(answer) {
  return answer.votes.reduce((sum, [, weight]) => sum + weight, 0);
}

/**
 * @param {Passage} passage
 * @param {Decision} decision
 */
function inWords(passage, { label, antecedents }) {
  const links = citations(passage, antecedents);
  if (label === "DN") return ["New entity"];
  if (label === "NR") return ["Non-referring"];
  if (label === "PR") return links.length ? ["Property of ", ...links] : ["Property"];
  return [antecedents.length > 1 ? "Plural of " : "Same as ", ...links];
}

/**
 * @param {Passage} passage
 * @param {number[]} numbers
 */
function citations(passage, numbers) {
  return numbers.flatMap((number, place) => {
    const [words, chain] = passage.cited[number];
    const attributes = { type: "button", class: "link", "data-mention": String(number) };
    const link = make("button", attributes, [make("bdi", {}, [words])]);
    return [place ? " and " : "", link, chain ? make("sub", {}, [String(chain)]) : ""];
  });
}

/**
 * @param {Passage} passage
 * @param {Answer} answer
 * @param {number} heaviest
 */
function answerBox(passage, answer, heaviest) {
  const votes = answer.votes.toSorted((one, other) => other[1] - one[1]);
  const count = `${grouped(votes.length)} ${votes.length === 1 ? "vote" : "votes"}`;
  const summary = `${count}, weight ${total(answer).toFixed(2)}`;
  return make("div", { class: answer.agrees ? "answer agrees" : "answer" }, [
    make("h4", {}, inWords(passage, answer)),
    make("small", {}, [answer.agrees ? `✓ The consensus · ${summary}` : summary]),
    make(
      "table",
      {},
      votes.map((vote) => voteRow(passage, answer, vote, heaviest)),
    ),
  ]);
}

/**
 * @param {Passage} passage
 * @param {Answer} answer
 * @param {Vote} vote
 * @param {number} heaviest
 */
function voteRow(passage, answer, [annotator, weight, ...named], heaviest) {
  const who = make("th", { scope: "row" }, [make("bdi", {}, [passage.names[annotator]])]);
  if (String(named) !== String(answer.antecedents)) {
    who.append(make("small", {}, ["linked to ", ...citations(passage, named)]));
  }
  const isTrusted = passage.trusted.includes(annotator);
  const value = isTrusted ? ["trusted"] : [weight.toFixed(2), bar(weight / heaviest)];
  return make("tr", {}, [who, make("td", {}, value)]);
}
