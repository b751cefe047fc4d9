"""The `crowdcoref_aggregator` component. Every spaCy process imports this, so it stays light."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, to_numpy

from ..aggregators import storage
from ..aggregators.catalogue import DEFAULT_METHOD, configure, create, short_name
from ..aggregators.options import Options
from ..data.records import Topic
from ..doc.conversion import CLUSTER_PREFIX, doc_to_task, show_chains
from ..embeddings.encoder import FULL, PRECISIONS
from ..engine.engine import Engine, Prepared
from ..errors import CrowdCorefError, at, show, warn
from .scorer import SCORE_KEYS

FACTORY = "crowdcoref_aggregator"
_ENCODER = "encoder.json"

Scorer = Callable[..., dict[str, Any]]
# A Doc's task and its result.
Prediction = tuple[Topic, Topic]


@Language.factory(
    FACTORY,
    assigns=[
        "doc.spans",
        "span._.crowd_label",
        "span._.crowd_antecedents",
        "span._.crowd_confidence",
    ],
    requires=["doc._.crowd_annotations"],
    default_config={
        "method": DEFAULT_METHOD,
        "encoder": None,
        "precision": None,
        "device": None,
        "trusted": [],
        "span_cluster_prefix": CLUSTER_PREFIX,
        "scorer": {"@scorers": "crowdcoref.Scorer.v1"},
    },
    default_score_weights=dict.fromkeys(SCORE_KEYS) | {"crowd_conll": 1.0},
)
def make_aggregator(
    nlp: Language,
    name: str,
    method: Any,
    encoder: str | None,
    precision: str | None,
    device: str | None,
    trusted: list[str | int],
    span_cluster_prefix: str,
    scorer: Scorer | None,
) -> "CrowdAggregator":
    aggregator = create(method if isinstance(method, Options) else configure(method))
    engine = Engine(aggregator, encoder, tuple(map(str, trusted)), precision, device=device)
    return CrowdAggregator(engine, name, span_cluster_prefix=span_cluster_prefix, scorer=scorer)


class CrowdAggregator(Pipe):
    """Merges `doc._.crowd_annotations` into chains.

    Reliability is learned from the whole corpus at once and without gold, so all training
    happens in `initialize`, and there is no `update` by batches.
    """

    def __init__(
        self, engine: Engine, name: str, *, span_cluster_prefix: str, scorer: Scorer | None
    ) -> None:
        self.engine = engine
        self.name = name
        self.span_cluster_prefix = span_cluster_prefix
        self.scorer = scorer

    @property
    def model(self) -> Model[Any, Any] | None:
        """The autoencoder's thinc model. The other methods have none."""
        return getattr(self.engine.aggregator, "model", None)

    @property
    def reliability(self) -> dict[str, dict[str, float]]:
        """Figures for each annotator seen in training, the most reliable first."""
        return self.engine.aggregator.reliability()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        seed: int | None = None,
    ) -> None:
        """Fit on the crowd labels of `example.predicted`. The reference is never read."""
        prepared = self._prepare([example.predicted for example in get_examples()])
        if not len(prepared.votes.mention):
            warn(
                f"{self.name} stays untrained, as no example has crowd labels on its predicted "
                "Doc; read the corpus with crowdcoref.Corpus.v1"
            )
            return
        if seed is None and nlp is not None:
            seed = nlp.config.interpolate()["training"]["seed"]
        self.engine.fit(prepared, seed or 0)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def predict(self, docs: Sequence[Doc]) -> list[Prediction | None]:
        """None for a Doc whose crowd labels were never set: it is left as it is."""
        labelled = [doc for doc in docs if doc._.crowd_annotations is not None]
        if len(labelled) < len(docs):
            warn(
                f"{self.name} sees no crowd labels on a Doc, and leaves it as it is; set "
                "doc._.crowd_annotations, and save Docs with DocBin(store_user_data=True)"
            )
        prepared = self._prepare(labelled)
        predictions = zip(prepared.topics, self.engine.apply(prepared), strict=True)
        return [None if doc._.crowd_annotations is None else next(predictions) for doc in docs]

    def set_annotations(
        self, docs: Sequence[Doc], predictions: Sequence[Prediction | None]
    ) -> None:
        for doc, prediction in zip(docs, predictions, strict=True):
            if prediction is not None:
                task, result = prediction
                show_chains(doc, result, task.mentions, self.span_cluster_prefix)

    def _prepare(self, docs: Sequence[Doc]) -> Prepared:
        tasks = [doc_to_task(doc) for doc in docs]
        return self.engine.prepare(tasks, lambda i: _token_vectors(docs[i], tasks[i].id))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        validate_examples(examples, "CrowdAggregator.score")
        return self.scorer(examples, **{"span_cluster_prefix": self.span_cluster_prefix, **kwargs})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return bytes(srsly.msgpack_dumps(self._files()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(srsly.msgpack_loads(data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _ENCODER).unlink(missing_ok=True)
        for name, content in self._files().items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = [Path(path, name) for name in (storage.DESCRIPTION, storage.PARAMETERS, _ENCODER)]
        with at(path):
            return self._restore({f.name: f.read_bytes() for f in files if f.is_file()})

    def _files(self) -> dict[str, bytes]:
        engine, files = self.engine, storage.dump(self.engine.aggregator)
        if engine.aggregator.annotators and engine.uses_transformer:
            files[_ENCODER] = json.dumps({"precision": engine.transformer().precision}).encode()
        return files

    def _restore(self, files: dict[str, bytes]) -> Self:
        aggregator = storage.load(files)
        stored, configured = (short_name(a.name) for a in (aggregator, self.engine.aggregator))
        if stored != configured:
            raise CrowdCorefError(
                f"the model was trained with method {stored}, and the config names {configured}"
            )
        precision = _trained_precision(files) if aggregator.annotators else None
        self.engine = replace(self.engine, aggregator=aggregator, trained_precision=precision)
        return self


def _trained_precision(files: dict[str, bytes]) -> str:
    # The first release had no other, and did not record it.
    if _ENCODER not in files:
        return FULL
    try:
        precision: str = json.loads(files[_ENCODER])["precision"]
    except (ValueError, LookupError, TypeError) as error:
        raise CrowdCorefError(
            f"the model's {_ENCODER} is damaged; copy the model again, or retrain it"
        ) from error
    if precision not in PRECISIONS:
        raise CrowdCorefError(
            f"the model (precision {show(precision)}) comes from a later release; "
            "upgrade spacy-crowdcoref"
        )
    return precision


def _token_vectors(doc: Doc, topic_id: str) -> Any:
    if doc.tensor.size:
        return to_numpy(doc.tensor)
    if doc.vocab.vectors.size or "vector" in doc.user_token_hooks:
        return np.stack([to_numpy(token.vector) for token in doc])
    raise CrowdCorefError(
        f"topic {show(topic_id)}: encoder 'vectors' needs a vector for each token; set doc.tensor"
    )
