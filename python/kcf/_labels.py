"""Filling in labels between keyframes, and scoring boxes against labels."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kcf import _arrays, _kcf


def _rows(values: ArrayLike, columns: str) -> Any:
    rows, count = np.asarray(_arrays.to_host(values), float), columns.count(",") + 1
    if rows.size and (rows.ndim != 2 or rows.shape[1] < count):
        raise ValueError(f"expected rows of {columns}; got the shape {rows.shape}")
    return rows[:, :count].tolist() if rows.size else []


def fill(
    video: str | os.PathLike[str],
    keyframes: ArrayLike,
    preset: str = "accurate",
    *,
    memory: int = 512,
    **options: Any,
) -> NDArray[np.float64]:
    """Labels every frame between each object's keyframes, by tracking forwards and backwards.

    Args:
        video: A file or a folder of images.
        keyframes: Rows of frame, id, x, y, w, h. Frames count from 1, as in MOTChallenge's files.
        preset, options: The tracker's, as `kcf.Tracker` takes them.
        memory: The MiB of frames to keep for tracking backwards.

    Returns:
        Such rows with a confidence, by frame and then by id. Only a keyframe's is 1.
    """
    if memory < 0:
        raise ValueError(f"memory must be 0 or more, got {memory}")
    rows = _rows(keyframes, "frame, id, x, y, w, h")
    return np.asarray(_kcf.fill(video, rows, preset, memory << 20, options))


def score(labels: ArrayLike, boxes: ArrayLike) -> _kcf.Score:
    """Scores a run of one target as OTB does. Both have a row of x, y, w, h for each frame.

    A row of NaN, or one without area, is a frame without the target. The first box counts as right.
    """
    return _kcf.score(_rows(labels, "x, y, w, h"), _rows(boxes, "x, y, w, h"))
