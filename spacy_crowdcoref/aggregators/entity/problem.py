"""Topics, indexed once for all the rounds of inference."""

from itertools import pairwise

import numpy as np

from ...runtime.threads import spread
from ..ragged import cuts
from ..votes import Floats, Votes
from .block import Stretch
from .evidence import gather
from .prior import Ranking
from .words import Lexicon, describe

# Both sizes bound memory and keep arrays in the processor's cache. Neither affects the results.
_MENTIONS_PER_PROBLEM = 16_000
_MENTIONS_PER_BLOCK = 8_000


class Problem:
    """Some whole topics, with their mentions numbered from 0, in consecutive blocks."""

    def __init__(self, votes: Votes, lexicon: Lexicon, context: Floats | None) -> None:
        self.count = count = votes.mention_count
        position = np.arange(count) - votes.topic_starts[votes.topic_of_mention()]
        words, evidence = describe(votes, lexicon), gather(votes)
        self.ranking = Ranking(words, position, context)
        must_refer = np.zeros(count, dtype=bool)
        must_refer[evidence.target[evidence.trusted & evidence.is_link]] = True
        whole = Stretch(slice(0, count), evidence, position, words.form, must_refer)
        self.blocks = whole.blocks(_MENTIONS_PER_BLOCK)


def pose(votes: Votes, lexicon: Lexicon, context: Floats | None, centre: Floats) -> list[Problem]:
    """The batch as problems that share only the model, and so can be solved side by side."""

    def problem(topics: tuple[int, int]) -> Problem:
        first, last = votes.topic_starts[list(topics)]
        centred = context[first:last] - centre if context is not None and len(centre) else None
        return Problem(votes.of_topics(*topics), lexicon, centred)

    ranges = pairwise(cuts(votes.topic_starts, _MENTIONS_PER_PROBLEM))
    starts = votes.topic_starts
    return spread(problem, [(start, end) for start, end in ranges if starts[start] < starts[end]])
