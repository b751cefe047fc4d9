"""The walk-through and guided annotation, in real Chromium."""

from annotating import (
    annotate_as,
    current,
    mark,
    notice,
    phrases,
    press,
    read_member,
    result,
    start,
    take_the_practice,
    take_the_tutorial,
    task,
    token,
)
from helpers import conll

from spacy_crowdcoref.annotator import lessons
from spacy_crowdcoref.annotator.configs import guided_config, practice_config, tutorial_config
from spacy_crowdcoref.data.views import links_of


def step(page):
    return page.locator(".coach h2").inner_text()


def test_the_tutorial_can_be_taken_by_keyboard_without_a_mistake(page):
    start(page, tutorial_config())
    take_the_tutorial(page)
    assert read_member(page, "done")
    assert page.locator(".coach").is_hidden()
    assert result(page).annotations[0].extra["mistakes"] == 0


def test_the_tutorial_waits_for_each_operation_and_allows_no_other(page):
    start(page, tutorial_config(storageKey="k"))
    press(page, "c")
    assert (step(page), notice(page)) == ("Welcome", "Press Enter to go on.")
    for _ in range(2):
        page.get_by_role("button", name="Next").click()
    press(page, "Enter", "Space", "x")
    assert (step(page), current(page)) == ("Start a cluster", "a bicycle")
    press(page, "Control+Space")
    page.get_by_role("option", name="bicycle").click()
    press(page, "Space")
    assert (step(page), notice(page)) == (
        "Assign the mention",
        "Who rode the bicycle? Select her cluster first.",
    )
    token(page, 0).click()
    press(page, "Space")
    assert step(page) == "Undo"
    # There would be nothing to undo after a reload.
    start(page, tutorial_config(storageKey="k"))
    assert (step(page), current(page)) == ("Welcome", "a bicycle")


def test_the_default_guided_task_ends_at_its_gold(page):
    start(page, practice_config())
    take_the_practice(page)
    assert read_member(page, "done")
    assert conll([lessons.practice()], [result(page)]) == 1


GUIDED = task("Ann met Bob Hill so she saw him", 0, 2, 4, 5) | {
    "clusters": [[[0, 1], [5, 6]], [[2, 4], [7, 8]]],
    "feedback": [
        {"mention": [2, 4], "ifSpan": "A whole name."},
        {
            "mention": [5, 6],
            "right": "Good.",
            "ifNew": "Not new.",
            "ifJoined": [{"mention": [2, 4], "message": "Bob is a man."}],
            "hints": ["One.", "Two."],
        },
        {"mention": [7, 8], "ifMissing": "One more."},
    ],
}


def test_a_mistake_gets_its_feedback_and_is_not_carried_out(page):
    start(page, {"mode": "onboard", "task": GUIDED})

    def answer(*keys):
        press(page, *keys)
        return notice(page)

    assert answer("c") == "A whole name."
    assert answer("Shift+ArrowUp", "f") == "A whole name. Mark “Bob Hill” and press F."
    mark(page, 2, 3)
    press(page, "f", "c")
    assert answer("c") == "Not quite. Look again at what it refers to."
    assert answer("c").endswith("It is no mention: press X.")
    assert answer("x", "c") == "Not new."
    assert answer("Space") == "Bob is a man."
    assert answer("x") == "Two."
    assert answer("x") == "Two. It belongs with “Ann”, in cluster 1."
    assert answer("ArrowLeft", "Space") == "One more. Mark “him” and press N."
    assert not read_member(page, "done")
    token(page, 7).click()
    press(page, "n", "ArrowRight", "Space")
    assert read_member(page, "done")
    assert phrases(page) == [["Ann", "she"], ["Bob Hill", "him"]]
    assert result(page).annotations[0].extra["mistakes"] == 8


def test_any_gold_record_makes_a_guided_task(page, gold):
    ferry = gold[0]
    (raining,) = [link.mention for link in links_of(ferry) if link.label == "NR"]
    start(page, guided_config(ferry))
    annotate_as(page, ferry.clusters, until=ferry.tokens[raining[0]])
    press(page, "c", "c")
    assert notice(page).endswith("It refers to nothing: press E.")
    press(page, "e")
    annotate_as(page, ferry.clusters)
    assert read_member(page, "done")
    assert conll([ferry], [result(page)]) == 1
