"""`kcf.Detector`."""

import ctypes
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

import _kcf_commands
from kcf import _kcf
from kcf._networks import Network

Classes = str | int | Iterable[str | int] | None
Names = Mapping[int, str] | Sequence[str] | str | os.PathLike[str] | None


def _is_list(classes: object) -> TypeGuard[Iterable[str | int]]:
    return isinstance(classes, Iterable) and not isinstance(classes, str)


def class_words(classes: Classes) -> list[str]:
    """As the extension takes them."""
    if classes is None:
        return []
    words = [str(one) for one in (classes if _is_list(classes) else [classes])]
    if not words:
        raise ValueError("classes is empty; None keeps them all")
    return words


def names_by_id(names: Names) -> dict[int, str]:
    if isinstance(names, str | os.PathLike):
        return _kcf.read_class_names(names)
    pairs = (
        names.items() if isinstance(names, Mapping) else enumerate(() if names is None else names)
    )
    return {int(number): str(name) for number, name in pairs}


@functools.cache
def _load_provider_libraries() -> None:
    """Loads from NVIDIA's packages what onnxruntime-gpu will ask for, unless that is loaded."""
    folders = [Path(one) for one in _kcf_commands.provider_folders()]
    for name in ("cudart", "cublasLt", "cublas", "cufft", "curand", "nvrtc", "cudnn"):
        for path in (path for one in folders for path in one.glob(f"lib{name}.so.*")):
            try:
                ctypes.CDLL(path.name, os.RTLD_NOLOAD)
            except OSError:
                with suppress(OSError):  # The provider then says what it lacks.
                    ctypes.CDLL(str(path))


class Detector(_kcf.Detector):
    """A neural detector. kcf resizes frames where they are, and decodes and suppresses the boxes.

    Args:
        model: An ONNX file, or a function from the input tensor to the outputs. A PyTorch module
            gets tensors of its own device and type. Any other function gets NumPy's arrays, or for
            frames on a GPU those of PyTorch or CuPy, if one of them is imported.
        classes: The names or numbers of those to keep; None keeps all.
        layout: "ultralytics", "yolov5", "yolox", "detr" or "rt-detr", where the model leaves a
            doubt.
        size: The input's (width, height), for a function or a model that takes any.
        names: The classes' names, or a file of them, for a model that has none.
        min_score: Boxes that score less are dropped.
        max_overlap: A box goes if a better one of its class overlaps it by more.
        provider: Where ONNX Runtime runs: "cpu", "cuda", "tensorrt", or "auto" for CUDA if that
            starts.
        device: The GPU of the provider and of frames.
        threads: That run an ONNX model on the CPU; 0 is all cores.
        half: Whether a function takes half precision.
        batch: The number of pictures that a function takes, if that is fixed.

    Raises:
        OSError: The file is damaged, or no detector.
        ValueError: An option is wrong, or `layout` is needed.
        Unavailable: ONNX Runtime or the provider is missing.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Callable[[Any], Any],
        classes: Classes = None,
        *,
        layout: str | None = None,
        size: int | tuple[int, int] | None = None,
        names: Names = None,
        min_score: float = 0.1,
        max_overlap: float = 0.7,
        provider: str = "auto",
        device: int = 0,
        threads: int = 0,
        half: bool = False,
        batch: int | None = None,
    ) -> None:
        network = Network(model, half, batch) if callable(model) else None
        if network is not None and network.signature.device is not None:
            device = network.signature.device
        if network is None and provider != "cpu":
            _load_provider_libraries()
        options = _kcf.DetectorOptions(
            layout or "auto",
            (size, size) if isinstance(size, int) else size or (0, 0),
            names_by_id(names),
            class_words(classes),
            min_score,
            max_overlap,
            provider,
            device,
            threads,
            "" if network else _kcf_commands.onnx_runtime(),
        )
        if network is not None:
            super().__init__(network, network.signature, options)
        elif isinstance(model, str | os.PathLike):
            super().__init__(model, options)
        else:
            raise TypeError(f"a model must be a path or a function, got {type(model).__name__}")

    def __call__(self, frames: Any) -> NDArray[np.float64] | Any:
        """A frame's rows of x1, y1, x2, y2, score and class, best first.

        A list of frames goes through as one batch, and gives a list.
        """
        if isinstance(frames, list | tuple):
            return self.detect(frames)
        return self.detect([frames])[0]
