"""Phrase Detectives MAS-XML, stand-off (`am`) and inline (`ne`): players' labels and gold."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from ..data.fields import DN, DO, NR, PR, Cluster, Mention, as_label
from ..data.records import Annotation, Link, Topic
from ..data.views import links_to_clusters
from ..errors import CrowdCorefError, at, show
from .common import xmlfile
from .common.format import Format, Input
from .common.losses import Losses

# Each author's answers, by mention.
Answers = dict[str, dict[Mention, Link]]


@dataclass
class _Content:
    tokens: list[str] = field(default_factory=list)
    token_ids: dict[str, int] = field(default_factory=dict)
    sentence_starts: set[int] = field(default_factory=set)
    markables: dict[str, Mention] = field(default_factory=dict)
    judgments: list[Element] = field(default_factory=list)


def recognise(file: Input) -> bool:
    return file.start.startswith("<")


def read(file: Input) -> Iterator[tuple[int, Topic]]:
    content = _parse(file.path)
    players: Answers = defaultdict(dict)
    experts: Answers = defaultdict(dict)
    hidden = set()
    for judgment in content.judgments:
        with at(f"PDante {show(judgment.get('id'))}"):
            mention = _markable(judgment.get("id", ""), content)
            if judgment.get("visibility") == "hidden":
                hidden.add(_number(judgment.get("id", "")))
                continue
            # In time order, so that a player's latest answer stands.
            for anchor in sorted(judgment.iter("anchor"), key=lambda a: a.get("timestamp", "")):
                answers = _answers_for(anchor, players, experts)
                if answers is not None and (link := _link(anchor, mention, content, file.losses)):
                    answers[_author(anchor)][mention] = link

    gold = _gold(experts)
    mentions = {span for number, span in content.markables.items() if number not in hidden}
    # A hidden markable that a player chose is a mention. Gold has no say: methods read this list.
    for links in players.values():
        mentions.update(antecedent for link in links.values() for antecedent in link.antecedents)
    topic = Topic(
        re.sub(r"(-game)?\.xml(\.gz)?$", "", file.path.name, flags=re.IGNORECASE),
        tuple(content.tokens),
        sentence_starts=tuple(sorted(content.sentence_starts)),
        mentions=tuple(mentions),
        annotations=tuple(
            Annotation(player, links=tuple(links[mention] for mention in sorted(links)))
            for player, links in sorted(players.items())
        ),
        clusters=_gold_clusters(gold) if gold else None,
        links=tuple(gold) or None,
    )
    yield 1, topic


def _parse(path: Path) -> _Content:
    content = _Content()
    starts: list[int] = []
    stand_off = []
    for event, element in xmlfile.events(path):
        here = len(content.tokens)
        if event == "start":
            starts.append(here)
            continue
        start = starts.pop()
        if element.tag == "W" and (word := (element.text or "").strip()):
            content.token_ids[element.get("id", "")] = here
            content.tokens.append(word)
        elif element.tag == "s" and start < here:
            content.sentence_starts.add(start)
        elif element.tag == "ne" and start < here:
            _add_markable(content, element, (start, here))
        elif element.tag == "am":
            stand_off.append(element)
        elif element.tag == "PDante":
            content.judgments.append(element)
    if not content.tokens:
        raise CrowdCorefError("the XML has no <W> tokens, so it is not Phrase Detectives MAS-XML")
    for element in stand_off:
        _add_markable(content, element, _stand_off_span(element, content))
    return content


def _number(markable_id: str) -> str:
    """Stand-off files call one markable `am7` where it is defined and `ne7` where it is chosen."""
    return re.sub(r"^(am|ne)", "", markable_id.strip())


def _add_markable(content: _Content, element: Element, span: Mention) -> None:
    name = element.get("id") or f"unnamed {span}"
    if content.markables.setdefault(_number(name), span) != span:
        raise CrowdCorefError(f"duplicate markable id {show(name)}; give each its own")


def _stand_off_span(element: Element, content: _Content) -> Mention:
    words = element.get("span", "").split("..")
    first, last = (content.token_ids.get(word.strip()) for word in (words[0], words[-1]))
    if first is None or last is None or last < first or not words[0]:
        raise CrowdCorefError(
            f"markable {show(element.get('id'))}: span {show(element.get('span'))} is out of "
            "range; it must name two <W> ids in order, as in 'w0..w1'"
        )
    return first, last + 1


def _markable(name: str, content: _Content) -> Mention:
    if _number(name) not in content.markables:
        raise CrowdCorefError(f"{show(name)} is no mention of this file; correct the id")
    return content.markables[_number(name)]


def _answers_for(anchor: Element, players: Answers, experts: Answers) -> Answers | None:
    """Whose answer this is. Validations, span edits and disfavoured readings are nobody's."""
    if anchor.get("type") == "SE":
        return None
    mode = anchor.get("mode", "a")
    if mode == "e" and anchor.get("favoured") == "y":
        return experts
    return players if mode == "a" else None


def _author(anchor: Element) -> str:
    if not (author := anchor.get("user_id", "").strip()):
        raise CrowdCorefError("an <anchor> has no user_id; use an export with individual answers")
    return author


def _link(anchor: Element, mention: Mention, content: _Content, losses: Losses) -> Link | None:
    label = as_label(anchor.get("type"))
    if label in (DN, NR):
        return Link(mention, label)
    names = re.findall(r"[^\s,;]+", anchor.get("ante", ""))
    antecedents = tuple(_markable(name, content) for name in names)
    if not antecedents:
        losses[f"answers that are {DO} or {PR} but name no antecedent"] += 1
    elif mention in antecedents:
        losses["answers that link a mention to its own span"] += 1
    else:
        return Link(mention, label, antecedents)
    return None


def _gold(experts: Answers) -> list[Link]:
    """The reading of the expert who labelled most: mixing experts would mix their chains."""
    fullest = max((experts[name] for name in sorted(experts)), key=len, default={})
    return [fullest[mention] for mention in sorted(fullest)]


def _gold_clusters(gold: list[Link]) -> tuple[Cluster, ...]:
    """An antecedent that the expert did not label holds its chain together, but is not gold."""
    judged = {link.mention for link in gold}
    clusters = (tuple(m for m in cluster if m in judged) for cluster in links_to_clusters(gold))
    return tuple(sorted(filter(None, clusters)))


FORMAT = Format(name="masxml", recognise=recognise, read=read, holds_gold=True)
