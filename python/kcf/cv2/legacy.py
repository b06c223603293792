"""kcf under the names of `cv2.legacy`. Every other name is that of the real one."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kcf.cv2 import _trackers


class TrackerCSRT(_trackers.LegacyTracker):
    """The preset `accurate`."""

    preset = "accurate"


class TrackerKCF(_trackers.LegacyTracker):
    """The preset `standard`."""

    preset = "standard"


class MultiTracker:
    """Runs a list of trackers in turn. OpenCV's own may be among them."""

    def __init__(self) -> None:
        self._trackers: list[Any] = []
        self._boxes: list[ArrayLike] = []

    @classmethod
    def create(cls) -> "MultiTracker":
        return cls()

    def add(self, newTracker: Any, image: ArrayLike, boundingBox: ArrayLike) -> bool:
        if newTracker.init(image, boundingBox) is False:
            return False
        self._trackers.append(newTracker)
        self._boxes.append(np.array(boundingBox))
        return True

    def update(self, image: ArrayLike) -> tuple[bool, NDArray[np.float64]]:
        """Whether all targets are tracked, and a row of (x, y, w, h) for each."""
        results = [tracker.update(image) for tracker in self._trackers]
        self._boxes = [box for _, box in results]
        return all(tracked for tracked, _ in results), self.getObjects()

    def getObjects(self) -> NDArray[np.float64]:
        return np.array(self._boxes, np.float64).reshape(-1, 4)


TrackerCSRT_create = TrackerCSRT.create
TrackerKCF_create = TrackerKCF.create
MultiTracker_create = MultiTracker.create


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module("cv2").legacy, name)
