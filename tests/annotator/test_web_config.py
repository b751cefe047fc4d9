"""How `<crowd-coref>` gets its configuration, and what it says of a bad one."""

import json

import pytest
from annotating import current, notice, phrases, press, read_member, serve_modules, start, task

from spacy_crowdcoref.annotator.scripts import element_script

RECORD = task("Ann said she left", 0, 2)
GOLD = RECORD | {"clusters": [[[0, 1], [2, 3]]]}
TWO = RECORD | {"annotations": [{"annotator": name, "clusters": []} for name in "ab"]}


def corefi(text, mentions, **fields):
    tokens = [{"i": n, "document": 0, "text": word} for n, word in enumerate(text.split())]
    return {"tokens": tokens, "mentions": mentions, **fields}


BAD = [
    ([], "the configuration must be an object, not []"),
    ({}, "task is missing; it must be an object"),
    ({"task": RECORD, "fixablespans": True}, 'unknown key "fixablespans"'),
    ({"task": RECORD, "mode": "edit"}, "mode must be one of annotate, review, onboard, questions"),
    ({"task": RECORD, "nested": "yes"}, "nested must be true or false"),
    ({"task": RECORD, "labels": ["DN"]}, "labels[0] must be one of NR, PR"),
    ({"task": RECORD, "documentOrder": ["z"]}, "documentOrder[0] must be"),
    ({"task": RECORD, "review": {}}, 'review needs "mode": "review"'),
    (RECORD | {"tokens": ["a", None]}, "task.tokens[1] must be a string, not null"),
    (RECORD | {"mentions": [[0, 1], [3, 9]]}, "task.mentions[1] must be [start, end] within the 4"),
    (RECORD | {"spaces": [True]}, "task.spaces needs true or false for each of the 4 tokens"),
    (RECORD | {"sentence_starts": [2, 1]}, "task.sentence_starts[1] must be"),
    (RECORD | {"documents": [{"id": "a"}]}, "task.documents[0].start is missing"),
    (RECORD | {"format_version": 2}, "task.format_version must be 1"),
    ({"task": RECORD, "mode": "review"}, "there is nothing to review"),
    ({"task": TWO, "mode": "review"}, "review.annotator is missing; it must be one of a, b"),
    ({"task": GOLD, "mode": "review", "review": {"threshold": 80}}, "a number from 0 to 1, not 80"),
    ({"task": GOLD, "mode": "review", "review": {"stops": [[1, 2]]}}, "[1,2], which is no mention"),
    ({"task": RECORD | {"clusters": [[[0, 1]], [[0, 1]]]}, "mode": "review"}, "[0,1] twice"),
    ({"task": RECORD, "mode": "onboard"}, "onboarding needs a tour, or a task with gold"),
    (
        {"task": GOLD | {"feedback": [{"mention": [1, 2]}]}, "mode": "onboard"},
        "feedback[0].mention",
    ),
    ({"task": GOLD, "mode": "onboard", "tour": [{"title": "a"}]}, "tour[0].text is missing"),
    (corefi("a b", [{"start": 1, "end": 2}]), "mentions[0].end must be a whole number from 1 to 1"),
    ({"task": RECORD, "words": {"button.ok": "x"}}, 'words has no entry "button.ok"'),
    ({"task": RECORD, "suggestions": True}, "suggestions need task.crowdcoref_reading"),
    ({"task": GOLD, "mode": "onboard", "suggestions": True}, 'suggestions need "mode"'),
    ({"task": GOLD, "mode": "questions"}, "task.crowdcoref_questions is missing"),
    (RECORD | {"crowdcoref_speakers": [{"start": 9}]}, "task.crowdcoref_speakers[0].start must"),
    (corefi("a b", [], mode="review"), "mode must be one of annotation, reviewer, onboarding"),
]


def test_a_bad_configuration_shows_what_is_wrong(page):
    for config, message in BAD:
        start(page, config)
        assert message in page.get_by_role("alert").inner_text()
        assert read_member(page, "result") is None


def test_a_config_may_be_a_child_script_or_be_set_before_the_element_is_defined(page):
    child = '<crowd-coref><script type="application/json">{}</script></crowd-coref>'
    html = (
        '<!doctype html><link rel="icon" href="data:,"><body><crowd-coref></crowd-coref>'
        f"<script>document.querySelector('crowd-coref').config = {json.dumps(RECORD)}</script>"
        f'<script src="/bundle.js"></script>{child.format(json.dumps(RECORD))}{child.format("{")}'
    )
    serve_modules(page, **{"index.html": html, "bundle.js": element_script()})
    assert "no valid JSON" in page.get_by_role("alert").inner_text()
    press(page, "Space")
    assert page.locator("crowd-coref").evaluate_all("all => all.map(e => e.done)") == [
        True,
        False,
        False,
    ]


def test_corefis_feedback_comes_in_its_order_of_precedence(page):
    spans = [{"start": n, "end": n} for n in (0, 1, 1, 3)]
    gold = [
        {"start": 1, "end": 1, "clustId": "1-1", "validMessage": "Fine."},
        {"start": 2, "end": 2, "clustId": "2-2", "insertionErrorMessage": "Add one."},
        {
            "start": 3,
            "end": 3,
            "clustId": "0-0",
            "clusterErrorMessages": {"1-1": "Not b."},
            "errorMessages": ["First."],
            "defaultErrorMessage": "Always.",
        },
    ]
    tour = [
        {
            "target": ".current",
            "header": {"title": "Hi"},
            "content": '<span class="x">A</span> <img>',
        }
    ]
    start(page, corefi("a b c d", spans, mode="onboarding", goldMentions=gold, tourSteps=tour))
    assert page.locator(".coach p").inner_text() == "A <img>"
    said = []
    for keys in (["c"], ["c"], ["Shift+ArrowLeft", "n", "c", "c"], ["ArrowLeft", "Space"], ["c"]):
        press(page, *keys)
        said.append(notice(page))
    assert said == ["Fine.", "Add one.", "First.", "Not b.", "Always."]


@pytest.mark.parametrize("word", ["100%20sure", "%22quoted%22", "50%", "&amp;", "__proto__"])
def test_odd_words_stay_as_they_are(page, word):
    start(page, corefi(f"a {word}", [{"start": n, "end": n} for n in (0, 1)]))
    assert current(page) == word
    press(page, "Space")
    assert phrases(page) == [["a", word]]
