"""Short ways to write topics whose mentions are the single tokens 0, 1, 2, …"""

import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st

from spacy_crowdcoref import Annotation, Link, Topic, score

ROOT = Path(__file__).parent.parent
CROWD = ROOT / "assets" / "sample" / "crowd.jsonl"
GOLD = ROOT / "assets" / "sample" / "gold.jsonl"
SHARED = ROOT.parent / "shared" / "data"

QUICK = {"pretrain_epochs": 20, "epochs": 20}
# Arguments of `aggregate` for each method, none of which downloads anything.
METHODS = {
    "entity": {"method": "entity"},
    "autoencoder": {"method": "autoencoder", "encoder": "none", "options": QUICK},
    "mpa": {"method": "mpa"},
    "majority": {"method": "majority"},
}


def span(index):
    return (index, index + 1)


def links(annotator, answers):
    """`answers` maps a mention to a label, an antecedent, a list of them, or ("PR", antecedent)."""

    def link(mention, answer):
        if isinstance(answer, str):
            return Link(span(mention), answer)
        if isinstance(answer, tuple):
            return Link(span(mention), answer[0], [span(answer[1])])
        antecedents = answer if isinstance(answer, list) else [answer]
        return Link(span(mention), "DO", [span(a) for a in antecedents])

    return Annotation(annotator, links=[link(*item) for item in answers.items()])


def clusters(annotator, *groups):
    return Annotation(annotator, clusters=[[span(m) for m in group] for group in groups])


def topic(size, *annotations, id="t", **fields):
    tokens = [f"w{index}" for index in range(size)]
    mentions = [span(index) for index in range(size)]
    return Topic(id, tokens, mentions=mentions, annotations=annotations, **fields)


def chains(result):
    return [[start for start, _ in cluster] for cluster in result.clusters]


def decision(result, mention):
    (link,) = [link for link in result.links if link.mention == span(mention)]
    return link.label, [start for start, _ in link.antecedents]


def conll(gold, results):
    return score(gold, results, singletons="drop")["conll"]


def python(*arguments, cwd=None, executable=sys.executable):
    """Run Python in a new process, and return what it printed."""
    command = [str(executable), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


SPANS = st.builds(lambda start, size: (start, start + size), st.integers(0, 8), st.integers(1, 3))


@st.composite
def partitions(draw, spans=None):
    spans = sorted(draw(st.sets(SPANS, max_size=8))) if spans is None else spans
    groups = {}
    for mention in spans:
        groups.setdefault(draw(st.integers(0, 3)), []).append(mention)
    return list(groups.values())


@st.composite
def annotations(draw, annotator, offered):
    """Any valid work: partial, on spans of its own, with rejections, cycles and forward links."""
    own = {s for s in offered if draw(st.integers(0, 4))} | draw(st.sets(SPANS, max_size=2))
    rejected = [s for s in offered if s not in own and draw(st.booleans())]
    if draw(st.booleans()):
        return Annotation(annotator, clusters=draw(partitions(sorted(own))), rejected=rejected)
    made = []
    for mention in sorted(own):
        others = sorted((own | set(offered)) - {mention})
        label = draw(st.sampled_from(["DN", "DO", "DO", "NR", "PR"])) if others else "DN"
        antecedents = []
        if label in ("DO", "PR"):
            least = int(label == "DO")
            antecedents = draw(st.lists(st.sampled_from(others), min_size=least, max_size=2))
        made.append(Link(mention, label, antecedents))
    return Annotation(annotator, links=made, rejected=rejected)


@st.composite
def crowds(draw):
    topics = []
    for number in range(draw(st.integers(1, 3))):
        offered = sorted(draw(st.sets(SPANS, max_size=7)))
        names = draw(st.lists(st.sampled_from("abcd"), unique=True))
        topics.append(
            Topic(
                f"t{number}",
                draw(st.lists(st.sampled_from(["he", "Ann", "a", "é"]), min_size=11, max_size=11)),
                documents=[{"id": "x", "start": 0}, {"id": "y", "start": 5}][: 2 * (number % 2)],
                mentions=offered or None,
                annotations=[draw(annotations(name, offered)) for name in names],
            )
        )
    return topics
