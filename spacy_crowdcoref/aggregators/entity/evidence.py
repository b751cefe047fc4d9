"""The votes as evidence about entities. Nothing here changes while the model is fitted."""

from dataclasses import dataclass

import numpy as np

from ..answers import DN, DO, NR, PR
from ..ragged import find, sums
from ..votes import NO_TARGET, Bools, Floats, Ints, Votes
from .hints import find_hints

# What a mention can be, or be said to be: a class, with split-antecedent plurals set apart.
NEW, OLD, SPLIT = DN, DO, 4
KINDS = 5

# A cluster speaks through this many of its latest members.
_CLUSTER_DEPTH = 20


@dataclass(frozen=True)
class Evidence:
    """Rows are votes and hints, sorted by mention."""

    mention: Ints
    annotator: Ints
    label: Ints
    target: Ints
    kind: Ints
    weight: Floats  # 1 for a vote, and less for a hint
    is_vote: Bools
    trusted: Bools
    # From a tool in which NR, PR and split antecedents could not be said.
    clusters_only: Bools
    # From a clustering that leaves out some of the topic's mentions.
    partial: Bools
    # The earlier mentions that each OLD row speaks for, with shares that sum to 1 in each row.
    member_row: Ints
    member: Ints
    member_share: Floats


def kind_of(label: Ints, target: Ints) -> Ints:
    return np.where((label == DO) & (target < NO_TARGET), SPLIT, label)


def gather(votes: Votes) -> Evidence:
    kind = kind_of(votes.label, votes.target)
    hints = find_hints(votes, np.flatnonzero((kind == OLD) & ~votes.from_cluster))
    mention = np.concatenate([votes.mention, hints.mention])
    order = np.argsort(mention, kind="stable")
    # The vote that each row is, or comes from.
    vote = np.concatenate([np.arange(len(kind)), hints.vote])[order]
    target = np.concatenate([votes.target, hints.target])[order]
    is_vote = order < len(kind)
    clusters_only, partial = _blind_spots(votes, kind)
    member_row, member = _members(votes, kind, vote, target)
    return Evidence(
        mention=mention[order],
        annotator=votes.annotator[vote],
        label=votes.label[vote],
        target=target,
        kind=kind[vote],
        weight=np.concatenate([np.ones(len(kind)), hints.weight])[order],
        is_vote=is_vote,
        trusted=votes.trusted[votes.annotator[vote]] & is_vote,
        clusters_only=clusters_only[vote],
        partial=partial[vote],
        member_row=member_row,
        member=member,
        member_share=1 / np.bincount(member_row)[member_row],
    )


def _members(votes: Votes, kind: Ints, vote: Ints, target: Ints) -> tuple[Ints, Ints]:
    """A link speaks for its target, and a cluster for its earlier members too."""
    width = len(votes.annotators)
    keys = votes.mention * width + votes.annotator
    # The same annotator's vote on the antecedent, where that goes further back in a cluster.
    previous, found = find(keys, votes.target * width + votes.annotator)
    goes_on = found & votes.from_cluster & (kind[previous] == OLD) & ~votes.trusted[votes.annotator]
    rows = np.flatnonzero(kind[vote] == OLD)
    current = vote[rows]
    all_rows, members = [rows], [target[rows]]
    for _ in range(_CLUSTER_DEPTH - 1):
        rows, current = rows[goes_on[current]], previous[current[goes_on[current]]]
        all_rows.append(rows)
        members.append(votes.target[current])
    return np.concatenate(all_rows), np.concatenate(members)


def _blind_spots(votes: Votes, kind: Ints) -> tuple[Bools, Bools]:
    """Per vote: whether it is `clusters_only`, and whether it is `partial`."""
    topic = votes.topic_of_mention()[votes.mention]
    sheets, sheet = np.unique(topic * len(votes.annotators) + votes.annotator, return_inverse=True)
    clustered = sums(sheet, votes.from_cluster, len(sheets)) > 0
    could_say_more = clustered[sheet] & np.isin(kind, (NR, PR, SPLIT))
    plain_tool = sums(topic, could_say_more, len(votes.texts)) == 0
    is_partial = np.bincount(sheet)[sheet] < np.diff(votes.topic_starts)[topic]
    return votes.from_cluster & plain_tool[topic], votes.from_cluster & is_partial
