"""Topics in, results out. The component, `aggregate` and the command line all run this."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..aggregators.base import Aggregator
from ..aggregators.catalogue import short_name
from ..aggregators.decisions import undecided
from ..aggregators.results import results_of
from ..aggregators.votes import Floats, Votes, collect
from ..data.records import Topic
from ..data.reviews import marked_trusted, without_reviewed
from ..embeddings.encoder import FULL, PRECISIONS, Encoder, default_precision, portable_name
from ..embeddings.pooling import encoded_mentions, mention_vectors
from ..errors import CrowdCorefError, check_choice, show
from ..runtime.workers import THIS_PROCESS, Workers

NO_ENCODER = "none"
USER_VECTORS = "vectors"

# Gives the token vectors of the topic at a position.
TokenVectors = Callable[[int], Any]


@dataclass(frozen=True)
class Prepared:
    """Topics with their votes and context, sorted by id so that their order cannot matter."""

    topics: Sequence[Topic]
    order: Sequence[int]
    votes: Votes
    context: Floats | None


@dataclass(frozen=True)
class Engine:
    aggregator: Aggregator[Any]
    # None stands for the method's own default.
    encoder: str | None = None
    trusted: Collection[str] = ()
    # None stands for `trained_precision`, and before training for the method's default.
    precision: str | None = None
    trained_precision: str | None = None
    # None stands for spaCy's device.
    device: str | None = None

    def __post_init__(self) -> None:
        method = short_name(self.aggregator.name)
        if self.encoder_name != NO_ENCODER and not self.aggregator.takes_context:
            raise CrowdCorefError(f"method {method} uses no encoder or vectors; leave them out")
        if self.trusted and not self.aggregator.takes_trusted:
            raise CrowdCorefError(f"method {method} takes no trusted annotators; use entity")
        if self.precision is not None:
            check_choice("precision", self.precision, PRECISIONS)

    @property
    def encoder_name(self) -> str:
        name = self.encoder or self.aggregator.default_encoder
        return NO_ENCODER if name.lower() == NO_ENCODER else name

    @property
    def uses_transformer(self) -> bool:
        return self.encoder_name not in (NO_ENCODER, USER_VECTORS)

    def transformer(self) -> Encoder:
        precision = self.precision or self.trained_precision
        if precision is None:
            precision = default_precision(self.device) if self.aggregator.suits_int8 else FULL
        return Encoder(portable_name(self.encoder_name), precision, self.device)

    def settled(self) -> "Engine":
        """The same, with nothing left to a worker's processor or working folder."""
        if not self.uses_transformer:
            return self
        encoder = self.transformer()
        return replace(self, encoder=encoder.name, precision=encoder.precision)

    def trusting_marked(self, marked: Collection[str]) -> "Engine":
        """A mark in one topic holds in all, so batches must know those of the whole corpus."""
        if not self.aggregator.takes_trusted:
            return self
        return replace(self, trusted=sorted({*self.trusted, *marked}))

    def collect(self, topics: Sequence[Topic]) -> Prepared:
        """The votes, as yet without context."""
        order = sorted(range(len(topics)), key=lambda position: topics[position].id)
        trusted = {*self.trusted, *self.aggregator.trusted}
        if self.aggregator.takes_trusted:
            trusted |= marked_trusted(topics)
        votes = collect([without_reviewed(topics[position]) for position in order], trusted)
        return Prepared(topics, order, votes, None)

    def prepare(
        self,
        topics: Sequence[Topic],
        vectors: TokenVectors | None = None,
        workers: Workers = THIS_PROCESS,
    ) -> Prepared:
        prepared = self.collect(topics)
        texts, window = prepared.votes.texts, self.aggregator.context_window
        if self.encoder_name == NO_ENCODER or not len(prepared.votes.mention):
            context = None
        elif self.uses_transformer:
            context = encoded_mentions(texts, self.transformer(), window, workers)
        elif vectors is not None:
            context = mention_vectors(texts, lambda i: vectors(prepared.order[i]), window)
        else:
            raise CrowdCorefError("this model takes token vectors; supply them (--vectors)")
        return replace(prepared, context=context)

    def fit(self, prepared: Prepared, seed: int) -> None:
        if type(seed) is not int or not 0 <= seed < 2**32:
            raise CrowdCorefError(f"the seed must be from 0 to 2**32 - 1, not {show(seed)}")
        if not len(prepared.votes.mention):
            raise CrowdCorefError("there are no labels to train on; give topics with 'annotations'")
        self.aggregator.fit(prepared.votes, prepared.context, seed)

    def apply(self, prepared: Prepared) -> list[Topic]:
        """The results, in the topics' order. Annotations and gold are left behind."""
        votes = prepared.votes
        if len(votes.mention):
            decisions = self.aggregator.predict(votes, prepared.context)
        else:
            decisions = undecided(votes.mention_count)
        results = list(prepared.topics)
        topics = [results[position] for position in prepared.order]
        for position, result in zip(
            prepared.order, results_of(topics, votes, decisions), strict=True
        ):
            results[position] = result
        return results
