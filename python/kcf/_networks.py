"""A function or a PyTorch module as a detector's network."""

import itertools
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from kcf import _arrays, _kcf

# Ultralytics' modules. The others derive from the last.
_TASKS = {
    "ClassificationModel": "classify",
    "OBBModel": "obb",
    "PoseModel": "pose",
    "SegmentationModel": "segment",
    "DetectionModel": "detect",
}


def _is_array(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype")


def _named_arrays(outputs: Any) -> list[tuple[str, Any]]:
    """Those at the top, or else in the first element. What else a module returns is its inside."""
    if _is_array(outputs):
        return [("", outputs)]
    if isinstance(outputs, Mapping):
        return [(str(name), value) for name, value in outputs.items() if _is_array(value)]
    if not isinstance(outputs, tuple | list) or not outputs:
        raise TypeError(f"the network must return arrays or tensors, got {type(outputs).__name__}")
    if not _is_array(outputs[0]):
        return _named_arrays(outputs[0])
    return [("", value) for value in outputs if _is_array(value)]


def _exported(array: Any) -> Any:
    """In C order, and in single or half precision."""
    is_kept = str(array.dtype).removeprefix("torch.") in ("float16", "float32")
    if hasattr(array, "contiguous"):
        return _arrays.export((array if is_kept else array.float()).contiguous())
    array = array if _arrays.is_on_gpu(array) else np.asarray(array)
    return _arrays.export(array.astype(array.dtype if is_kept else "float32", "C", copy=False))


class Network:
    """Calls `function` with its own kind of array, and hands on what it returns."""

    def __init__(self, function: Callable[[Any], Any], half: bool, batch: int | None) -> None:
        self.function = function
        self.signature = _kcf.Signature()
        self.signature.is_half = half
        self.signature.batch = batch or 0
        self.signature.follows_frames = "torch" in sys.modules or "cupy" in sys.modules
        self.weights = None
        torch = sys.modules.get("torch")
        self.is_module = torch is not None and isinstance(function, torch.nn.Module)
        if self.is_module:
            self._suit_module(function)

    def _suit_module(self, module: Any) -> None:
        if getattr(module, "training", False):
            module.eval()
        kinds = {kind.__name__ for kind in type(module).__mro__ if "ultralytics" in kind.__module__}
        if task := next((_TASKS[kind] for kind in _TASKS if kind in kinds), None):
            self.signature.metadata = {  # as its export would have them
                "task": task,
                "names": str(module.names),
                "stride": str(int(module.stride.max())),
                "head": type(module.model[-1]).__name__,
                "end2end": str(getattr(module, "end2end", False)),
            }
        tensors = itertools.chain(module.parameters(), module.buffers())
        weights = next((one for one in tensors if one.is_floating_point()), None)
        if weights is not None:
            self.weights = weights
            self.signature.follows_frames = False
            self.signature.device = weights.device.index if weights.is_cuda else None
            self.signature.is_half = str(weights.dtype) == "torch.float16"

    def __call__(self, pictures: Any) -> list[tuple[str, Any]]:
        torch = sys.modules.get("torch")
        if self.is_module or not isinstance(pictures, np.ndarray):
            pictures = (torch or sys.modules["cupy"]).from_dlpack(pictures)
        if self.weights is not None:
            pictures = pictures.to(self.weights)
        with torch.no_grad() if torch else nullcontext():
            outputs = _named_arrays(self.function(pictures))
        floats = [(name, array) for name, array in outputs if "float" in str(array.dtype)]
        return [(name, _exported(array)) for name, array in floats[:2]]
