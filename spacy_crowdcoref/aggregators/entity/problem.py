"""A batch of topics, indexed once for all the rounds of inference."""

import numpy as np

from ..ragged import starts_of
from ..votes import Floats, Ints, Votes
from .evidence import OLD, gather
from .prior import Ranking
from .words import Lexicon, describe


class Problem:
    def __init__(self, votes: Votes, rows: Ints, lexicon: Lexicon, context: Floats | None) -> None:
        """`rows` gives each of the votes' annotators a row of the model's rates."""
        count = votes.mention_count
        words = describe(votes, lexicon)
        self.evidence = evidence = gather(votes)

        # By mention.
        self.position = np.arange(count) - votes.topic_starts[votes.topic_of_mention()]
        self.form = words.form
        self.row_counts = np.bincount(evidence.mention, minlength=count)
        self.row_starts = starts_of(self.row_counts)
        self.voted = np.flatnonzero(self.row_counts)
        links = evidence.kind == OLD
        # A trusted annotator has decided on it, or has chosen it as an antecedent.
        self.settled = np.bincount(evidence.mention[evidence.trusted], minlength=count) > 0
        self.must_refer = (
            np.bincount(evidence.target[evidence.trusted & links], minlength=count) > 0
        )

        # By row of evidence.
        self.rows = rows[evidence.annotator]

        self.ranking = Ranking(words, self.position, context)
        # The prior's pairs are looked up only where somebody made a link.
        is_linked = np.bincount(evidence.mention[links], minlength=count) > 0
        self.linked_pairs = np.flatnonzero(is_linked[self.ranking.mention])
