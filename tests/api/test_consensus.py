import copy
import pickle
from dataclasses import replace

import pytest
import spacy
from helpers import CROWD, GOLD
from spacy.tokens import DocBin

from spacy_crowdcoref import (
    CrowdCorefError,
    aggregate,
    doc_to_topic,
    explain,
    read,
    resolve,
    score,
    topic_to_doc,
    write,
)
from spacy_crowdcoref.data.confidence import ALTERNATIVES


def disputed(results):
    return [(t.id, link) for t in results for link in t.links if ALTERNATIVES in (link.extra or {})]


def test_the_reasons_give_the_decision(crowd):
    results = aggregate(crowd)
    assert disputed(results)
    for topic, link in disputed(results):
        reasons = explain(results, topic, link.mention)
        decision, *rivals = reasons["candidates"]
        assert (decision["label"], reasons["confidence"]) == (link.label, link.confidence)
        assert all(decision["total"] >= r["total"] - 1e-9 for r in rivals if not r["ruled_out"])


def test_reasons_need_the_list_that_aggregate_returned(crowd):
    results = aggregate(crowd)
    for other in (pickle.loads(pickle.dumps(results)), copy.deepcopy(results)):
        assert (other, other.reliability) == (results, results.reliability)
        with pytest.raises(CrowdCorefError, match="pass the very list"):
            explain(other, "ferry", results[0].mentions[0])
    with pytest.raises(CrowdCorefError, match="is not among the result's mentions"):
        explain(results, "ferry", (0, 99))


def test_alternatives_are_on_the_span_and_survive_a_docbin(crowd):
    results = aggregate(crowd)
    data = DocBin(docs=map(topic_to_doc, results), store_user_data=True).to_bytes()
    docs = DocBin().from_bytes(data).get_docs(spacy.blank("xx").vocab)
    assert list(map(doc_to_topic, docs)) == results
    name, link = disputed(results)[0]
    doc = topic_to_doc(next(result for result in results if result.id == name))
    assert doc[slice(*link.mention)]._.crowd_alternatives == link.extra[ALTERNATIVES]


def test_gold_moves_the_confidences_and_no_chain(run, crowd, gold, tmp_path):
    plain, recalibrated = aggregate(crowd), aggregate(crowd, gold=gold)
    assert [t.clusters for t in recalibrated] == [t.clusters for t in plain]
    assert recalibrated != plain
    link = recalibrated[0].links[3]
    assert explain(recalibrated, "ferry", link.mention)["confidence"] == link.confidence
    status, _, messages = run("aggregate", CROWD, "--gold", GOLD, "-o", tmp_path / "out.jsonl")
    assert (status, read(tmp_path / "out.jsonl")) == (0, recalibrated)
    assert "Recalibrated on" in messages


def test_the_command_ends_with_the_expected_errors(run, crowd, tmp_path):
    links = [link for result in aggregate(crowd) for link in result.links]
    wrong = sum(1 - link.confidence for link in links)
    last = run("aggregate", CROWD, "-o", tmp_path / "out.jsonl")[2].splitlines()[-1]
    assert last.startswith(f"Of {len(links)} mentions, about {wrong:.0f} expected to be wrong")


@pytest.mark.filterwarnings("ignore:.*pseudonym")
@pytest.mark.parametrize("command", ["aggregate", "convert"])
def test_pseudonyms_leave_no_name_in_an_output(command, run, crowd, tmp_path):
    name = crowd[0].annotations[0].annotator
    write([replace(crowd[0], meta={"by": name}), *crowd[1:]], tmp_path / "in.jsonl")
    output = tmp_path / "out.jsonl"
    assert run(command, tmp_path / "in.jsonl", "--pseudonyms", "-o", output)[0] == 0
    assert name not in output.read_text()
    assert name not in run("reliability", CROWD, "--pseudonyms")[1]


def test_convert_leaves_out_an_annotator(run, crowd, tmp_path):
    name, output = crowd[0].annotations[0].annotator, tmp_path / "out.jsonl"
    assert run("convert", CROWD, "--exclude", name, "-o", output)[0] == 0
    assert read(output)[0].annotations == crowd[0].annotations[1:]
    assert run("convert", CROWD, "--exclude", "nobody", "-o", output)[0] == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed": 1}, "nothing is random in the method entity"),
        ({"options": {"iterations": 0, "word_prior": False}}, "word_prior had no effect"),
    ],
)
def test_a_setting_without_effect_is_pointed_out(settings, message, crowd):
    with pytest.warns(UserWarning, match=message):
        aggregate(crowd, **settings)


def test_a_resolver_is_a_shortcut_for_resolving_first(run, crowd, tmp_path):
    expected = aggregate(resolve(crowd, resolver=GOLD))
    assert aggregate(crowd, resolver=GOLD) == expected != aggregate(crowd)
    model, output = tmp_path / "model", tmp_path / "out.jsonl"
    status, _, messages = run("train", CROWD, "--resolver", GOLD, "-o", model)
    assert (status, "The resolver's reading predicts" in messages) == (0, True)
    assert run("aggregate", CROWD, "--model", model, "--resolver", GOLD, "-o", output)[0] == 0
    assert read(output) == expected
    with pytest.warns(UserWarning, match="trained with a resolver's readings"):
        aggregate(crowd, model=model)


def test_a_method_that_cannot_use_a_reading_says_so(crowd):
    with pytest.raises(CrowdCorefError, match="takes no resolver"):
        aggregate(crowd, method="mpa", resolver=GOLD)
    with pytest.warns(UserWarning, match="does not use the resolver's readings"):
        aggregate(resolve(crowd, resolver=GOLD), method="mpa")


def test_without_people_the_chains_are_the_resolvers(crowd, gold):
    tasks = [replace(topic, annotations=()) for topic in crowd]
    with pytest.warns(UserWarning, match="its chains are the resolver's"):
        results = aggregate(tasks, resolver=GOLD)
    assert score(gold, results, singletons="drop")["conll"] == 1
