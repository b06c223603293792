"""OpenCV's two interfaces for a tracker, around `kcf.Tracker`."""

from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar

from numpy.typing import ArrayLike

import kcf

Self = TypeVar("Self", bound="Adapter")


class Params(SimpleNamespace):
    """Takes OpenCV's parameters, which have no meaning here and are ignored."""


class Adapter:
    """`options` are those of `kcf.Tracker`."""

    preset: ClassVar[str]
    Params = Params

    def __init__(self, parameters: object = None, **options: Any) -> None:
        self._tracker = kcf.Tracker(**{"preset": self.preset, **options})

    @classmethod
    def create(cls: type[Self], parameters: object = None, **options: Any) -> Self:
        return cls(parameters, **options)


class Tracker(Adapter):
    """As `cv2.Tracker`, with boxes of whole pixels."""

    def init(self, image: ArrayLike, boundingBox: ArrayLike) -> None:
        self._tracker.init(image, boundingBox)

    def update(self, image: ArrayLike) -> tuple[bool, tuple[int, ...]]:
        """Whether the target is tracked, and (x, y, w, h). That is a guess while it is lost."""
        result = self._tracker.update(image)
        return result.status == kcf.Status.tracking, tuple(map(round, result.box))


class LegacyTracker(Adapter):
    """As `cv2.legacy.Tracker`, with boxes of floats."""

    def init(self, image: ArrayLike, boundingBox: ArrayLike) -> bool:
        self._tracker.init(image, boundingBox)
        return True

    def update(self, image: ArrayLike) -> tuple[bool, tuple[float, ...]]:
        result = self._tracker.update(image)
        return result.status == kcf.Status.tracking, result.box
