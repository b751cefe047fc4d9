"""What only the corpus's makers know, for its data card."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..data.fields import as_id, as_list
from ..data.pseudonyms import Pseudonyms
from ..errors import CrowdCorefError, at, check_choice, show
from ..formats.common.files import PathLike, numbered_lines

TITLE, DESCRIPTION, MODELS = "title", "description", "models"
# The fields that a card must have, with their headings.
EXPECTED = {
    "source": "Source of the texts",
    "language": "Language",
    "licence": "Licence",
    "guidelines": "Guidelines",
    "annotators": "Who annotated",
    "pay": "Pay",
}
# These name people on purpose, and an author may also have annotated.
CREDITS = {"authors": "Authors", "citation": "Citation", "contact": "Contact"}


@dataclass(frozen=True)
class About:
    statements: Mapping[str, str] = field(default_factory=dict)
    # The annotators that are programs.
    models: frozenset[str] = frozenset()

    def published(self, names: Pseudonyms) -> dict[str, str]:
        return {
            k: text if k in CREDITS else names.text(text) for k, text in self.statements.items()
        }


def read_about(given: PathLike | Mapping[str, Any] | None) -> About:
    if given is None or isinstance(given, Mapping):
        with at("about"):
            return _checked(given or {})
    with at(given):
        try:
            return _checked(tomllib.loads("\n".join(n for _, n in numbered_lines(Path(given)))))
        except tomllib.TOMLDecodeError as error:
            raise CrowdCorefError(
                f'is not valid TOML: {error}; write lines such as licence = "CC BY 4.0"'
            ) from None


def _checked(given: Mapping[str, Any]) -> About:
    statements = {"licence" if key == "license" else key: value for key, value in given.items()}
    for key in statements:
        check_choice("field", key, (TITLE, DESCRIPTION, *EXPECTED, *CREDITS, MODELS))
    models = as_list(statements.pop(MODELS, ()), repr(MODELS))
    for key, value in statements.items():
        if not isinstance(value, str):
            raise CrowdCorefError(f"{key!r} must be text in quotes, not {show(value)}")
    return About(
        {key: text.strip() for key, text in statements.items() if text.strip()},
        frozenset(as_id(name, "a model's name") for name in models),
    )
