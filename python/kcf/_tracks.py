"""`kcf.mot.Tracks`, and the names and data that tracks keep from their detections."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kcf._detections import Detections

_Column = IntEnum(
    "_Column", "SOURCE ID X1 Y1 X2 Y2 CLASS SCORE CONFIDENCE DETECTION VX VY AGE ANGLE", start=0
)


class Tracks:
    """One source's tracks in one frame, by rising id. Each attribute has a row for each track.

    Indexing it as a NumPy array's rows gives some of the tracks.
    """

    _names: Mapping[int, str] = {}
    _data: Mapping[int, Mapping[str, Any]] = {}  # of each id's last detection
    _found: Detections | None = None  # this frame's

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
        """The class that its detections speak for most."""
        return self._whole(_Column.CLASS)

    @cached_property
    def class_names(self) -> NDArray[np.str_]:
        """What the classes are called. One without a name has its number."""
        return np.array([self._names.get(i, str(i)) for i in self.class_ids.tolist()], str)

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
        some = Tracks(np.atleast_2d(self._table[rows]))
        some._names, some._data, some._found = self._names, self._data, self._found
        return some

    def __repr__(self) -> str:
        return f"Tracks(ids={self.ids.tolist()}, xyxy={self.xyxy.round(1).tolist()})"

    def _masks(self) -> Any:
        """A track without a detection in this frame has an empty one."""
        masks = self._found.mask_array() if self._found and len(self) > 0 else None
        if masks is None:
            return None
        own = np.zeros((len(self), *masks.shape[1:]), bool)
        for i in np.flatnonzero(self.detection_indices >= 0):
            own[i] = masks[int(self.detection_indices[i])]
        return own

    def to_supervision(self) -> Any:
        """A `supervision.Detections` with the ids as `tracker_id`, and scores as `confidence`.

        It has the classes' names, the `data` of each track's last detection, and in a frame with
        detections their masks.
        """
        import supervision

        data: dict[str, Any] = {"class_name": self.class_names} if self._names else {}
        own = [self._data.get(i, {}) for i in self.ids.tolist()]
        for key in dict.fromkeys(key for one in own for key in one):
            values: list[Any] = [one.get(key) for one in own]
            is_even = all(isinstance(value, np.generic | np.ndarray) for value in values)
            is_even = is_even and len({np.shape(value) for value in values}) == 1
            data[key] = np.array(values) if is_even else values
        return supervision.Detections(
            self.xyxy,
            mask=self._masks(),
            confidence=self.scores,
            class_id=self.class_ids,
            tracker_id=self.ids,
            data=data,
        )


class Labels:
    """What one source's detections have said besides their boxes."""

    # A track that returns later than this many frames does so by a new detection.
    _MEMORY = 300

    def __init__(self, names: Mapping[int, str] | None = None) -> None:
        self.names = names or {}
        self.data: dict[int, tuple[int, dict[str, Any]]] = {}  # with the frame last shown
        self.frames = 0

    def tracks(self, table: NDArray[np.float64], found: Detections | None) -> Tracks:
        """The next frame's."""
        if found is not None and found.kept is not None:
            rows = table[:, _Column.DETECTION].astype(int)
            table[rows >= 0, _Column.DETECTION] = found.kept[rows[rows >= 0]]
        if found is not None and not found.names.items() <= self.names.items():
            self.names = {**self.names, **found.names}
        tracks = Tracks(table)
        tracks._names = self.names
        if found is not None and found.masks is not None:
            tracks._found = found
        if self.data or (found is not None and found.data):
            tracks._data = self._remember(tracks, found.data if found else {})
        return tracks

    def _remember(self, tracks: Tracks, data: Mapping[str, Any]) -> dict[int, dict[str, Any]]:
        self.frames += 1
        if self.frames % self._MEMORY == 0:
            oldest = self.frames - self._MEMORY
            self.data = {i: known for i, known in self.data.items() if known[0] >= oldest}
        shown = {}
        for i, row in zip(tracks.ids.tolist(), tracks.detection_indices.tolist(), strict=True):
            if row >= 0:
                shown[i] = {key: values[row] for key, values in data.items()}
            else:
                shown[i] = self.data.get(i, (0, {}))[1]
            self.data[i] = self.frames, shown[i]
        return shown
