"""One TSV file's text, spans and relations, as its header's layers divide the columns."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ...data.fields import Mention
from ...errors import CrowdCorefError, at, show
from ..common.relations import Relation, names_another_relation, names_coreference
from ..common.text import from_utf16, utf16_length

SPANS, CHAINS, RELATIONS = "SP", "CH", "RL"

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(r"([0-9]+)-[0-9]+(\.[0-9]+)?")
_OFFSETS = re.compile(r"([0-9]{1,10})-([0-9]{1,10})")
_STACKED = re.compile(r"(?:\\.|[^|\\]|\\$)+")
_WITH_ID = re.compile(r"(.*?)(?:(?<!\\)\[([0-9]+)\])?")
_CHAIN_LINK = re.compile(r"(.*)->([0-9]+)-([0-9]{1,9})")
_SOURCE = re.compile(r"([0-9]+-[0-9]+(?:\.[0-9]+)?)(?:\[([0-9]+)_([0-9]+)\])?")
_ESCAPED = re.compile(r"\\(->|[\\\[\]|_;*tnr])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}


class Layer(NamedTuple):
    kind: str
    name: str
    # A relation layer's last is its span layer, whose column holds each relation's source.
    features: tuple[str, ...]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_grammar(self) -> bool:
        """Whether it is one of the built-in layers for tags, lemmas and syntax."""
        return re.search(r"\.api\.(lexmorph|segmentation|syntax)\.", self.name) is not None


@dataclass
class Markup:
    """Offsets are into `text`, which is made of the tokens. A region's id starts with its layer."""

    layers: list[Layer] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    words: list[Mention] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    regions: dict[tuple[str, str], Mention] = field(default_factory=dict)
    labels: dict[Hashable, str] = field(default_factory=dict)
    relations: dict[Layer, list[Relation]] = field(default_factory=lambda: defaultdict(list))

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def presumed_labels(self) -> Iterator[str]:
        for layer, relations in self.relations.items():
            if layer.kind == CHAINS or names_coreference(layer.short_name):
                yield from (label for relation in relations for label in relation.labels)


def parse(lines: Iterable[tuple[int, str]]) -> Markup:
    parser = _Parser()
    for number, line in lines:
        with at(f"line {number}"):
            parser.add(line)
    return parser.finish()


class _Parser:
    def __init__(self) -> None:
        self._markup = Markup()
        self._sentence = ""
        # The last token's offsets as the file gives them.
        self._token = (0, 0)
        # The spans on each row of each layer, and each chain's links by their number.
        self._on_row: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        self._chains: dict[tuple[Layer, str], dict[int, str]] = defaultdict(dict)
        # A relation's layer and labels, and the row and the id of each end.
        self._arcs: list[tuple[Layer, list[str], tuple[str, str], tuple[str, str]]] = []

    def add(self, line: str) -> None:
        if declared := _LAYER.match(line.strip()):
            name, *features = declared[2].split("|")
            layer = Layer(declared[1], name, tuple(filter(None, features)) or ("",))
            if layer not in self._markup.layers:
                self._markup.layers.append(layer)
        elif line.startswith("#FORMAT") and self._markup.words:
            raise CrowdCorefError("a second document starts here; give each its own file")
        elif line.strip() and not line.lstrip().startswith("#"):
            self._add_row([cell.strip(" ") for cell in line.strip(" \t").split("\t")])

    def _add_row(self, cells: list[str]) -> None:
        needed = 3 + sum(len(layer.features) for layer in self._markup.layers)
        row, offsets = _ROW.fullmatch(cells[0]), _OFFSETS.fullmatch("".join(cells[1:2]))
        if row is None or offsets is None or len(cells) < needed or set(cells[needed:]) - {"_"}:
            raise CrowdCorefError(
                f"expected {needed} columns between tabs, such as '1-1', '0-3', the word and one "
                f"for each feature in the header, and found {show(cells)}; export the file again"
            )
        start, end = int(offsets[1]), int(offsets[2])
        span = self._part(start, end) if row[2] else self._word(row[1], start, end, cells[2])
        position = 3
        for layer in self._markup.layers:
            own = cells[position : position + len(layer.features)]
            position += len(own)
            if not layer.is_grammar and set(own) != {"_"}:
                add = {SPANS: self._add_spans, CHAINS: self._add_links, RELATIONS: self._add_arcs}
                add[layer.kind](layer, own, cells[0], span)

    def _word(self, sentence: str, start: int, end: int, word: str) -> Mention:
        markup = self._markup
        # Some programs escape nothing, and then the word has its length as it stands.
        word = (word if utf16_length(word) == end - start else _unescaped(word)) or " "
        gap = " " * (bool(markup.words) and start != self._token[1])
        offset = (markup.words[-1][1] if markup.words else 0) + len(gap)
        if sentence != self._sentence:
            markup.sentence_starts.append(offset)
        self._sentence, self._token = sentence, (start, end)
        markup.pieces += [gap, word]
        markup.words.append((offset, offset + len(word)))
        return markup.words[-1]

    def _part(self, start: int, end: int) -> Mention:
        if not self._markup.words:
            raise CrowdCorefError("a sub-token stands before any token; export the file again")
        ours, offset = from_utf16(self._markup.pieces[-1]), self._markup.words[-1][0]
        first, last = (min(max(n, self._token[0]), self._token[1]) for n in (start, end))
        return offset + max(ours(first - self._token[0]), 0), offset + max(
            ours(last - self._token[0]), 0
        )

    def _extend(self, region: tuple[str, str], span: Mention) -> None:
        start, end = self._markup.regions.get(region, span)
        self._markup.regions[region] = min(start, span[0]), max(end, span[1])

    def _add_spans(self, layer: Layer, cells: list[str], row: str, span: Mention) -> None:
        # A slot takes two columns, which point to other spans.
        slots = {
            n + k for n, f in enumerate(layer.features) if f.startswith("ROLE_") for k in (0, 1)
        }
        columns = [_STACKED.findall(c) for n, c in enumerate(cells) if n not in slots and c != "_"]
        values: dict[str, list[str]] = {}
        for column in columns or [["*"]]:
            for place, item in enumerate(column):
                value, name = _value_and_id(item)
                values.setdefault(name or f"{row} {place}", []).append(value)
        for name, own in values.items():
            self._extend((layer.name, name), span)
            self._on_row[layer.name, row].append((layer.name, name))
            self._markup.labels[layer.name, name] = "|".join(filter(None, own))

    def _add_links(self, layer: Layer, cells: list[str], row: str, span: Mention) -> None:
        # The relation's column names the chain and the link, whichever of the two it is.
        items = (item for cell in cells for item in _STACKED.findall(cell))
        links = list(filter(None, map(_CHAIN_LINK.fullmatch, items)))
        if not links:
            raise CrowdCorefError(f"{show(cells)} names no link of a chain, such as '*->1-2'")
        for link in links:
            self._extend((layer.name, f"{link[2]}-{int(link[3])}"), span)
            self._chains[layer, link[2]][int(link[3])] = _value_and_id(link[1])[0]

    def _add_arcs(self, layer: Layer, cells: list[str], row: str, span: Mention) -> None:
        *features, sources = (_STACKED.findall(cell) for cell in cells)
        for place, item in enumerate(sources):
            if (source := _SOURCE.fullmatch(item)) is None:
                raise CrowdCorefError(f"{show(item)} is no source, such as '1-15' or '1-15[4_1]'")
            values = (_value_and_id(column[place])[0] for column in features if place < len(column))
            labels = _labels(layer, list(filter(None, values)))
            self._arcs.append(
                (layer, labels, (source[1], source[2] or "0"), (row, source[3] or "0"))
            )

    def finish(self) -> Markup:
        for (layer, chain), links in self._chains.items():
            for one, other in pairwise(sorted(links)):
                ends = [(layer.name, f"{chain}-{link}") for link in (one, other)]
                labels = _labels(layer, [links[one]] if links[one] else [])
                self._markup.relations[layer].append(Relation(ends[0], ends[1], labels))
        for layer, labels, source, target in self._arcs:
            base = layer.features[-1].removeprefix("BT_")
            relation = Relation(self._region(base, *source), self._region(base, *target), labels)
            self._markup.relations[layer].append(relation)
        return self._markup

    def _region(self, layer: str, row: str, name: str) -> Hashable:
        """The id 0 stands for the row's only span, or for its only one without an id."""
        if name != "0":
            return layer, name
        regions = self._on_row.get((layer, row), [])
        bare = [region for region in regions if " " in region[1]] or regions
        return bare[0] if len(bare) == 1 else None


def _labels(layer: Layer, values: list[str]) -> list[str]:
    """One label for a relation. A value or a layer that is not coreference decides."""
    candidates = [*values, layer.short_name]
    others, own = (filter(test, candidates) for test in (names_another_relation, names_coreference))
    return [next(others, None) or (next(own, candidates[0]) if len(values) > 1 else candidates[0])]


def _value_and_id(item: str) -> tuple[str, str]:
    parts = _WITH_ID.fullmatch(item)
    value, name = (parts[1], parts[2] or "") if parts else (item, "")
    return "" if value in ("*", "_") else _unescaped(value), name


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: _CONTROLS.get(escape[1], escape[1]), text)
