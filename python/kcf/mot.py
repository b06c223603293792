"""Multi-object tracking: frames and a detector's boxes in, tracks with stable ids out.

tracker = kcf.mot.Tracker(backend="automatic")
tracks = tracker.update(frame, rows)  # rows of x1, y1, x2, y2, score, class
tracks.ids, tracks.xyxy
"""

import operator
import os
import sys
from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kcf import _arrays, _files, _kcf

__all__ = ["Tracker", "Tracks"]

_Column = IntEnum(
    "_Column", "SOURCE ID X1 Y1 X2 Y2 CLASS SCORE CONFIDENCE DETECTION VX VY AGE ANGLE", start=0
)


class Tracks:
    """One source's tracks in one frame, by rising id. Each attribute has a row for each track.

    Indexing it as a NumPy array's rows gives some of the tracks. Where supervision is imported, it
    also has the attributes of `to_supervision()`, so that annotators take it as it is.
    """

    _names: Mapping[int, str] = {}

    def __init__(self, table: NDArray[np.float64]) -> None:
        self._table = table

    def _whole(self, column: _Column) -> NDArray[np.int64]:
        return self._table[:, column].astype(np.int64)

    def _real(self, columns: _Column | slice) -> NDArray[np.float32]:
        return self._table[:, columns].astype(np.float32)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        """Unique across sources, and never reused."""
        return self._whole(_Column.ID)

    @cached_property
    def xyxy(self) -> NDArray[np.float32]:
        """The boxes as (x1, y1, x2, y2)."""
        return self._real(slice(_Column.X1, _Column.Y2 + 1))

    @cached_property
    def class_ids(self) -> NDArray[np.int64]:
        """The class of the last detection."""
        return self._whole(_Column.CLASS)

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """The score of the last detection."""
        return self._real(_Column.SCORE)

    @cached_property
    def confidences(self) -> NDArray[np.float32]:
        """The tracker's own, in 0..1."""
        return self._real(_Column.CONFIDENCE)

    @cached_property
    def detection_indices(self) -> NDArray[np.int64]:
        """The row of this frame's detections, or -1 for none."""
        return self._whole(_Column.DETECTION)

    @cached_property
    def velocities(self) -> NDArray[np.float32]:
        """(x, y) in pixels a second if frames have times, else in pixels a frame."""
        return self._real(slice(_Column.VX, _Column.VY + 1))

    @cached_property
    def ages(self) -> NDArray[np.int64]:
        """Frames since the first detection."""
        return self._whole(_Column.AGE)

    @cached_property
    def angles(self) -> NDArray[np.float32]:
        """Degrees clockwise since then; 0 without `rotation`."""
        return self._real(_Column.ANGLE)

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, rows: Any) -> "Tracks":
        return Tracks(np.atleast_2d(self._table[rows]))

    def __repr__(self) -> str:
        return f"Tracks(ids={self.ids.tolist()}, xyxy={self.xyxy.round(1).tolist()})"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "supervision" not in sys.modules:
            raise AttributeError(f"'Tracks' object has no attribute '{name}'")
        return getattr(self.to_supervision(), name)

    def to_supervision(self) -> Any:
        """A `supervision.Detections` with the ids as `tracker_id`, and scores as `confidence`."""
        import supervision

        return supervision.Detections(
            self.xyxy, confidence=self.scores, class_id=self.class_ids, tracker_id=self.ids
        )


def _by_names(table: Any) -> Any:
    """A data frame's columns in our order. They may have the names that a file's heading may."""
    names = [str(name) for name in getattr(table, "columns", ())]
    if all(map(str.isdigit, names)):
        return table
    form, box, score, category, unknown = _kcf.columns_named(names)
    if len(box) != 4 or (score is None and unknown):
        raise ValueError(
            "the detections' columns must name a box, as x1, y1, x2, y2 or x, y, w, h do, and may "
            f"name a score and a class; got {', '.join(names)}"
        )
    cells, rows = table.to_numpy(), np.zeros((len(table), 6))
    rows[:, :4], rows[:, 4] = cells[:, box], 1 if score is None else cells[:, score]
    rows[:, 5] = 0 if category is None else cells[:, category]
    if form == "centre":
        rows[:, :2] -= rows[:, 2:4] / 2
    if form != "corners":
        rows[:, 2:4] += rows[:, :2]
    return rows


def _rows_of(detections: Any) -> NDArray[np.float64] | None:
    """Rows of four to six columns."""
    if detections is None:
        return None
    is_supervision = hasattr(detections, "xyxy") and hasattr(detections, "class_id")
    if type(detections) is not np.ndarray:
        boxes = detections.xyxy if is_supervision else _by_names(detections)
        given = np.asarray(_arrays.to_host(boxes), float)
    else:
        given = np.asarray(detections, float, "C")
    if given.shape == (0,):
        given = given.reshape(0, 4)
    if given.ndim != 2 or not 4 <= given.shape[1] <= 6:
        raise ValueError(
            "detections must have the shape (n, 4), (n, 5) or (n, 6), with rows of x1, y1, x2, y2, "
            f"score, class; got {given.shape}"
        )
    if not is_supervision:
        return given
    rows = np.c_[given, np.ones(len(given)), np.zeros(len(given))]
    for column, values in ((4, detections.confidence), (5, detections.class_id)):
        if values is not None:
            rows[:, column] = values
    return rows


class Tracker(_kcf.MotTracker):
    """Follows everything that a detector sees in one video or many, which are called sources.

    The detector may run on any frames; correlation filters carry the tracks in between.
    """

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
                class, or a `supervision.Detections`. None means that the detector did not run,
                and no rows that it found nothing.
            time: When the frame was taken, in seconds, for uneven frame rates. A picture has
                its own.
            delay: The detector saw the frame of that many updates ago, up to `max_delay`.
        """
        return Tracks(self.step([(0, frame, _rows_of(detections), time, delay)])[0])

    def update_many(self, inputs: Mapping[int, tuple[Any, ...]]) -> dict[int, Tracks]:
        """Takes `update`'s arguments for each of some sources, as one batch.

        The other sources stand still. Returns the tracks of those that were given.
        """
        batch: list[Any] = []
        for source, arguments in inputs.items():
            if not isinstance(arguments, tuple | list) or not 1 <= len(arguments) <= 4:
                raise TypeError(
                    f"source {source} needs (frame, detections), and may add a time and a delay"
                )
            frame, detections, time, delay = *arguments, *(None, None, None, 0)[len(arguments) :]
            batch.append((operator.index(source), frame, _rows_of(detections), time, delay))
        return dict(zip(inputs, map(Tracks, self.step(batch)), strict=True))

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
