"""Which pages a file of topics gives, in each mode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..data.records import Topic
from ..data.reviews import without_reviewed
from ..data.source import source_of
from ..data.views import has_chains
from ..errors import CrowdCorefError, show, warn
from ..formats.common.losses import Losses
from ..formats.corefi import to_topic
from . import configs
from .configs import Config
from .pages import Page

MODES = ("annotate", "review", "onboard")
_COREFI_MODES = {"annotation": "annotate", "reviewer": "review", "onboarding": "onboard"}


@dataclass(frozen=True)
class Plan:
    # None stands for a CoRefi configuration's own mode, or else for annotating.
    mode: str | None = None
    threshold: float | None = None
    options: Config = field(default_factory=dict)

    def pages(self, topics: Sequence[Topic]) -> list[Page]:
        self._check(topics)
        pages = [
            Page(page.title, _in_own_order(configs.with_meta(page.config, topic), topic))
            for topic in topics
            for page in self._pages_of(topic)
        ]
        if self.mode == "onboard" and not any("tourSteps" in page.config for page in pages):
            lesson = Page("Practice", configs.practice_config(**self._for_lessons()))
            return [
                Page("Tutorial", configs.tutorial_config(**self._for_lessons())),
                *(pages or [lesson]),
            ]
        if not pages:
            raise CrowdCorefError(
                "the input holds no topics; check the files"
                if self.threshold is None
                else f"no mention has a confidence under {self.threshold}; raise --threshold"
            )
        return pages

    def _check(self, topics: Sequence[Topic]) -> None:
        if self.threshold is not None and self.mode != "review":
            raise CrowdCorefError("--threshold needs --mode review")
        if "tour" in self.options and self.mode != "onboard":
            raise CrowdCorefError("the setting 'tour' needs --mode onboard")
        known = {document.id for topic in topics for document in topic.documents}
        for name in self.options.get("documentOrder", ()):
            if name not in known:
                raise CrowdCorefError(f"'documentOrder' names {show(name)}, which no topic has")

    def _for_lessons(self) -> Config:
        """The built-in lessons have their own texts, so only the person carries over."""
        return {key: value for key, value in self.options.items() if key == "annotator"}

    def _pages_of(self, topic: Topic) -> Iterator[Page]:
        original = source_of(topic).get("config")
        if isinstance(original, dict) and self._suits(original, topic):
            yield Page(topic.id, original | {"id": topic.id} | self.options)
        elif self.mode == "review":
            yield from self._reviews(topic)
        elif self.mode == "onboard":
            yield Page(topic.id, configs.guided_config(topic, **self.options))
        else:
            if topic.mentions is None and not has_chains(topic):
                warn(f"topic {show(topic.id)} offers no mentions; see `crowdcoref mentions`")
            yield Page(topic.id, configs.annotation_config(topic, **self.options))

    def _suits(self, corefi: Config, topic: Topic) -> bool:
        """Whether a CoRefi configuration is used as it is, with its tour and its feedback."""
        own_mode = _COREFI_MODES.get(str(corefi.get("mode")))
        if self.threshold is not None or self.mode not in (None, own_mode):
            return False
        return to_topic(corefi, topic.id, Losses()) == topic

    def _reviews(self, topic: Topic) -> Iterator[Page]:
        if self.threshold is None:
            for annotation in without_reviewed(topic).annotations:
                config = configs.review_config(topic, annotation.annotator, **self.options)
                yield Page(f"{topic.id}: {annotation.annotator}", config)
            if not topic.annotations:
                yield Page(topic.id, configs.consensus_config(topic, **self.options))
            return
        confidences = [link.confidence for link in topic.links or ()]
        if topic.links is None or None in confidences:
            raise CrowdCorefError(
                f"topic {show(topic.id)} has no confidences for --threshold; "
                "give the output of `crowdcoref aggregate`"
            )
        if any(value is not None and value < self.threshold for value in confidences):
            yield Page(topic.id, configs.consensus_config(topic, self.threshold, **self.options))


def _in_own_order(config: Config, topic: Topic) -> Config:
    """One order serves all topics, and the component refuses a document that its own lacks."""
    if "documentOrder" not in config:
        return config
    own = {document.id for document in topic.documents}
    return config | {"documentOrder": [name for name in config["documentOrder"] if name in own]}
