"""Detections as other packages hand them over, with what they hold besides boxes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kcf import _arrays, _kcf

Rows = NDArray[np.float64]


@dataclass
class Detections:
    """`masks` and each of `data` have an element for each of the given rows, of which `rows` are
    those at `kept`, or all."""

    rows: Rows
    names: Mapping[int, str] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    masks: Any = None  # An array, or Ultralytics' results, which are converted when asked for.
    kept: NDArray[np.intp] | None = None

    def keep_classes(self, ids: list[int]) -> None:
        classes = self.rows[:, 5] if self.rows.shape[1] > 5 else np.zeros(len(self.rows))
        self.kept = np.flatnonzero(np.isin(classes, ids))
        self.rows = self.rows[self.kept]

    def mask_array(self) -> Any:
        if not hasattr(self.masks, "orig_shape"):
            return self.masks
        import supervision

        return supervision.Detections.from_ultralytics(self.masks).mask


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


def rows_in(table: Any) -> Rows:
    """Of four to six columns."""
    if type(table) is not np.ndarray:
        table = _arrays.to_host(_by_names(table))
    rows = np.asarray(table, float, "C")
    if rows.shape == (0,):
        return rows.reshape(0, 4)
    if rows.ndim != 2 or not 4 <= rows.shape[1] <= 6:
        raise ValueError(
            "detections must have the shape (n, 4), (n, 5) or (n, 6), with rows of x1, y1, x2, y2, "
            f"score, class; got {rows.shape}"
        )
    return rows


def _joined(boxes: Any, scores: Any, classes: Any) -> Rows:
    rows = np.zeros((len(boxes), 6))
    rows[:, :4] = rows_in(boxes)
    rows[:, 4] = 1 if scores is None else _arrays.to_host(scores)
    rows[:, 5] = 0 if classes is None else _arrays.to_host(classes)
    return rows


def _of_supervision(found: Any) -> Detections:
    rows = _joined(found.xyxy, found.confidence, found.class_id)
    data = dict(getattr(found, "data", {}))
    names = {}
    if found.class_id is not None and "class_name" in data:
        names = dict(zip(map(int, found.class_id), map(str, data.pop("class_name")), strict=True))
    return Detections(rows, names, data, getattr(found, "mask", None))


def _of_ultralytics(results: Any) -> Detections:
    turned = getattr(results, "obb", None)
    boxes = results.boxes if turned is None else turned
    if boxes is None:
        raise ValueError("the results have no boxes; the model must be one that detects")
    data = {} if turned is None else {"xyxyxyxy": np.asarray(_arrays.to_host(turned.xyxyxyxy))}
    masks = None if results.masks is None else results
    return Detections(_joined(boxes.xyxy, boxes.conf, boxes.cls), results.names, data, masks)


def detections_in(given: Any) -> Detections:
    if isinstance(given, list) and len(given) == 1 and hasattr(given[0], "orig_shape"):
        given = given[0]  # as a model of Ultralytics answers one picture
    if hasattr(given, "orig_shape") and hasattr(given, "names"):
        return _of_ultralytics(given)
    if hasattr(given, "xyxy") and hasattr(given, "class_id"):
        return _of_supervision(given)
    if hasattr(given, "xyxy") and hasattr(given, "cls"):
        return Detections(_joined(given.xyxy, given.conf, given.cls))
    return Detections(rows_in(given))
