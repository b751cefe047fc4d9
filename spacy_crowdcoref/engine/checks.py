"""Whether settings can take effect, and suit the crowd that they meet. Nothing is ignored in
silence."""

from ..errors import CrowdCorefError, show_some, warn
from .census import Census
from .engine import Engine
from .settings import Settings

NO_ENCODER_TO_SET = "precision and device are an encoder's, and none is used; leave them out"
_NO_LABELS = (
    "no topic has crowd labels, so every mention stays a singleton; give records with "
    "'annotations', or several annotators' files that have the same topic ids"
)


def sets_absent_encoder(engine: Engine, settings: Settings) -> bool:
    return bool(settings.precision or settings.device) and not engine.uses_transformer


def warn_of_idle_settings(engine: Engine, settings: Settings) -> None:
    if settings.seed and engine.is_trained:
        warn("nothing is random once a model is trained, so --seed had no effect")


def check_annotators(settings: Settings, census: Census) -> None:
    for role, names in (("trusted", settings.trusted), ("excluded", settings.exclude)):
        if absent := set(map(str, names)) - census.annotators:
            raise CrowdCorefError(
                f"{role} annotator {show_some(sorted(absent))} is in no topic; "
                f"the annotators are {show_some(sorted(census.annotators), 8) or 'none'}"
            )


def warn_of_strangers(engine: Engine, census: Census) -> None:
    known = {*engine.aggregator.annotators, *engine.trusted, *engine.exclude}
    strangers = census.annotators - known
    if 2 * len(strangers) > len(census.annotators) and engine.aggregator.reliability():
        share = "none" if strangers == census.annotators else "fewer than half"
        warn(
            f"the model knows {share} of these annotators, and takes the strangers for average; "
            "fitting on their own labels will be more accurate"
        )


def warn_of_missing_labels(engine: Engine, census: Census) -> None:
    bare = list(census.unannotated)
    if not census.has_labels:
        warn(_NO_LABELS)
    elif bare:
        warn(
            f"nobody annotated topic {show_some(bare)}, so its mentions stay singletons, with "
            "confidence 0; do not publish or train on it as if it were annotated"
        )
