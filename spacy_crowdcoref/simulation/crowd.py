"""A simulated crowd, made from gold, for demonstrations and for testing aggregators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from ..data.fields import DN, DO, NR, PR, Mention
from ..data.records import Annotation, Link, Topic
from ..data.source import SOURCE
from ..data.views import clusters_of, has_chains, links_of, links_to_clusters, mentions_of
from ..errors import CrowdCorefError, check_choice, show
from ..runtime.progress import track


@dataclass(frozen=True)
class Habits:
    """How often a worker errs."""

    miss: float  # calls an old mention new
    mislink: float  # links an old mention to any earlier one
    invent: float  # links a new mention to any earlier one


KINDS = {
    "skilled": Habits(miss=0.05, mislink=0.02, invent=0.02),
    "lazy": Habits(miss=0.45, mislink=0.03, invent=0.01),
    "over-linking": Habits(miss=0.03, mislink=0.10, invent=0.30),
    "random": Habits(miss=0.50, mislink=0.50, invent=0.50),
}
# Hands in another worker's answers. A topic's copiers all copy the same one.
COPIER = "copier"
DEFAULT_KINDS = ("skilled", "lazy", "over-linking", "skilled", "random")
STYLES = ("clusters", "links", "mixed")

# How often a right link goes to the entity's nearest mention, and not to any of its mentions.
_NEAREST = 0.75
# Workers of one kind differ: each errs up to this share more or less often than the kind.
_SPREAD = 0.4
# How often a copier changes an answer at random, so as not to be caught.
_DISGUISE = 0.05


@dataclass(frozen=True)
class Worker:
    name: str
    kind: str
    habits: Habits
    gives_links: bool


def simulate(
    gold: Sequence[Topic],
    *,
    annotators: int = 10,
    per_topic: int | None = None,
    style: str = "clusters",
    kinds: Sequence[str] = DEFAULT_KINDS,
    span_noise: float = 0.0,
    seed: int = 0,
) -> list[Topic]:
    """The topics with simulated annotations in place of their gold.

    `span_noise` is how often a worker moves a span, and likewise drops one and adds one.
    """
    per_topic = min(annotators, 5) if per_topic is None else per_topic
    if not 1 <= per_topic <= annotators:
        raise CrowdCorefError(
            f"{per_topic} workers per topic cannot be drawn from {annotators}; "
            "choose 1 <= --per-topic <= --annotators"
        )
    if not 0 <= span_noise <= 0.5:
        raise CrowdCorefError(f"--span-noise must be from 0 to 0.5, not {span_noise}")
    check_choice("style", style, STYLES)
    for kind in kinds:
        check_choice("kind of worker", kind, [*KINDS, COPIER])
    workers = [_hire(n, kinds[n % len(kinds)], style, seed) for n in range(annotators)]
    # A list of mentions would give gold's spans away to a crowd that is to find its own.
    offers_mentions = not span_noise or style != "clusters"

    crowd = []
    for topic in track(gold, "Simulating", "topics"):
        if not has_chains(topic):
            raise CrowdCorefError(f"topic {show(topic.id)} has no gold 'clusters' or 'links'")
        random = Random(f"{seed}/{topic.id}")
        mentions = mentions_of(topic)
        annotations, original = [], None
        drawn = random.sample(workers, per_topic)
        for worker in sorted(drawn, key=lambda worker: worker.kind == COPIER):
            if worker.kind == COPIER and original is not None:
                links = _disguised(original, random)
            else:
                links = _answer(topic, mentions, worker.habits, random)
                original = original or links
            links, dropped = _disturb_spans(links, len(topic.tokens), span_noise, random)
            annotations.append(_hand_in(worker, links, dropped if offers_mentions else []))
        crowd.append(
            replace(
                topic,
                mentions=tuple(mentions) if offers_mentions else None,
                annotations=tuple(annotations),
                clusters=None,
                links=None,
                # The original file's lines hold its gold too.
                extra={k: v for k, v in (topic.extra or {}).items() if k != SOURCE} or None,
            )
        )
    return crowd


def _hire(number: int, kind: str, style: str, seed: int) -> Worker:
    # A copier with nobody to copy answers at random.
    habits = KINDS["random" if kind == COPIER else kind]
    if kind not in ("random", COPIER):
        care = Random(f"{seed}/worker/{number}").uniform(1 - _SPREAD, 1 + _SPREAD)
        habits = Habits(habits.miss * care, habits.mislink * care, habits.invent * care)
    gives_links = style == "links" or (style == "mixed" and number % 2 == 1)
    return Worker(f"simulated-{number + 1}-{kind}", kind, habits, gives_links)


def _answer(topic: Topic, mentions: list[Mention], habits: Habits, random: Random) -> list[Link]:
    truth = {link.mention: link for link in links_of(topic)}
    places = {m: (chain, place) for chain in clusters_of(topic) for place, m in enumerate(chain)}
    links = []
    for index, mention in enumerate(mentions):
        chain, place = places.get(mention, ((), 0))
        gold = truth.get(mention, Link(mention, DN))
        is_special = gold.label in (NR, PR) or len(gold.antecedents) > 1
        miss, stray = (habits.miss, habits.mislink) if place or is_special else (0, habits.invent)
        draw = random.random()
        if index and draw < stray:
            link = Link(mention, DO, (mentions[random.randrange(index)],))
        elif draw < stray + miss or not (place or is_special):
            link = Link(mention, DN)
        elif is_special:
            link = Link(mention, gold.label, gold.antecedents)
        else:
            chosen = place - 1 if random.random() < _NEAREST else random.randrange(place)
            link = Link(mention, DO, (chain[chosen],))
        links.append(link)
    return links


def _disguised(links: list[Link], random: Random) -> list[Link]:
    def changed(index: int) -> Link:
        if not index or random.random() < 0.5:
            return Link(links[index].mention, DN)
        return Link(links[index].mention, DO, (links[random.randrange(index)].mention,))

    return [changed(i) if random.random() < _DISGUISE else link for i, link in enumerate(links)]


def _disturb_spans(
    links: list[Link], size: int, rate: float, random: Random
) -> tuple[list[Link], list[Mention]]:
    """The links on the worker's own spans, and the spans that the worker dropped."""
    if not rate:
        return links, []
    taken = {link.mention for link in links}
    own: dict[Mention, Mention] = {}
    dropped, added = [], []
    for link in links:
        draw = random.random()
        if draw < rate:
            dropped.append(link.mention)
        else:
            step = random.choice(((-1, 0), (1, 0), (0, -1), (0, 1)))
            moved = (link.mention[0] + step[0], link.mention[1] + step[1])
            own[link.mention] = (
                moved if draw < 2 * rate and _claim(moved, taken, size) else link.mention
            )
        start = random.randrange(size)
        span = (start, start + random.randint(1, 3))
        if random.random() < rate and _claim(span, taken, size):
            added.append(Link(span, DN))

    # A chain goes on past a dropped mention, to the last one that was kept.
    stand_in = dict(own)
    kept = []
    for link in links:
        antecedents = tuple(stand_in[a] for a in link.antecedents if a in stand_in)
        whole = len(set(antecedents)) == len(link.antecedents)
        if link.mention in own:
            mention = own[link.mention]
            whole = whole and mention not in antecedents
            kept.append(Link(mention, link.label, antecedents) if whole else Link(mention, DN))
        elif link.label == DO and whole and len(antecedents) == 1:
            stand_in[link.mention] = antecedents[0]
    return sorted(kept + added, key=lambda link: link.mention), dropped


def _claim(span: Mention, taken: set[Mention], size: int) -> bool:
    if span in taken or not 0 <= span[0] < span[1] <= size:
        return False
    taken.add(span)
    return True


def _hand_in(worker: Worker, links: list[Link], rejected: list[Mention]) -> Annotation:
    if worker.gives_links:
        return Annotation(worker.name, links=tuple(links), rejected=tuple(rejected))
    # With clusters alone, a worker can only leave an NR or PR mention on its own.
    plain = [Link(link.mention, DN) if link.label in (NR, PR) else link for link in links]
    return Annotation(worker.name, clusters=links_to_clusters(plain), rejected=tuple(rejected))
