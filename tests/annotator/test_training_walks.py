"""Whatever a trainee presses, doing what the screen says leads to the end."""

import pytest
from annotating import call
from browser import PHONE, watched_page

from spacy_crowdcoref.annotator.configs import practice_config, tutorial_config


@pytest.mark.parametrize("device", [{}, PHONE], ids=["keyboard and mouse", "touch"])
@pytest.mark.parametrize(("lesson", "seeds"), [(tutorial_config, 17), (practice_config, 6)])
def test_training_can_always_be_finished_and_resumed(browser, device, lesson, seeds):
    config = lesson()
    with watched_page(browser, **device) as page:
        runs = call(page, "tests/annotator/trainee.js", "train", config, seeds)
    assert {seed: run["faults"] for seed, run in enumerate(runs) if run["faults"]} == {}
    assert len({run["stopped"] for run in runs}) >= seeds // 3
    for run in runs:
        assert run["clusters"] == sorted(config["task"]["clusters"])
