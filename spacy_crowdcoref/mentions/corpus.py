"""From sources to tasks: records with tokens and mentions, ready to be annotated."""

import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc

from ..data.fields import Mention
from ..data.records import Document, Topic
from ..errors import CrowdCorefError, at, first_line
from ..runtime.progress import track
from ..runtime.workers import THIS_PROCESS, Workers, batches
from .recipes import (
    DEFAULT_RECIPE,
    FACTORY,
    SPAN_GROUP,
    Recipe,
    apply_recipe,
    find_recipe,
    load_code,
    portable_recipe,
)
from .requirements import DEFAULT_PIPELINE, load_pipeline, portable_pipeline
from .sources import Source, Text

TOKENS_PER_BATCH = 2_000
_CHARACTERS_PER_TOKEN = 5


@dataclass
class Extractor:
    # None stands for the recipe of the pipeline's own component, or else the default.
    recipe_name: str | None = None
    # None stands for the default, which is not run on a Doc that needs no more annotation.
    pipeline: str | None = None
    code: Sequence[Path] = ()

    @cached_property
    def recipe(self) -> Recipe:
        for path in self.code:
            load_code(path)
        if self.recipe_name is None and self.pipeline is not None:
            for name, component in self.nlp.pipeline:
                if self.nlp.get_pipe_meta(name).factory == FACTORY:
                    return cast(Recipe, component.recipe)  # type: ignore[attr-defined]
        return find_recipe(self.recipe_name or DEFAULT_RECIPE)

    @cached_property
    def nlp(self) -> Language:
        return load_pipeline(self.pipeline or DEFAULT_PIPELINE)

    def extract(self, sources: Sequence[Source], workers: Workers = THIS_PROCESS) -> list[Topic]:
        extractor = self if workers is THIS_PROCESS else self._portable()
        parts = workers.map(extractor._tasks, batches(sources, _tokens, TOKENS_PER_BATCH))
        tasks = chain.from_iterable(parts)
        progress = track(sources, "Finding mentions", "topics")
        return [task for _, task in zip(progress, tasks, strict=True)]

    def _portable(self) -> "Extractor":
        """With nothing loaded yet, and with names that mean the same from any working folder."""
        return Extractor(
            self.recipe_name and portable_recipe(self.recipe_name),
            self.pipeline and portable_pipeline(self.pipeline),
            [path.absolute() for path in self.code],
        )

    def _tasks(self, sources: Sequence[Source]) -> list[Topic]:
        return [self.task(source) for source in sources]

    def task(self, source: Source) -> Topic:
        # The recipe first, as its code may register a component that the pipeline needs.
        recipe = self.recipe
        if source.doc is not None and self._is_ready(source.doc):
            docs = [source.doc]
        else:
            nlp = self.nlp
            with at(source.place):
                docs = [nlp(doc) for doc in _documents(source, nlp)]
        offsets = [0, *accumulate(map(len, docs))][:-1]
        with at(source.place):
            mentions = tuple(
                (offset + start, offset + end)
                for offset, doc in zip(offsets, docs, strict=True)
                for start, end in _mentions(recipe, doc)
            )
            starts = tuple(
                offset + token.i
                for offset, doc in zip(offsets, docs, strict=True)
                for token in doc
                if token.is_sent_start
            )
            task = source.task or _from_texts(source, docs, offsets)
            return replace(task, mentions=mentions, sentence_starts=task.sentence_starts or starts)

    def _is_ready(self, doc: Doc) -> bool:
        if self.pipeline is not None:
            return False
        return (self.recipe_name or "").startswith(SPAN_GROUP) or doc.has_annotation("POS")


def _tokens(source: Source) -> int:
    if source.task is not None:
        return len(source.task.tokens)
    return sum(len(text.text) for text in source.texts) // _CHARACTERS_PER_TOKEN


def _mentions(recipe: Recipe, doc: Doc) -> list[Mention]:
    try:
        return list(apply_recipe(recipe, doc))
    except CrowdCorefError:
        raise
    except Exception as error:  # a user's recipe may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        frame = frames[min(2, len(frames) - 1)]  # below this function and `apply_recipe`
        raise CrowdCorefError(
            f"the recipe failed at {frame.filename}, line {frame.lineno} "
            f"({type(error).__name__}: {first_line(error)})"
        ) from error


def _documents(source: Source, nlp: Language) -> Iterator[Doc]:
    """Each document apart, so that no sentence or mention runs from one into the next."""
    if source.doc is not None:
        yield Doc(nlp.vocab).from_bytes(source.doc.to_bytes(exclude=["user_data"]))
    elif (task := source.task) is not None:
        breaks = set(task.sentence_starts)
        cuts = sorted({0, *(document.start for document in task.documents), len(task.tokens)})
        for start, end in pairwise(cuts):
            starts = [i == start or i in breaks for i in range(start, end)]
            yield Doc(
                nlp.vocab,
                words=list(task.tokens[start:end]),
                spaces=None if task.spaces is None else list(task.spaces[start:end]),
                sent_starts=list(starts) if breaks else None,
            )
    yield from (_tokenised(text, nlp) for text in source.texts)


def _tokenised(text: Text, nlp: Language) -> Doc:
    if len(text.text) > nlp.max_length:
        raise CrowdCorefError(
            f"{text.id} has {len(text.text):,} characters, and the pipeline takes "
            f"{nlp.max_length:,}; split it into parts that a person can annotate"
        )
    doc = nlp.make_doc(text.text)
    # A heading has no full stop, and would otherwise run into its paragraph.
    for space, word in pairwise(doc):
        if space.is_space and space.text.count("\n") > 1:
            word.is_sent_start = True
    return doc


def _from_texts(source: Source, docs: Sequence[Doc], offsets: Sequence[int]) -> Topic:
    first = source.texts[0]
    alone = len(docs) == 1 and first.id == source.id
    documents = (
        Document(text.id, offset, extra={"meta": text.meta} if text.meta else None)
        for text, offset in zip(source.texts, offsets, strict=True)
    )
    return Topic(
        source.id,
        tuple(token.text for doc in docs for token in doc),
        spaces=tuple(bool(token.whitespace_) for doc in docs for token in doc),
        documents=() if alone else tuple(documents),
        meta=first.meta if alone else None,
    )
