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

    Attributes:
        ids: Unique across sources, and never reused.
        xyxy: The boxes as (x1, y1, x2, y2).
        class_ids: The class of the last detection.
        scores: The score of the last detection.
        confidences: The tracker's own, in 0..1.
        detection_indices: The row of this frame's detections, or -1 for none.
        velocities: (x, y) in pixels a second if frames have times, else in pixels a frame.
        ages: Frames since the first detection.
        angles: Degrees clockwise since then; 0 without `rotation`.
    """

    def __init__(self, table: NDArray[np.float64]) -> None:
        self._table = table
        whole, real = table.clip(-(2**53), 2**53).astype(np.int64).T, table.astype(np.float32)
        self.ids: NDArray[np.int64] = whole[_Column.ID]
        self.xyxy: NDArray[np.float32] = real[:, _Column.X1 : _Column.Y2 + 1].copy()
        self.class_ids: NDArray[np.int64] = whole[_Column.CLASS]
        self.scores: NDArray[np.float32] = real[:, _Column.SCORE]
        self.confidences: NDArray[np.float32] = real[:, _Column.CONFIDENCE]
        self.detection_indices: NDArray[np.int64] = whole[_Column.DETECTION]
        self.velocities: NDArray[np.float32] = real[:, _Column.VX : _Column.VY + 1]
        self.ages: NDArray[np.int64] = whole[_Column.AGE]
        self.angles: NDArray[np.float32] = real[:, _Column.ANGLE]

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


def _check_names(table: Any) -> None:
    """Refuses a data frame whose names say that its columns are in another order."""
    names = [str(name).lower().replace("_", "") for name in getattr(table, "columns", ())]
    corners = ("x1 y1 x2 y2", "x0 y0 x1 y1", "xmin ymin xmax ymax", "left top right bottom")
    scored = all("score" in name or "conf" in name for name in names[4:5])
    if not all(map(str.isdigit, names)) and not (" ".join(names[:4]) in corners and scored):
        raise ValueError(
            "the detections' columns must be x1, y1, x2, y2, score, class; got "
            f"{', '.join(names)}. If only the names differ, pass the table's `to_numpy()`"
        )


def _rows_of(detections: Any) -> NDArray[np.float64] | None:
    """Rows of all six columns. A score that is left out is 1, and a class 0."""
    if detections is None:
        return None
    _check_names(detections)
    is_supervision = hasattr(detections, "xyxy") and hasattr(detections, "class_id")
    given = np.asarray(_arrays.to_host(detections.xyxy if is_supervision else detections), float)
    if given.shape == (0,):
        given = given.reshape(0, 4)
    if given.ndim != 2 or not 4 <= given.shape[1] <= 6:
        raise ValueError(
            "detections must have the shape (n, 4), (n, 5) or (n, 6), with rows of x1, y1, x2, y2, "
            f"score, class; got {given.shape}"
        )
    rows = np.zeros((len(given), 6))
    rows[:, 4] = 1
    rows[:, : given.shape[1]] = given
    if is_supervision:
        for column, values in ((4, detections.confidence), (5, detections.class_id)):
            if values is not None:
                rows[:, column] = values
    # A class that is no number makes its detection as unfit as such a score does.
    rows[~np.isfinite(rows[:, 5]), 4:] = np.nan, 0
    if (odd := rows[(rows[:, 5] % 1 != 0) | (abs(rows[:, 5]) >= 2**31), 5]).size:
        raise ValueError(
            f"a class must be a whole number of 32 bits, got {odd[0]}; it comes after the score"
        )
    return rows


class Tracker:
    """Follows everything that a detector sees in one video or many, which are called sources.

    The detector may run on any frames; correlation filters carry the tracks in between.

    Args:
        preset, backend, options: The filters' settings, as `kcf.Tracker` takes them.
        start_score: Detections that score this much start tracks, and the others only continue
            them. With -inf all do. None suits the tracker to the detector's scores.
        min_detections: A track is reported from its Nth detection in a row.
        max_misses: The runs of the detector in a row that may miss a track before it is hidden.
        max_lost_frames: The frames for which a hidden track may come back under its id.
        smooth: Whether to take out the detector's jitter. Without it, a box is its detection.
        camera_motion: Whether to make up for a camera's motion.
        match_across_classes: Whether a track may take a detection of another class.

    Raises:
        ValueError: An option is wrong.
        Unavailable: The back end cannot run here.
    """

    def __init__(
        self,
        preset: str = "standard",
        backend: str = "cpu",
        *,
        start_score: float | None = None,
        min_detections: int | None = None,
        max_misses: int | None = None,
        max_lost_frames: int | None = None,
        smooth: bool = True,
        camera_motion: bool = True,
        match_across_classes: bool = False,
        **options: Any,
    ) -> None:
        self._tracker = _kcf.MotTracker(preset, backend, **options)
        self._tracker.start(
            start_score,
            min_detections,
            max_misses,
            max_lost_frames,
            smooth,
            camera_motion,
            match_across_classes,
        )

    def update(
        self, frame: ArrayLike | _kcf.Frame, detections: Any = None, time: float | None = None
    ) -> Tracks:
        """Takes the next frame of source 0, and returns its tracks that are not hidden.

        Args:
            frame: As `kcf.Tracker` takes it. Its size may change.
            detections: An array or tensor with rows of x1, y1, x2, y2 and optionally score and
                class, or a `supervision.Detections`. None means that the detector did not run,
                and no rows that it found nothing.
            time: When the frame was taken, in seconds, for uneven frame rates.
        """
        return self.update_many({0: (frame, detections, time)})[0]

    def update_many(self, inputs: Mapping[int, tuple[Any, ...]]) -> dict[int, Tracks]:
        """Takes `update`'s arguments for each of some sources, as one batch.

        The other sources stand still. Returns the tracks of those that were given.
        """
        batch: list[Any] = []
        for source, arguments in inputs.items():
            if not isinstance(arguments, tuple | list) or not 1 <= len(arguments) <= 3:
                raise TypeError(f"source {source} needs (frame, detections), and may add a time")
            frame, detections, time = (*arguments, None, None)[:3]
            batch.append((operator.index(source), frame, _rows_of(detections), time))
        table = self._tracker.update(batch)
        return {source: Tracks(table[table[:, _Column.SOURCE] == source]) for source in inputs}

    def remove_source(self, source: int) -> None:
        """Ends a source's tracks. Its number may then serve another video."""
        self._tracker.remove_source(source)

    def save(self, file: _files.File) -> None:
        """Writes the options and all that it has learnt to a path or a binary file."""
        self._tracker.save(file)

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
        loaded._tracker = _kcf.MotTracker.load(
            file, backend=backend, device=device, threads=threads, network=network
        )
        return loaded

    @property
    def skipped_detections(self) -> int:
        """The detections so far that were empty, not finite or wholly outside their frame."""
        return self._tracker.skipped_detections()
