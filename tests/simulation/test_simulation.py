import pytest
from helpers import conll

from spacy_crowdcoref import CrowdCorefError, Topic, read, write
from spacy_crowdcoref.data.records import labelled
from spacy_crowdcoref.data.views import clusters_of, mentions_of
from spacy_crowdcoref.simulation.crowd import simulate


def test_the_crowd_has_the_size_asked_for_says_it_is_simulated_and_holds_no_gold(gold):
    crowd = simulate(gold, annotators=7, per_topic=2, style="mixed")
    annotations = [annotation for topic in crowd for annotation in topic.annotations]
    assert {len(topic.annotations) for topic in crowd} == {2}
    assert len({annotation.annotator for annotation in annotations}) == 7
    assert all(annotation.annotator.startswith("simulated-") for annotation in annotations)
    assert {annotation.links is None for annotation in annotations} == {True, False}
    assert all(topic.clusters is topic.links is None for topic in crowd)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_lines_of_a_gold_file_are_left_behind(gold, tmp_path):
    write(gold, tmp_path / "gold.conll")
    assert all(topic.extra is None for topic in simulate(read(tmp_path / "gold.conll")))


def test_the_seed_decides_the_crowd(gold):
    assert simulate(gold, seed=1) == simulate(gold, seed=1) != simulate(gold, seed=2)


@pytest.mark.parametrize("style", ["clusters", "links"])
def test_each_kind_errs_in_its_own_way(gold, style):
    def work(kind):
        crowd = simulate(gold, annotators=1, kinds=[kind], style=style)
        return [Topic(t.id, t.tokens, clusters=clusters_of(t.annotations[0])) for t in crowd]

    def entities(topics):
        return sum(len(topic.clusters) for topic in topics)

    assert entities(work("over-linking")) < entities(gold) < entities(work("lazy"))
    assert conll(gold, work("random")) < 0.5 < 0.8 < conll(gold, work("skilled"))


@pytest.mark.parametrize("style", ["clusters", "links"])
def test_span_noise_adds_and_drops_spans(gold, style):
    for seed in range(10):
        topic = simulate(gold, span_noise=0.3, style=style, seed=seed)[0]
        own = set(labelled(topic.annotations[0]))
        assert own - set(mentions_of(gold[0]))
        assert set(mentions_of(gold[0])) - own
        assert (topic.mentions is None) == (style == "clusters")


def test_bad_settings_are_refused(crowd, gold):
    with pytest.raises(CrowdCorefError, match="topic 'ferry' has no gold"):
        simulate(crowd)
    with pytest.raises(CrowdCorefError, match="4 workers per topic cannot be drawn from 3"):
        simulate(gold, annotators=3, per_topic=4)
    with pytest.raises(CrowdCorefError, match="unknown kind of worker 'keen'"):
        simulate(gold, kinds=["keen"])
