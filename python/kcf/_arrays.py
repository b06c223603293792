"""What the extension needs to know of NumPy, PyTorch, CuPy and other array libraries."""

import sys
from contextlib import nullcontext
from typing import Any

import numpy as np

# DLPack's numbers for CUDA's device and managed memory, and for its default stream.
_GPU_MEMORY = (2, 13)
_DEFAULT_STREAM = 1


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _GPU_MEMORY


def _library(array: Any, name: str) -> Any:
    """The module `name`, "torch" or "cupy", if `array` is one of its arrays, and otherwise None."""
    module = sys.modules.get(name)
    kind = getattr(module, "Tensor" if name == "torch" else "ndarray", ())
    return module if isinstance(array, kind) else None


def _select_gpu(array: Any) -> Any:
    """A context in which the array's GPU is the current one."""
    if torch := _library(array, "torch"):
        return torch.cuda.device(array.device)
    return array.device if _library(array, "cupy") else nullcontext()


def export(array: Any) -> Any:
    """A DLPack capsule or a NumPy array of the same values; None if `array` is not an array."""
    if _library(array, "torch"):
        array = array.detach()
    if is_on_gpu(array):
        # The array's library makes the default stream wait for its own current one.
        with _select_gpu(array):
            return array.__dlpack__(stream=_DEFAULT_STREAM)
    if hasattr(array, "__array__") or hasattr(array, "__array_interface__"):
        host = np.asarray(array)
        return np.require(host, host.dtype.newbyteorder("="), "A")
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else None


def packed(array: Any) -> Any:
    """The values in C order, where the array is."""
    if not is_on_gpu(array):
        return np.array(export(array), order="C")
    with _select_gpu(array):
        return array.contiguous() if _library(array, "torch") else array.copy(order="C")


def describe(array: Any) -> str:
    if hasattr(array, "dtype") and hasattr(array, "shape"):
        return f"{array.dtype} with shape {tuple(array.shape)}"
    return type(array).__name__
