"""The `crowdcoref_mentions` component. Every spaCy process imports this, so it stays light."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..doc.conversion import MENTIONS_KEY
from ..errors import CrowdCorefError, show, warn
from ..mentions.recipes import DEFAULT_RECIPE, FACTORY, Recipe, apply_recipe, find_recipe


@Language.factory(FACTORY, assigns=["doc.spans"], default_config={"recipe": DEFAULT_RECIPE})
def make_mention_finder(nlp: Language, name: str, recipe: Any) -> "MentionFinder":
    if not isinstance(recipe, str) and not callable(recipe):
        raise CrowdCorefError(f"'recipe' must be a name or a @misc block, not {show(recipe)}")
    return MentionFinder(find_recipe(recipe) if isinstance(recipe, str) else recipe, name)


class MentionFinder(Pipe):
    """Puts a recipe's spans in `doc.spans["mentions"]`, unless people have labelled those."""

    def __init__(self, recipe: Recipe, name: str) -> None:
        self.recipe = recipe
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def predict(self, docs: Sequence[Doc]) -> list[list[Span]]:
        return [list(apply_recipe(self.recipe, doc).values()) for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], mentions: Sequence[list[Span]]) -> None:
        for doc, spans in zip(docs, mentions, strict=True):
            if MENTIONS_KEY in doc.spans and doc._.crowd_annotations:
                warn(
                    f"{self.name} left a Doc's mentions as they are, since its crowd labels were "
                    f"made on them; delete doc.spans[{MENTIONS_KEY!r}] to have them replaced"
                )
            else:
                doc.spans[MENTIONS_KEY] = spans
