"""OpenCV's two interfaces for a tracker, around `kcf.Tracker`."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, ClassVar, TypeVar

from numpy.typing import ArrayLike

import kcf

Self = TypeVar("Self", bound="Adapter")


@contextmanager
def _opencv_errors() -> Iterator[None]:
    """Scripts expect `cv2.error` for a cancelled selection, or for None at a video's end."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if importlib.util.find_spec("cv2") is None:
            raise
        raise importlib.import_module("cv2").error(str(error)) from error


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

    @_opencv_errors()
    def init(self, image: ArrayLike, boundingBox: ArrayLike) -> None:
        self._tracker.init(image, boundingBox)

    @_opencv_errors()
    def update(self, image: ArrayLike) -> tuple[bool, tuple[int, ...]]:
        """Whether the target is tracked, and (x, y, w, h). That is a guess while it is lost."""
        result = self._tracker.update(image)
        return result.status == kcf.Status.tracking, tuple(map(round, result.box))


class LegacyTracker(Adapter):
    """As `cv2.legacy.Tracker`, with boxes of floats."""

    @_opencv_errors()
    def init(self, image: ArrayLike, boundingBox: ArrayLike) -> bool:
        self._tracker.init(image, boundingBox)
        return True

    @_opencv_errors()
    def update(self, image: ArrayLike) -> tuple[bool, tuple[float, ...]]:
        result = self._tracker.update(image)
        return result.status == kcf.Status.tracking, result.box
