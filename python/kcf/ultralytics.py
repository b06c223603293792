"""Importing this makes kcf a tracker of Ultralytics' `model.track`.

import kcf.ultralytics
results = model.track("street.mp4", tracker=kcf.ultralytics.CONFIG)

A tracker's file of your own says `tracker_type: kcf`, and may have keywords of `kcf.mot.Tracker`.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ultralytics.trackers.track import TRACKER_MAP
from ultralytics.utils import ROOT, YAML

from kcf import mot

__all__ = ["CONFIG", "Tracker"]

CONFIG = str(Path(__file__).with_suffix(".yaml"))


class Tracker:
    """What `model.track` makes for each stream."""

    # Without tracks, the package shows the bare detections unless one of these is not activated.
    tracked_stracks = (SimpleNamespace(is_activated=False),)

    def __init__(self, args: Any, frame_rate: float | None = None) -> None:
        theirs = {"device"}.union(*map(YAML.load, (ROOT / "cfg/trackers").glob("*.yaml")))
        self.options = {key: value for key, value in vars(args).items() if key not in theirs}
        self.reset()

    def reset(self) -> None:
        self.tracker = mot.Tracker(**self.options)

    def update(self, results: Any, img: Any = None, **_: Any) -> NDArray[np.float32]:
        """Rows of the box, the id from 1, the score, the class and the detection's index.

        The index picks the masks and keypoints, so a track without a detection has no row.
        """
        tracks = self.tracker.update(img, results)
        tracks = tracks[tracks.detection_indices >= 0]
        rows = tracks.detection_indices
        boxes = results.xywhr[rows] if hasattr(results, "xywhr") else tracks.xyxy
        columns = boxes, tracks.ids + 1, tracks.scores, tracks.class_ids, rows
        return np.column_stack(columns).astype(np.float32)


TRACKER_MAP["kcf"] = Tracker
