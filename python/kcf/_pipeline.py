"""`kcf.track`."""

import atexit
import copy
import operator
import os
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any

from kcf import _kcf
from kcf._detections import Detections, Rows, detections_in
from kcf._detector import Classes, Detector, class_words, names_by_id
from kcf._tracks import Labels, Tracks

Source = str | os.PathLike[str] | int
Frames = Generator[tuple[_kcf.Picture, Tracks], None, None]


class _Function:
    """A user's detector. It keeps what that found until the tracks of its frame come."""

    def __init__(self, function: Callable[..., Any], classes: list[str], names: Mapping[int, str]):
        self.function, self.classes, self.names = function, classes, dict(names)
        self.found: defaultdict[int, dict[int, Detections]] = defaultdict(dict)
        if names:
            _kcf.class_ids(classes, self.names)

    def _keep_classes(self, found: Detections) -> None:
        self.names.update(found.names)
        named = [word for word in self.classes if not word.isdigit()]
        if self.names or len(found.rows) == 0:  # Some name only the classes that they have found.
            named = [word for word in named if word not in self.unknown_classes()]
        numbers = [int(word) for word in self.classes if word.isdigit()]
        found.keep_classes(_kcf.class_ids(named, self.names) + numbers)

    def unknown_classes(self) -> list[str]:
        known = {name.lower() for name in self.names.values()}
        return [word for word in self.classes if not word.isdigit() and word.lower() not in known]

    def __call__(self, pictures: list[_kcf.Picture]) -> list[Rows]:
        results = self.function(pictures)
        results = list(results) if isinstance(results, Iterable) else None
        if results is None or len(results) != len(pictures):
            raise ValueError(
                f"the detector must return a list of rows for each of the {len(pictures)} pictures"
                + ("" if results is None else f", but returned {len(results)}")
            )
        rows = []
        for picture, result in zip(pictures, results, strict=True):
            if result is None:
                raise ValueError("the detector returned None for a picture; no boxes are []")
            found = detections_in(result)
            if self.classes:
                self._keep_classes(found)
            self.found[picture.source][picture.index] = found
            rows.append(found.rows)
        return rows

    def take(self, source: int, index: int) -> Detections:
        own = self.found[source]
        for passed in [earlier for earlier in list(own) if earlier < index]:
            del own[passed]
        return own.pop(index)


class _Predictor:
    """A model of Ultralytics, run by the package itself."""

    def __init__(self, model: Any) -> None:
        self.model, self.names = model, model.names

    def __call__(self, pictures: list[_kcf.Picture]) -> list[Any]:
        return [self.model.predict(one.image, conf=0.1, verbose=False)[0] for one in pictures]


def _is_ultralytics(detector: Any) -> bool:
    return any(kind.__module__ == "ultralytics.engine.model" for kind in type(detector).__mro__)


def _of_ultralytics(model: Any, on_cpu: bool, device: int) -> Any:
    """Plain detectors run without the package's own resizing and suppression, which are slower."""
    inner = model.model
    if model.task == "detect" and isinstance(inner, str | os.PathLike):
        if os.fspath(inner).endswith(".onnx"):
            return Detector(inner, device=device)
    elif type(inner).__name__ == "DetectionModel":
        import torch

        module = copy.deepcopy(inner).float().fuse(verbose=False)
        if not on_cpu and torch.cuda.is_available():
            module.cuda(device)
        size = model.overrides.get("imgsz") or 640
        size = size if isinstance(size, int) else (size[-1], size[0])
        return Detector(module, size=size)

    return _Predictor(model)


def _frames(pipeline: _kcf.Pipeline, function: _Function | None, names: dict[int, str]) -> Frames:
    labels: defaultdict[int, Labels] = defaultdict(lambda: Labels(names))
    # Its thread may call Python, which is too late once that has begun to exit.
    atexit.register(pipeline.close)
    try:
        while (frame := pipeline.read()) is not None:
            picture, table, index = frame
            source = picture.source
            found = function.take(source, index) if function and index is not None else None
            yield picture, labels[source].tracks(table, found)
        if function and (unknown := function.unknown_classes()):
            warnings.warn(f"the detector never named {unknown}", RuntimeWarning, stacklevel=2)
    finally:
        atexit.unregister(pipeline.close)
        if pipeline.is_on_own_thread():  # where the garbage collector may end this
            threading.Thread(target=pipeline.close).start()
        else:
            pipeline.close()


def track(
    sources: Source | Iterable[Source],
    detector: Any,
    classes: Classes = None,
    *,
    every: int | None = None,
    offline: bool = False,
    decoder: str = "auto",
    reconnect: float = 60,
    ignore_damage: bool = False,
    ca_file: str | os.PathLike[str] | None = None,
    preset: str = "standard",
    **options: Any,
) -> Frames:
    """Gives each picture of some videos with its tracks. Leaving the loop ends all threads.

        for picture, tracks in kcf.track("street.mp4", "yolo11n.onnx", classes=["person"]):
            print(picture.index, tracks.ids, tracks.xyxy)

    Args:
        sources: One or a list of what `Video` opens. `picture.source` is the place in the list.
        detector: An ONNX file, a `Detector`, a model of Ultralytics, or a function from a list of
            pictures to a list of what `mot.Tracker.update` takes. It runs on another thread.
        classes: The names or numbers of those to keep; None keeps all.
        every: Runs the detector on every Nth frame. None runs it on those that need it.
        offline: Whether to look ahead in files, which gives better tracks.
        decoder: As `Video` has it, like `reconnect`, `ignore_damage` and `ca_file`. "auto" decodes
            where the tracker runs.
        options: Those of `mot.Tracker`. Without a `backend`, it runs where the detector does.

    Raises:
        OSError: A source cannot be read. If there are others, that comes after their last frames.
    """
    if every is not None and operator.index(every) < 1:
        raise ValueError(f"every must be 1 or more, got {every}")
    words, device = class_words(classes), options.get("device") or 0
    if isinstance(detector, str | os.PathLike):
        detector = Detector(detector, device=device, threads=options.get("threads") or 0)
    elif _is_ultralytics(detector):
        detector = _of_ultralytics(detector, options.get("backend") == "cpu", device)
    elif isinstance(detector, getattr(sys.modules.get("torch.nn"), "Module", ())):
        raise TypeError("a module takes tensors; pass kcf.Detector(module, size=(width, height))")
    elif not callable(detector):
        raise TypeError(f"a detector must be a path or a function, got {type(detector).__name__}")

    function, ids = None, []
    if isinstance(detector, Detector):
        names, ids = detector.names, _kcf.class_ids(words, detector.names)
        if detector.device is not None and options.get("backend") is None:
            options = {"device": detector.device, **options, "backend": "automatic"}
    else:
        names = names_by_id(getattr(detector, "names", None))
        detector = function = _Function(detector, words, names)
    if isinstance(sources, _kcf.Video):
        raise TypeError("give the video's path or URL; kcf.track opens it")
    listed = [sources] if isinstance(sources, str | os.PathLike | int) else list(sources)
    video = decoder, reconnect, ignore_damage, os.fspath(ca_file or "")
    pipeline = _kcf.Pipeline(listed, detector, ids, every or 0, offline, *video, preset, options)
    return _frames(pipeline, function, names)
