"""Recalibrating any method's confidence to some gold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..data.confidence import ALTERNATIVES, wrong_mentions
from ..data.records import Link, Topic, unchecked_link, unchecked_replace
from ..data.views import has_chains
from ..errors import CrowdCorefError, show
from .votes import Floats

# With fewer, a corpus that is 90% right would show only a handful of errors.
_LEAST_MENTIONS = 50
# The precision of a Gaussian prior around no change, which keeps a fit on little gold moderate.
_PRECISION = 2.0


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a straight line from the old confidence's log-odds to the new one's."""

    slope: float
    intercept: float
    # On the mentions that it was fitted on: their number, mean confidence and share that is right.
    mentions: int
    claimed: float
    right: float

    def apply(self, result: Topic) -> Topic:
        """Confidences of 0 and 1, which mark no evidence and a trusted decision, are kept."""
        from scipy.special import expit, logit

        if result.links is None:
            return result
        old = np.array([link.confidence or 0.0 for link in result.links])
        new = expit(self.slope * logit(old) + self.intercept).tolist()
        return unchecked_replace(result, links=tuple(map(_with_confidence, result.links, new)))

    def __str__(self) -> str:
        return (
            f"Recalibrated on {self.mentions:,} gold mentions, of which {self.right:.1%} were "
            f"right at a mean confidence of {self.claimed:.1%}."
        )


def fit_calibration(results: Iterable[Topic], gold: Iterable[Topic]) -> Calibration:
    keys = {topic.id: topic for topic in gold if has_chains(topic)}
    cases = []
    for result in results:
        if (key := keys.get(result.id)) is None:
            continue
        if key.tokens != result.tokens:
            raise CrowdCorefError(
                f"topic {show(key.id)}: the gold has other tokens than the result"
            )
        wrong = wrong_mentions(key, result)
        cases += [
            (link.confidence, not wrong[link.mention])
            for link in result.links or ()
            if link.mention in wrong and link.confidence
        ]
    old, right = np.array(cases).reshape(-1, 2).T
    if len(old) < _LEAST_MENTIONS:
        raise CrowdCorefError(
            f"the gold shares only {len(old)} mentions with the result, and recalibrating needs "
            f"{_LEAST_MENTIONS}; give more gold, with the same topic ids and spans"
        )
    # SciPy is slow to import, and every spaCy process imports this module.
    from scipy.optimize import minimize
    from scipy.special import log_expit, logit

    movable = old < 1
    odds, sign = logit(old[movable]), 2 * right[movable] - 1

    def loss(line: Floats) -> float:
        change = np.square(line - [1, 0]).sum()
        return float(_PRECISION * change / 2 - log_expit(sign * (line[0] * odds + line[1])).sum())

    # A slope above 0 keeps the ranking.
    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[(0.05, None), (None, None)]).x.tolist()
    return Calibration(slope, intercept, len(old), float(old.mean()), float(right.mean()))


def _with_confidence(link: Link, confidence: float) -> Link:
    if link.confidence is None or link.confidence in (0, 1):
        return link
    extra = link.extra
    if extra and ALTERNATIVES in extra:
        scale = (1 - confidence) / (1 - link.confidence)
        rivals = [
            r | {"probability": round(r["probability"] * scale, 4)} for r in extra[ALTERNATIVES]
        ]
        extra = {**extra, ALTERNATIVES: rivals}
    return unchecked_link(link.mention, link.label, link.antecedents, round(confidence, 4), extra)
