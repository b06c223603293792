"""kcf as a tracker for the got10k toolkit.

from got10k.experiments import ExperimentOTB
from kcf.got10k import Tracker

ExperimentOTB("data/OTB").run(Tracker(preset="accurate"))
"""

from typing import Any

import got10k.trackers

import kcf


class Tracker(got10k.trackers.Tracker):  # type: ignore[misc]
    """Takes the options of `kcf.Tracker`. `name` is the toolkit's name for its results."""

    def __init__(self, name: str = "kcf", **options: Any) -> None:
        super().__init__(name, is_deterministic=True)
        self._tracker = kcf.Tracker(**options)

    def init(self, image: Any, box: Any) -> None:
        self._tracker.init(kcf.Frame(image.convert("RGB"), "rgb8"), box)

    def update(self, image: Any) -> tuple[float, float, float, float]:
        return self._tracker.update(kcf.Frame(image.convert("RGB"), "rgb8")).box
