"""The JSON formats of other systems and of annotation tools."""

import csv
import html
import io
import json

import pytest
from helpers import clusters, topic

from spacy_crowdcoref import CrowdCorefError, read, write

WORDS = ["Ann", "said", "she", "fed", "her", "dog"]


def prodigy_task(annotator, *pairs, answer="accept", label="COREF"):
    def span(token):
        return {"token_start": token, "token_end": token}

    return {
        "text": " ".join(WORDS),
        "tokens": [{"text": word, "id": n, "ws": n < 5} for n, word in enumerate(WORDS)],
        "spans": [span(5)],
        "relations": [
            {"head_span": span(a), "child_span": span(b), "label": label} for a, b in pairs
        ],
        "answer": answer,
        "_input_hash": -17,
        "_annotator_id": annotator,
    }


def region(name, start, end, text):
    return {"id": name, "type": "labels", "value": {"start": start, "end": end, "text": text}}


def relation(one, other, *labels):
    return {"type": "relation", "from_id": one, "to_id": other, "labels": labels}


PRODIGY = [
    prodigy_task("ann", (0, 4)),
    prodigy_task("ann", (2, 0), (2, 4)),
    prodigy_task("bob", (0, 2)),
    prodigy_task("bob", (0, 5), label="OWNS") | {"_input_hash": 3},
    prodigy_task("eve", (0, 5), answer="reject"),
]
REGIONS = [region("a", 2, 6, "Ann "), region("b", 13, 16, "she"), region("c", 19, 22, "her")]
LABEL_STUDIO = [
    {
        "id": 4,
        "predictions": [{"result": []}],
        "data": {"text": "😀 Ann said:  she's hers."},
        "annotations": [
            {"completed_by": 1, "result": [*REGIONS, relation("b", "a"), relation("b", "c")]},
            # Offsets in UTF-16 units.
            {"completed_by": {"id": 2}, "result": [region("a", 3, 6, "Ann")]},
            {"completed_by": 3, "was_cancelled": True, "result": []},
        ],
    }
]


def mturk_batch():
    task = topic(3).to_dict()
    work = {"clusters": [[[0, 1], [2, 3]], [[1, 2]]]}
    corefi = {
        "tokens": [{"text": word, "document": 0} for word in task["tokens"]],
        "mentions": [{"start": n, "end": n, "clustId": "0-0"} for n in (0, 1)],
    }
    answers = [
        ("A1", "Approved", work),
        ("A2", "Submitted", [{"result": json.dumps(task | work)}]),
        ("A3", "Approved", [{"result": json.dumps(corefi)}]),
        ("A4", "Rejected", "cut"),
    ]
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["HITId", "WorkerId", "AssignmentStatus", "Input.json", "Answer.taskAnswers"])
    for worker, status, answer in answers:
        writer.writerow(["H1", worker, status, html.escape(json.dumps(task)), json.dumps(answer)])
    return stream.getvalue()


def parse(tmp_path, *records, **settings):
    (tmp_path / "export.json").write_text("\n".join(map(json.dumps, records)))
    return read(tmp_path / "export.json", **settings)


def test_prodigy_relations_become_clusters(tmp_path):
    with pytest.warns(UserWarning, match="1 answers .* again later, 1 rejected .* 'OWNS'"):
        made, other = parse(tmp_path, *PRODIGY)
    assert (made.id, made.tokens, made.spaces[-1]) == ("-17", tuple(WORDS), False)
    assert made.annotations == (clusters("ann", [0, 2, 4], [5]), clusters("bob", [0, 2], [5]))
    assert other.annotations == (clusters("bob", [5]),)


def test_prodigy_answers_without_an_annotator_are_named_after_their_files(tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(prodigy_task(None, (0, 2))))
    assert [annotation.annotator for annotation in read(tmp_path)[0].annotations] == ["ann", "bob"]


def test_prodigy_tasks_may_hold_corrected_spans_or_one_of_our_records(tmp_path):
    spans_only = {key: value for key, value in PRODIGY[0].items() if key != "relations"}
    assert parse(tmp_path, spans_only)[0].mentions == ((5, 6),)
    record = topic(2, clusters("anyone", [0, 1])).to_dict()
    tasks = [{"crowdcoref": record, "answer": "accept", "_session_id": name} for name in "ab"]
    assert parse(tmp_path, *tasks) == [topic(2, clusters("a", [0, 1]), clusters("b", [0, 1]))]


def test_relation_labels_that_leave_coreference_in_doubt_are_refused(tmp_path):
    tasks = [prodigy_task(name, (0, 2), label=name) for name in ("OWNS", "LIKES")]
    with pytest.raises(CrowdCorefError, match=r"labelled 'LIKES', 'OWNS'; name .* --relation"):
        parse(tmp_path, *tasks)


def test_label_studio_regions_are_tokenised_and_relations_become_clusters(tmp_path):
    with pytest.warns(UserWarning, match="1 predictions, 1 skipped annotations"):
        (made,) = parse(tmp_path, LABEL_STUDIO)
    assert made.tokens == ("😀", "Ann", "said", ":", "she", "'", "s", "her", "s", ".")
    assert made.annotations == (clusters("1", [1, 4, 7]), clusters("2", [1]))
    with pytest.raises(CrowdCorefError, match="task 4: region 'Ann ' is not at characters"):
        parse(tmp_path, LABEL_STUDIO[0] | {"data": {"text": "Another text, quite as long."}})


def test_mechanical_turk_answers_are_unwrapped_and_rejected_work_is_left_out(tmp_path):
    (tmp_path / "batch.csv").write_text(mturk_batch())
    with pytest.warns(UserWarning, match="left out 1 rejected assignments"):
        (made,) = read(tmp_path / "batch.csv")
    ours = [clusters(worker, [0, 2], [1]) for worker in ("A1", "A2")]
    assert (made.id, made.annotations) == ("t", (*ours, clusters("A3", [0, 1])))


@pytest.mark.parametrize(
    "record",
    [
        {
            "doc_key": "export",
            "sentences": [["The", "cat"], ["it"]],
            "clusters": [[[0, 1], [2, 2]]],
        },
        {"doc_key": "export", "tokens": ["The", "cat", "it"], "clusters": [[[0, 1], [2, 2]]]},
        {"text": "The cat it", "clusters": [[[0, 7], [8, 10]]]},
    ],
    ids=["sentences", "tokens", "characters"],
)
def test_jsonlines_spans_in_each_convention(tmp_path, record):
    (made,) = parse(tmp_path, record)
    assert (made.id, made.tokens) == ("export", ("The", "cat", "it"))
    assert made.clusters == (((0, 2), (2, 3)),)


def test_a_systems_prediction_counts_and_not_the_gold_beside_it(tmp_path):
    record = {"doc_key": "d", "sentences": [["a", "b"]], "speakers": [["x", "y"]]}
    with pytest.warns(UserWarning, match="gold beside 'predicted_clusters'"):
        topics = parse(
            tmp_path, record | {"clusters": [[[0, 0]]], "predicted_clusters": [[[1, 1]]]}
        )
    write(topics, tmp_path / "out.jsonlines")
    assert json.loads((tmp_path / "out.jsonlines").read_text()) == record | {"clusters": [[[1, 1]]]}


def test_spans_that_may_or_may_not_include_their_end_are_not_guessed(tmp_path):
    record = {"tokens": ["a", "b"], "clusters": [[[0, 1]]]}
    with pytest.raises(CrowdCorefError, match="add 'id', or use --from jsonlines"):
        parse(tmp_path, record)
    assert parse(tmp_path, record, format="jsonlines")[0].clusters == (((0, 2),),)


def test_a_corefi_task_keeps_its_settings_and_its_undecided_mentions(tmp_path):
    config = {
        "mode": "onboarding",
        "fixableSpans": True,
        "tokens": [
            {"i": n, "text": w, "document": n // 3, "pos": "X"} for n, w in enumerate(WORDS)
        ],
        "mentions": [{"start": 0, "end": 0, "clustId": "0-0"}, {"start": 4, "end": 5}],
        "selectedCluster": "0-0",
    }
    (made,) = parse(tmp_path, config)
    assert (made.mentions, made.clusters) == (((0, 1), (4, 6)), (((0, 1),),))
    assert [document.start for document in made.documents] == [0, 3]
    write([made], tmp_path / "out.json", format="corefi")
    assert json.loads((tmp_path / "out.json").read_text()) == config | {"id": "export"}
