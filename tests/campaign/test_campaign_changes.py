"""A study that changes as it goes: labels from elsewhere, and topics withdrawn or replaced."""

from dataclasses import replace

from campaigning import (
    ANN,
    IT_IS_BOB,
    MAP,
    RIGHT,
    SINGLETONS,
    annotators,
    gold_text,
    link,
    name_of,
    refused,
    text,
)

from spacy_crowdcoref import Annotation

LABELS = "--annotations"


def labelled(name, *annotations):
    return text(name, annotations=annotations)


def test_imported_labels_fill_places_once_and_are_not_paid_again(launch, campaign, export, file):
    site = launch({"assignment.annotators": 2})
    partial = Annotation("player", links=[link(ANN[1], ANN[0])])
    pilot = file(
        labelled("task0", Annotation("ann", clusters=RIGHT, extra={"email": "a@b"}), partial),
        labelled("new", Annotation("ann", clusters=RIGHT), Annotation("bob", clusters=RIGHT)),
    )
    messages = campaign("import", site.folder, pilot)[2]
    assert "New topics: 1\nAnnotations: 3\n" in messages
    assert "take no annotator's place: 1" in messages
    assert "here already: 4" in campaign("import", site.folder, pilot)[2]
    campaign("pay", site.folder, "-o", pay := site.folder / "pay.csv")
    assert len(pay.read_text("utf-8").splitlines()) == 1
    assert site.invite("ann").claim() is None
    assert site.invite("cleo").do_all() == ["task0"]
    crowd = export(site, LABELS)
    assert annotators(crowd) == {"task0": ["ann", "player", "cleo"], "new": ["ann", "bob"]}
    assert "email" not in str(crowd[0].to_dict())
    assert (site.row("bob")["imported"], site.row("bob")["tasks"]) == (1, 0)
    site.change("bob", left_out=True)
    assert site.invite("dora").do_all() == ["new"]


def test_a_pilots_reviews_keep_their_meaning(launch, campaign, export, file):
    site = launch()
    pilot = labelled(
        "task0",
        Annotation("rita", clusters=IT_IS_BOB, extra={"review_of": "carl"}),
        Annotation("carl", clusters=SINGLETONS),
        Annotation("sam (review)", links=[link(*MAP[::-1])], extra={"crowdcoref_trusted": True}),
    )
    campaign("import", site.folder, file(pilot))
    back = {a.annotator: a for a in export(site, LABELS)[0].annotations}
    assert back == {a.annotator: a for a in pilot.annotations}
    assert (site.progress()["annotations"], site.progress()["reviews"]) == (1, 2)


def test_an_import_that_does_not_fit_changes_nothing(launch, campaign, file):
    site = launch(gold=1)
    site.join("Maria")
    site.invite("ann").do_all()
    before, good = site.dump(), labelled("new", Annotation("bob", clusters=RIGHT))
    faults = {
        "--same-person": labelled("task0", Annotation("Maria", clusters=RIGHT)),
        "has had this topic": labelled("task0", Annotation("ann", clusters=SINGLETONS)),
        "has the role gold": labelled("gold0", Annotation("bob", clusters=RIGHT)),
        "topic 'task0'": replace(good, id="task0", tokens=[f"other{n}" for n in "abc" * 7]),
    }
    for cause, topic in faults.items():
        refused(campaign("import", site.folder, file(good, topic)), cause)
    refused(campaign("import", site.folder, file(text("bare"))), "has no annotations")
    assert site.dump() == before


def test_a_withdrawn_topic_is_in_no_task_or_export_until_it_is_put_back(launch, campaign, export):
    site = launch(task=2)
    site.invite("ann").do_all()
    bob = site.invite("bob")
    task = bob.claim()
    campaign("withdraw", site.folder, "task0")
    assert bob.save(task, ["a"]) == {"held": False}
    bob.submit(task)
    assert site.invite("cleo").do_all() == ["task1"]
    assert annotators(export(site, LABELS)) == {"task1": ["ann", "cleo"]}
    assert (site.progress()["topics"], site.row("bob")["tasks"]) == (1, 1)
    campaign("withdraw", site.folder, "task0", "--undo")
    assert annotators(export(site, LABELS))["task0"] == ["ann", "bob"]
    refused(campaign("withdraw", site.folder, "task1", "absent"), "has no topic 'absent'")


def test_a_withdrawn_exam_no_longer_judges(launch, campaign):
    site = launch(qualification=2)
    worker = site.invite("worker")
    worker.do(RIGHT)
    worker.do(SINGLETONS)
    assert "no longer failed: 'worker'" in campaign("withdraw", site.folder, "qualification1")[2]
    assert worker.do_all() == ["task0"]


def test_a_topic_can_be_replaced_until_somebody_has_answered_it(launch, campaign, export, file):
    site = launch()
    ann = site.invite("ann")
    old = ann.claim()
    mended = file(replace(gold_text("mended"), id="task0"))
    refused(campaign("add", site.folder, mended), "--replace")
    assert campaign("add", site.folder, mended, "--replace")[0] == 0
    ann.submit(old)
    assert name_of(ann.claim()) == "mended"
    ann.do()
    assert [(t.id, t.tokens[0]) for t in export(site)] == [("task0", "mended")]
    assert site.row("ann")["tasks"] == 2, "work in progress on the old text is still paid"
    refused(campaign("add", site.folder, file(text("task0")), "--replace"), "has answers")
