import json
from collections import Counter

from annotating import serve_modules
from helpers import ROOT

from spacy_crowdcoref import Topic

PLAY = """async () => {
  const { play } = await import("/random_actions.js");
  return JSON.stringify(Array.from({ length: 400 }, (_, seed) => play(seed, 120)));
}"""


def test_random_actions_keep_the_state_valid_and_undo_restores_each(page):
    serve_modules(
        page,
        **{"random_actions.js": (ROOT / "tests" / "annotator" / "random_actions.js").read_text()},
    )
    games = json.loads(page.evaluate(PLAY))
    assert {seed: game["faults"][0] for seed, game in enumerate(games) if game["faults"]} == {}
    edits = Counter(edit for game in games for edit in game["edits"])
    assert min(edits[kind] for kind in ("decide", "fix", "insert", "merge")) >= 20, edits
    for game in games:
        Topic.from_dict(game["result"])
