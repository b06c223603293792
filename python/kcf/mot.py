"""Multi-object tracking: frames and a detector's boxes in, tracks with stable ids out.

tracker = kcf.mot.Tracker(backend="automatic")
tracks = tracker.update(frame, rows)  # rows of x1, y1, x2, y2, score, class
tracks.ids, tracks.xyxy
"""

import operator
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kcf import _files, _kcf
from kcf._detections import detections_in, rows_in
from kcf._tracks import Labels, Tracks

__all__ = ["Tracker", "Tracks"]


class Tracker(_kcf.MotTracker):
    """Follows everything that a detector sees in one video or many, which are called sources.

    The detector may run on any frames; correlation filters carry the tracks in between.
    """

    @cached_property
    def _labels(self) -> defaultdict[int, Labels]:
        return defaultdict(Labels)

    def update(
        self,
        frame: ArrayLike | _kcf.Frame | _kcf.Picture | None,
        detections: Any = None,
        time: float | None = None,
        delay: int = 0,
    ) -> Tracks:
        """Takes the next frame of source 0, and returns its tracks that are not hidden.

        Args:
            frame: As `kcf.Tracker` takes it. Its size may change. None follows boxes alone.
            detections: An array or tensor with rows of x1, y1, x2, y2 and optionally score and
                class, a `supervision.Detections`, or Ultralytics' results. None means that the
                detector did not run, and no rows that it found nothing.
            time: When the frame was taken, in seconds, for uneven frame rates. A picture has
                its own.
            delay: The detector saw the frame of that many updates ago, up to `max_delay`.
        """
        if type(detections) is np.ndarray and not self._labels:  # The shortest way is common.
            return Tracks(self.step([(0, frame, rows_in(detections), time, delay)])[0])
        return self.update_many({0: (frame, detections, time, delay)})[0]

    def update_many(self, inputs: Mapping[int, tuple[Any, ...]]) -> dict[int, Tracks]:
        """Takes `update`'s arguments for each of some sources, as one batch.

        The other sources stand still. Returns the tracks of those that were given.
        """
        batch: list[Any] = []
        found = []
        for source, arguments in inputs.items():
            if not isinstance(arguments, tuple | list) or not 1 <= len(arguments) <= 4:
                raise TypeError(
                    f"source {source} needs (frame, detections), and may add a time and a delay"
                )
            defaults: list[Any] = [None, None, None, 0]
            frame, given, time, delay = list(arguments) + defaults[len(arguments) :]
            own = None if given is None else detections_in(given)
            found.append(own)
            batch.append((operator.index(source), frame, own and own.rows, time, delay))
        return {
            source: self._labels[source].tracks(table, own)
            for source, table, own in zip(inputs, self.step(batch), found, strict=True)
        }

    def remove_source(self, source: int) -> None:
        """Ends a source's tracks. Its number may then serve another video."""
        super().remove_source(source)
        self._labels.pop(source, None)

    @classmethod
    def load(
        cls,
        file: _files.File,
        *,
        backend: str | None = None,
        device: int | None = None,
        threads: int | None = None,
        network: str | os.PathLike[str] | None = None,
    ) -> "Tracker":
        """As `kcf.Tracker.load`."""
        loaded = cls.__new__(cls)
        where: Any = {"backend": backend, "device": device, "threads": threads, "network": network}
        loaded.__setstate__({"_tracker": _kcf.MotTracker.load(file, **where)})
        return loaded

    def __getstate__(self) -> Any:
        return self.__dict__ | {"_tracker": super().__getstate__()}

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state.pop("_tracker"))
        self.__dict__.update(state)
