"""A trained aggregator as a spaCy pipeline on disk."""

from dataclasses import asdict
from pathlib import Path

import spacy
from spacy.language import Language

from ..aggregators.catalogue import configure
from ..engine.engine import Engine
from ..errors import CrowdCorefError, first_line, show, warn
from ..formats.common.files import PathLike, check_writable, replacing
from .aggregator import FACTORY, STORED_FILES, CrowdAggregator

# All that saving a pipeline writes.
_MODEL_FILES = {
    *("config.cfg", "meta.json", "tokenizer", "vocab", FACTORY),
    "tokenizer/cfg",  # in Chinese, Japanese and Vietnamese
    *(f"vocab/{name}" for name in ("key2row", "lookups.bin", "strings.json")),
    *(f"vocab/{name}" for name in ("vectors", "vectors.cfg")),
    *(f"{FACTORY}/{name}" for name in STORED_FILES),
}


def check_destination(path: Path) -> None:
    """Saving replaces the folder, so it must hold nothing but an earlier model."""
    check_writable(path, folder=True)
    if not path.is_dir() or not any(path.iterdir()):
        return
    for entry in path.rglob("*"):
        name = entry.relative_to(path).as_posix()
        if name not in _MODEL_FILES or not (path / FACTORY).is_dir():
            raise CrowdCorefError(
                f"{path}: holds other files than a model's, such as {name}; name a new folder"
            )


def blank_pipeline(language: str) -> Language:
    try:
        return spacy.blank(language)
    except ImportError as error:
        cause = first_line(error)
        raise CrowdCorefError(f"language {show(language)} is not available: {cause}") from error


def save(engine: Engine, nlp: Language, path: Path) -> None:
    options, encoder = engine.aggregator.options, engine.portable().encoder_name
    if "$" in encoder:
        raise CrowdCorefError(f"{encoder}: a spaCy config cannot hold '$'; rename the folder")
    method: str | dict[str, object] = engine.method
    if options != configure(engine.method):
        method = {"@misc": options.method, **asdict(options)}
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
    return _aggregator_of(nlp, model).engine


def _aggregator_of(nlp: Language, model: PathLike) -> CrowdAggregator:
    """The one whose chains a Doc would end with, as later ones overwrite earlier ones."""
    found = [pipe for _, pipe in nlp.components if isinstance(pipe, CrowdAggregator)]
    if not found:
        raise CrowdCorefError(f"{model}: the pipeline has no {FACTORY}; run `crowdcoref train`")
    enabled = [pipe for pipe in found if pipe.name not in nlp.disabled]
    if not enabled:
        warn(f"{model}: {found[0].name} is disabled, but is used as there is no other")
        return found[0]
    prefix = enabled[0].span_cluster_prefix
    chosen = [pipe for pipe in enabled if pipe.span_cluster_prefix == prefix][-1]
    if len(enabled) > 1:
        warn(f"{model}: the pipeline has {len(enabled)} aggregators, and {chosen.name} is used")
    return chosen
