"""MUC, B³, CEAF and LEA, each from the sparse table of overlaps between two clusterings."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..data.fields import Cluster, Mention

# How many mentions each key cluster shares with each response cluster, where they share any.
Shared = dict[tuple[int, int], int]


class Overlap(NamedTuple):
    key_sizes: list[int]
    response_sizes: list[int]
    shared: Shared
    # The same, unless a span is in two clusters of one side, as CoNLL-U allows. The CorefUD scorer
    # then finds it only in the last: of the response's for recall, of the key's for precision.
    found_in_response: Shared
    found_in_key: Shared

    def swapped(self) -> "Overlap":
        tables = (self.shared, self.found_in_key, self.found_in_response)
        turned = ({(r, k): count for (k, r), count in table.items()} for table in tables)
        return Overlap(self.response_sizes, self.key_sizes, *turned)


class Counts(NamedTuple):
    """Numerators and denominators, which add up over topics."""

    recalled: float
    key_total: float
    correct: float
    response_total: float


def overlap(key: Sequence[Cluster], response: Sequence[Cluster]) -> Overlap:
    keys, responses = _owners(key), _owners(response)
    both = [(keys[mention], responses[mention]) for mention in keys if mention in responses]
    return Overlap(
        list(map(len, key)),
        list(map(len, response)),
        Counter((k, r) for ks, rs in both for k in ks for r in rs),
        Counter((k, rs[-1]) for ks, rs in both for k in ks),
        Counter((ks[-1], r) for ks, rs in both for r in rs),
    )


def _owners(clusters: Sequence[Cluster]) -> dict[Mention, list[int]]:
    owners: dict[Mention, list[int]] = {}
    for index, cluster in enumerate(clusters):
        for mention in cluster:
            owners.setdefault(mention, []).append(index)
    return owners


def muc(table: Overlap) -> Counts:
    """Vilain et al. 1995."""

    def recall(side: Overlap) -> tuple[float, float]:
        found = sum(count - 1 for count in side.found_in_response.values())
        return found, sum(side.key_sizes) - len(side.key_sizes)

    return Counts(*recall(table), *recall(table.swapped()))


def bcub(table: Overlap) -> Counts:
    """Bagga and Baldwin 1998, for predicted mentions as in Pradhan et al. 2014."""

    def recall(side: Overlap) -> tuple[float, float]:
        found = sum(
            count**2 / side.key_sizes[key] for (key, _), count in side.found_in_response.items()
        )
        return found, sum(side.key_sizes)

    return Counts(*recall(table), *recall(table.swapped()))


def lea(table: Overlap) -> Counts:
    """Moosavi and Strube 2016. A singleton has one link, to itself."""

    def recall(side: Overlap) -> tuple[float, float]:
        found = 0.0
        for (key, response), count in side.found_in_response.items():
            size = side.key_sizes[key]
            if size > 1:
                found += count * (count - 1) / (size - 1)
            elif side.response_sizes[response] == 1:
                found += 1
        return found, sum(side.key_sizes)

    return Counts(*recall(table), *recall(table.swapped()))


def ceafm(table: Overlap) -> Counts:
    """Luo 2005, with the mention-based similarity φ3."""
    best = _best_alignment(table.shared)
    return Counts(best, sum(table.key_sizes), best, sum(table.response_sizes))


def ceafe(table: Overlap) -> Counts:
    """Luo 2005, with the entity-based similarity φ4."""
    best = _best_alignment(
        {
            (key, response): 2 * count / (table.key_sizes[key] + table.response_sizes[response])
            for (key, response), count in table.shared.items()
        }
    )
    return Counts(best, len(table.key_sizes), best, len(table.response_sizes))


def _best_alignment(similarity: Shared | dict[tuple[int, int], float]) -> float:
    """The largest total similarity of a one-to-one pairing, found without a dense matrix."""
    keys = Counter(key for key, _ in similarity)
    responses = Counter(response for _, response in similarity)
    settled = 0.0
    rows: dict[int, int] = {}
    columns: dict[int, int] = {}
    edges = []
    for (key, response), value in similarity.items():
        if keys[key] == responses[response] == 1:
            settled += value
        else:
            row = rows.setdefault(key, len(rows))
            edges.append((row, columns.setdefault(response, len(columns)), value))
    if not edges:
        return settled

    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver matches every row and takes 0 for "no edge", so each row gets a column of its
    # own for staying unpaired, and all weights are raised by 1.
    edges += [(row, len(columns) + row, 0) for row in range(len(rows))]
    row_of, column_of, values = zip(*edges, strict=True)
    graph = coo_matrix(([value + 1.0 for value in values], (row_of, column_of))).tocsr()
    pairs = min_weight_full_bipartite_matching(graph, maximize=True)
    return settled + float(graph[pairs].sum()) - len(rows)


METRICS: dict[str, Callable[[Overlap], Counts]] = {
    "muc": muc,
    "bcub": bcub,
    "ceafe": ceafe,
    "ceafm": ceafm,
    "lea": lea,
}
