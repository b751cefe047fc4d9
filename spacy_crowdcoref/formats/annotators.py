"""Putting several files together, and taking a file or a folder for one annotator's work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.merging import Copy, as_annotation, merge
from ..data.records import Topic
from ..data.retokenising import letters
from ..data.source import source_of
from ..data.views import has_chains
from ..errors import CrowdCorefError, show, show_some, warn


@dataclass(frozen=True)
class File:
    path: Path
    # The folder by which it was given, if it was not named itself.
    folder: Path | None
    copies: Sequence[Copy]
    # Whether its format's own chains are always gold.
    holds_gold: bool

    @property
    def only_chains(self) -> bool:
        topics = [topic for _, topic in self.copies]
        return (
            not self.holds_gold
            and any(map(has_chains, topics))
            and not any(topic.annotations for topic in topics)
        )


def combine(files: Sequence[File]) -> list[Topic]:
    """Files with only chains are annotators' work when they cover topics that others have too."""
    for file in files:
        _check_ids(file)
    if len(files) == 1:
        return [topic for _, topic in files[0].copies]
    keys = _topic_keys(files)
    uses = Counter(key for own in keys for key in own)
    shared = [any(uses[key] > 1 for key in own) for own in keys]
    personal = [file for file in files if file.only_chains]
    names = {}
    if any(overlaps for file, overlaps in zip(files, shared, strict=True) if file.only_chains):
        names = _names(personal, one_folder=len({file.folder for file in files}) == 1)
        if any(topic.annotations for file in files for _, topic in file.copies):
            warn(f"the chains of {show_some(sorted(set(names.values())))} count as an annotator's")

    groups: dict[str, list[Copy]] = {}
    for file, own in zip(files, keys, strict=True):
        blank = [topic.id for _, topic in file.copies if not topic.clusters and not topic.links]
        if blank and file.path in names:
            warn(f"{file.path}: has no mentions, and so no vote, in {show_some(blank)}")
        for (place, topic), key in zip(file.copies, own, strict=True):
            if file.path in names and not topic.tokens:
                continue
            if file.path in names and has_chains(topic):
                topic = as_annotation(topic, names[file.path])
            groups.setdefault(key, []).append(Copy(place, topic))
    if names and (lone := [c[0].topic.id for c in groups.values() if len(c) == 1]):
        warn(f"only one file has labels for {show_some(lone)}; check the ids if that is a surprise")
    return [merge(copies) for copies in groups.values()]


def _check_ids(file: File) -> None:
    places: dict[str, str] = {}
    for place, topic in file.copies:
        if topic.id in places:
            raise CrowdCorefError(
                f"{place}: duplicate topic id {show(topic.id)}, first seen in {places[topic.id]}; "
                "give each topic its own id, with all its annotations in one record"
            )
        places[topic.id] = place


def _topic_keys(files: Sequence[File]) -> list[list[str]]:
    """What makes two topics the same: the id or, for a file whose ids no other has, the text."""
    keys = [[topic.id for _, topic in file.copies] for file in files]
    uses = Counter(key for own in keys for key in own)
    strangers = [
        n for n, own in enumerate(keys) if files[n].only_chains and all(uses[k] == 1 for k in own)
    ]
    if not strangers:
        return keys
    familiar = set(range(len(files))).difference(strangers)
    known = {_text(topic): topic.id for n in sorted(familiar) for _, topic in files[n].copies}
    matched = [list(own) for own in keys]
    for n in strangers:
        found = [known.setdefault(_text(topic), topic.id) for _, topic in files[n].copies]
        if len(set(found)) == len(found):
            matched[n] = found
    # A corpus in many files may well hold one text twice. Annotators' files nearly all overlap.
    uses = Counter(key for own in matched for key in own)
    overlapping = sum(any(uses[key] > 1 for key in matched[n]) for n in strangers)
    return matched if 2 * overlapping > len(strangers) else keys


def _text(topic: Topic) -> str | tuple[str]:
    """Tables without a topic column are named after their files, and all mean one topic."""
    if source_of(topic).get("unnamed"):
        return ("",)
    return letters("".join(topic.tokens)) or (topic.id,)


def _names(files: Sequence[File], *, one_folder: bool) -> dict[Path, str]:
    """A folder is one annotator, unless it is the whole input or holds a topic twice."""
    ids = Counter((file.folder, topic.id) for file in files for _, topic in file.copies)
    crowded = {folder for (folder, _), uses in ids.items() if uses > 1}
    stems = {file.path: Path(file.path.name.removesuffix(".gz")).stem for file in files}
    # alice/a.conll and bob/a.conll are told apart by their folders.
    by_parent = len(set(stems.values())) < len({(p.parent, stem) for p, stem in stems.items()})
    names = {}
    for file in files:
        whole_folder = file.folder is not None and file.folder not in crowded and not one_folder
        by_folder = whole_folder or (by_parent and file.folder is None)
        names[file.path] = file.path.absolute().parent.name if by_folder else stems[file.path]
    return names
