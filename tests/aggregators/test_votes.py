import numpy as np
from helpers import crowds
from hypothesis import given
from hypothesis import strategies as st

from spacy_crowdcoref.aggregators.answers import answers_of
from spacy_crowdcoref.aggregators.ragged import group_by, ranks
from spacy_crowdcoref.aggregators.votes import collect
from spacy_crowdcoref.data.alignment import align


@given(st.lists(st.integers(0, 9)))
def test_keys_are_grouped_as_numpy_groups_them(keys):
    keys = np.array(keys, dtype=np.int64)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    assert list(map(list, group_by(keys))) == [list(first), list(group)]
    rank, count = ranks(keys)
    assert (list(rank), count) == (list(group), len(first))


@given(crowds())
def test_the_votes_are_each_annotations_answers(topics):
    votes, expected = collect(topics), []
    for topic, start in zip(topics, votes.topic_starts, strict=False):
        index = {span: start + place for span, place in align(topic).index.items()}
        for annotation in topic.annotations:
            answers = answers_of(annotation, index)
            expected += [(m, annotation.annotator, *answer) for m, answer in answers.items()]
    names = [votes.annotators[annotator] for annotator in votes.annotator]
    antecedents = map(votes.antecedents, votes.target)
    found = zip(votes.mention, names, votes.label, antecedents, votes.from_cluster, strict=True)
    assert sorted(found) == sorted(expected)
    assert sorted(votes.mention) == list(votes.mention)
    assert set(names) == set(votes.annotators)
