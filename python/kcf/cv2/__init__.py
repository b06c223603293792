"""kcf under the names of OpenCV's trackers.

    import kcf.cv2 as cv2

    tracker = cv2.TrackerCSRT_create()
    tracker.init(frame, box)
    ok, box = tracker.update(next_frame)

Every other name is that of the real `cv2`, which is imported when one is first used.
"""

import importlib
from typing import Any

from kcf.cv2 import _trackers, legacy


class TrackerCSRT(_trackers.Tracker):
    """The preset `accurate`."""

    preset = "accurate"


class TrackerKCF(_trackers.Tracker):
    """The preset `standard`."""

    preset = "standard"


TrackerCSRT_create = TrackerCSRT.create
TrackerKCF_create = TrackerKCF.create
TrackerCSRT_Params = TrackerKCF_Params = _trackers.Params

# OpenCV had it here before 4.5.1.
MultiTracker = legacy.MultiTracker
MultiTracker_create = MultiTracker.create


def __getattr__(name: str) -> Any:
    if name == "__all__":
        own = [one for one in globals() if "Tracker" in one or one == "legacy"]
        return [one for one in (*dir(importlib.import_module("cv2")), *own) if one[0] != "_"]
    if name.startswith("__") and name != "__version__":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module("cv2"), name)
