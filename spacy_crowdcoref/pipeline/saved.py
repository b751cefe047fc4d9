"""A trained aggregator as a spaCy pipeline on disk."""

from dataclasses import asdict
from pathlib import Path

import spacy
from spacy.language import Language

from ..aggregators.catalogue import short_name
from ..engine.engine import Engine
from ..errors import CrowdCorefError, first_line, show
from ..formats.common.files import PathLike, check_writable, replacing
from .aggregator import FACTORY, CrowdAggregator

_PIPELINE_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab", FACTORY}


def check_destination(path: Path) -> None:
    """Saving replaces the folder, so it must hold nothing but an earlier model."""
    check_writable(path, folder=True)
    found = {entry.name for entry in path.iterdir()} if path.is_dir() else set()
    if found and (FACTORY not in found or found - _PIPELINE_FILES):
        raise CrowdCorefError(f"{path}: holds other files than a model's; name a new folder")


def blank_pipeline(language: str) -> Language:
    try:
        return spacy.blank(language)
    except ImportError as error:
        cause = first_line(error)
        raise CrowdCorefError(f"language {show(language)} is not available: {cause}") from error


def save(engine: Engine, nlp: Language, path: Path) -> None:
    aggregator, encoder = engine.aggregator, engine.settled().encoder_name
    if "$" in encoder:
        raise CrowdCorefError(f"{encoder}: a spaCy config cannot hold '$'; rename the folder")
    method: str | dict[str, object] = short_name(aggregator.name)
    if aggregator.options != type(aggregator.options)():
        method = {"@misc": aggregator.name, **asdict(aggregator.options)}
    config = {"method": method, "encoder": encoder}
    component = nlp.add_pipe(FACTORY, config=config)
    assert isinstance(component, CrowdAggregator)
    component.engine = engine
    check_destination(path)
    with replacing(path, folder=True) as draft:
        nlp.to_disk(draft)


def load(model: PathLike) -> Engine:
    """The aggregator of a pipeline, given by its folder or by the name of its package."""
    path = Path(model)
    is_folder = (path / "config.cfg").is_file()
    if not is_folder and not spacy.util.is_package(str(model)):
        raise CrowdCorefError(
            f"{model}: no model there; give a folder that `crowdcoref train` wrote, or the "
            "model-last folder of `spacy train`"
        )
    try:
        nlp = spacy.load(path if is_folder else str(model))
    except CrowdCorefError:
        raise
    except Exception as error:  # spaCy raises a different kind for each file that can be damaged
        cause = first_line(error)
        raise CrowdCorefError(f"{model}: cannot be loaded as a spaCy pipeline ({cause})") from error
    for _, component in nlp.components:
        if isinstance(component, CrowdAggregator):
            return component.engine
    raise CrowdCorefError(f"{model}: the pipeline has no {FACTORY}; run `crowdcoref train`")
