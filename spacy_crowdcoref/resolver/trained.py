"""Running a trained resolver on tasks, with a cache on disk that lets a run be resumed."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ..data.readings import READING, Reading, reading_of, with_reading
from ..data.records import Topic, unchecked_replace
from ..data.speakers import turns_of
from ..embeddings.devices import working_device
from ..embeddings.encoder import cache_folder, default_precision, store_in_cache
from ..errors import CrowdCorefError, show
from ..runtime.progress import track
from ..version import __version__
from .candidates import batches_of
from .encoding import MentionEncoder
from .ensemble import load_ensemble
from .folder import Saved

# A copy of an encoder in 16-bit floats is still that encoder.
_WEIGHT_TOLERANCE = 2e-3


class TrainedResolver:
    def __init__(
        self,
        saved: Saved,
        *,
        encoder: str | None = None,
        precision: str | None = None,
        device: str | None = None,
        caches: bool = False,
    ) -> None:
        self._ensemble = load_ensemble(saved)
        self._encoder_name = encoder or self._ensemble.settings.encoder
        self._device = str(working_device(device))
        self._precision = precision or default_precision(device)
        self._caches = caches
        self._digest = hashlib.sha256(b"".join(saved.files().values())).hexdigest()

    def __call__(self, tasks: Sequence[Topic]) -> list[Reading]:
        known = list(map(self._known, tasks))
        made = self._read([task for task, was in zip(tasks, known, strict=True) if was is None])
        return [reading or next(made) for reading in known]

    @cached_property
    def encoder(self) -> MentionEncoder:
        """Loaded only when a task is not in the cache."""
        settings, name = self._ensemble.settings, self._encoder_name
        encoder = MentionEncoder(name, precision=self._precision, device=self._device)
        differences = (a - b for a, b in zip(encoder.sample, settings.encoder_sample, strict=False))
        sizes = (encoder.attention_heads, encoder.width), (settings.attention_heads, settings.width)
        if sizes[0] != sizes[1] or max(map(abs, differences)) > _WEIGHT_TOLERANCE:
            raise CrowdCorefError(
                f"encoder {show(name, 200)} has other weights than {show(settings.encoder, 200)} "
                f"had when resolver {show(settings.name)} was trained on it; give a copy of that "
                "one, or train a resolver on this one"
            )
        return encoder

    def _read(self, tasks: Sequence[Topic]) -> Iterator[Reading]:
        for task, windows in zip(tasks, self.encoder(tasks), strict=True):
            batches = track(batches_of(task, windows), task.id, "windows")
            reading = self._ensemble.read(task, batches)
            if self._caches:
                self._remember(task, reading)
            yield reading

    def _known(self, task: Topic) -> Reading | None:
        if not task.mentions:
            return Reading(self._ensemble.settings.name, (), (), (), ())
        if not self._caches:
            return None
        path = self._cache_path(task)
        try:
            stored = json.loads(path.read_bytes())
            return reading_of(unchecked_replace(task, extra={READING: stored}))
        except (OSError, ValueError):  # absent or damaged
            return None

    def _remember(self, task: Topic, reading: Reading) -> None:
        stored = json.dumps((with_reading(task, reading).extra or {})[READING]).encode()
        store_in_cache(self._cache_path(task), lambda stream: stream.write(stored))

    def _cache_path(self, task: Topic) -> Path:
        key = [
            *(__version__, self._digest, self._encoder_name, self._precision),
            *(task.tokens, task.spaces, task.sentence_starts, task.mentions, turns_of(task)),
            [document.start for document in task.documents],
        ]
        name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return cache_folder() / "readings" / f"{name}.json"
