"""A corpus's agreement figures: in all, for each annotator and pair, and for some of its topics."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.records import Topic
from ...data.reviews import answers_questions, reviewed_annotator, without_reviewed
from .alpha import class_alpha, set_alpha
from .codings import Coding, codings_of, within_documents
from .kappa import AGREED, MENTIONS, DecisionCounter, kappa
from .pairs import Pair, PairCounts
from .pairwise import chain_counts, mean_conll

_SETTINGS = {"with_singletons": "keep", "without_singletons": "drop"}


@dataclass(frozen=True)
class Agreement:
    """F1 for an annotator, a pair or some topics is within documents and without singletons."""

    # The public JSON. A figure that is not defined is None.
    figures: dict[str, Any]
    # Each annotator's CoNLL F1 with the others.
    by_annotator: dict[str, float | None]
    pairs: int
    cross_document_topics: int
    # Whether only a sample of the pairs was scored.
    is_sampled: bool
    # Among the annotations that count: those that cover part of a topic unasked, those that
    # answer questions, and the reviews.
    partial: int
    questions: int
    reviews: int
    _positions: Mapping[str, int]
    _chains: PairCounts
    _decisions: PairCounts

    def by_pair(self) -> list[dict[str, Any]]:
        """Those with most mentions in common first."""
        chains = self._chains.totals()
        rows = [
            {
                "annotators": list(pair),
                "mentions": int(counts[MENTIONS]),
                "agreed": float(counts[AGREED] / counts[MENTIONS]) if counts[MENTIONS] else None,
                **_both([counts], [chains[pair]] if pair in chains else []),
            }
            for pair, counts in self._decisions.totals().items()
        ]
        return sorted(rows, key=lambda row: -row["mentions"])

    def of_topics(self, ids: Iterable[str]) -> dict[str, float | None]:
        own = [self._positions[name] for name in ids]
        return _both(self._decisions.totals(own).values(), self._chains.totals(own).values())


def _both(decisions: Iterable[np.ndarray], chains: Iterable[np.ndarray]) -> dict[str, Any]:
    return {"decision_kappa": kappa(decisions), "pairwise_conll": mean_conll(chains, "drop")}


def agreement(topics: Sequence[Topic], trusted: Collection[str] = ()) -> Agreement:
    """A review stands in the place of what it reviewed. The trusted are no part of the crowd."""
    ordered = sorted(topics, key=lambda topic: topic.id)
    everyone, within, across = [], [], []
    for topic in ordered:
        standing = without_reviewed(topic).annotations
        codings = codings_of(topic, [a for a in standing if a.annotator not in trusted])
        everyone.append(codings)
        # Answers to questions are decisions on single mentions, and make no chains to compare.
        chained = [coding for coding in codings if not answers_questions(coding.annotation)]
        within.append(within_documents(topic, chained))
        if any(document.start for document in topic.documents):
            across.append(chained)
    chains, decisions = _chain_counts(within), PairCounts(everyone, DecisionCounter)
    by_pair, decided = chains.totals(), decisions.totals()
    counted = [coding.annotation for codings in everyone for coding in codings]
    return Agreement(
        figures={
            "within_documents": _figures(within, by_pair),
            "across_documents": _figures(across, _chain_counts(across).totals()),
            "class_alpha": class_alpha(everyone),
            "decision_kappa": kappa(decided.values()),
        },
        by_annotator=_by_annotator(by_pair),
        pairs=len(decided),
        cross_document_topics=len(across),
        is_sampled=decisions.is_sampled,
        partial=sum(not coding.is_whole for codings in within for coding in codings),
        questions=sum(map(answers_questions, counted)),
        reviews=sum(reviewed_annotator(annotation) is not None for annotation in counted),
        _positions={topic.id: position for position, topic in enumerate(ordered)},
        _chains=chains,
        _decisions=decisions,
    )


def _chain_counts(topics: Sequence[Sequence[Coding]]) -> PairCounts:
    return PairCounts(topics, lambda _: chain_counts)


def _figures(
    topics: Sequence[Sequence[Coding]], pairs: Mapping[Pair, np.ndarray]
) -> dict[str, Any]:
    alphas = set_alpha(topics)
    return {
        name: {"conll": mean_conll(pairs.values(), singletons), "alpha": alphas[singletons]}
        for name, singletons in _SETTINGS.items()
    }


def _by_annotator(pairs: Mapping[Pair, np.ndarray]) -> dict[str, float | None]:
    own = defaultdict(list)
    for pair, counts in pairs.items():
        for name in pair:
            own[name].append(counts)
    return {name: mean_conll(counts, "drop") for name, counts in own.items()}
