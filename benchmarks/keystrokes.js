// Plays annotations through the component's own state, by the shortest of its keyboard routes.

import { taskOf } from "../spacy_crowdcoref/annotator/web/config/task.js";
import { keyOf } from "../spacy_crowdcoref/annotator/web/spans.js";
import { currentMention } from "../spacy_crowdcoref/annotator/web/state/clusters.js";
import { offeredChoices } from "../spacy_crowdcoref/annotator/web/state/review.js";
import { begin, update } from "../spacy_crowdcoref/annotator/web/state/session.js";

const ARROWS = [
  { type: "select-next", by: -1 },
  { type: "select-next", by: 1 },
  { type: "point-next", by: -1 },
];

/** The session with a cluster selected, and the keys that it took. */
function selecting(task, session, cluster) {
  if (session.present.selected === cluster) return [session, 0];
  const place = offeredChoices(task, session.present).indexOf(cluster);
  if (place >= 0) return [update(task, session, { type: "select-candidate", place }), 1];
  // The slash, the cluster's number, and Enter.
  let best = [
    update(task, session, { type: "search", query: `${cluster}` }),
    `/${cluster}\n`.length,
  ];
  for (const arrow of ARROWS) {
    let moved = session;
    for (let keys = 1; keys < best[1]; keys++) {
      moved = update(task, moved, arrow);
      if (moved.present.selected === cluster) best = [moved, keys];
    }
  }
  return best;
}

/** For each mention of each clustering: the keys, whether it is a link, and a suggested one. */
export function replay(config, clusterings) {
  const task = taskOf(config);
  return clusterings.flatMap((clusters) => {
    const entities = new Map(clusters.flatMap((spans, n) => spans.map((s) => [keyOf(s), n])));
    const entityOf = ({ span }) => entities.get(keyOf(span));
    const decisions = [];
    let session = begin(task);
    for (let current; (current = currentMention(session.present));) {
      const entity = entityOf(current);
      const cluster = session.present.mentions.find(
        (mention) => entity !== undefined && mention.decision && entityOf(mention) === entity,
      )?.decision;
      if (cluster === undefined) {
        const choice = entity === undefined ? "rejected" : "new";
        session = update(task, session, { type: "decide", choice });
        decisions.push([1, false, false]);
      } else {
        const isSuggested = offeredChoices(task, session.present).includes(cluster);
        const [selected, keys] = selecting(task, session, cluster);
        if (selected.present.selected !== cluster) throw new Error("A route missed its cluster");
        session = update(task, selected, { type: "decide" });
        decisions.push([keys + 1, true, isSuggested]);
      }
    }
    return decisions;
  });
}
