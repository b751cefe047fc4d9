"""What each annotator judged, and the chains that they made of it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...data.fields import Cluster, Mention
from ...data.records import Annotation, Topic, labelled
from ...data.reviews import answers_questions
from ...data.views import clusters_of, links_of, links_to_clusters

# A few skipped mentions leave an annotator's chains much as they would have been.
_LEAST_COVERAGE = 0.9


@dataclass(frozen=True)
class Coding:
    annotation: Annotation
    # Labelled, rejected, or passed over by someone who was free to mark it.
    judged: frozenset[Mention]
    chains: Sequence[Cluster]
    # Whether it judges nearly all of its topic.
    is_whole: bool
    # Where chains are cut, so that only links within a document count.
    cuts: Sequence[int] = ()

    @property
    def annotator(self) -> str:
        return self.annotation.annotator


def codings_of(topic: Topic, annotations: Iterable[Annotation]) -> list[Coding]:
    """Some of a topic's annotations, by annotator. Spans are compared exactly."""
    ordered = sorted(annotations, key=lambda annotation: annotation.annotator)
    spans = [frozenset(labelled(annotation)) for annotation in ordered]
    offered = frozenset(topic.mentions or ())
    added = frozenset().union(*spans) - offered
    codings = []
    for annotation, own in zip(ordered, spans, strict=True):
        # Links and questions come one mention at a time, so silence on an added span says nothing.
        read_all = annotation.clusters is not None and not answers_questions(annotation)
        judged = own.union(annotation.rejected, added if read_all else ())
        is_whole = len(judged) >= _LEAST_COVERAGE * (len(offered) + len(added))
        codings.append(Coding(annotation, judged, chains_of(annotation), is_whole))
    return codings


def chains_of(annotation: Annotation) -> Sequence[Cluster]:
    if annotation.clusters and annotation.links:
        return links_to_clusters(links_of(annotation))
    return clusters_of(annotation)


def within_documents(topic: Topic, codings: Sequence[Coding]) -> Sequence[Coding]:
    cuts = [document.start for document in topic.documents if document.start]
    if not cuts:
        return codings
    return [replace(coding, chains=cut(coding.chains, cuts), cuts=cuts) for coding in codings]


def cut(chains: Sequence[Cluster], cuts: Sequence[int]) -> Sequence[Cluster]:
    if not cuts:
        return chains
    parts: dict[tuple[int, int], list[Mention]] = {}
    for number, chain in enumerate(chains):
        for mention in chain:
            parts.setdefault((number, bisect_right(cuts, mention[0])), []).append(mention)
    return list(map(tuple, parts.values()))
