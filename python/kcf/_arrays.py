"""What the extension needs to know of NumPy, PyTorch, CuPy and other array libraries."""

import math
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


def _cuda_interface(array: Any) -> dict[str, Any] | None:
    """`__cuda_array_interface__`, for an array that has no DLPack."""
    return None if is_on_gpu(array) else getattr(array, "__cuda_array_interface__", None)


def _layout(interface: dict[str, Any]) -> tuple[int, list[int], list[int], int, int] | None:
    """The address, shape, strides in elements, element's bytes and stream, for a frame's types."""
    dtype, shape = np.dtype(interface["typestr"]), list(interface["shape"])
    if dtype not in (np.uint8, np.uint16):
        return None
    size = dtype.itemsize
    strides = interface.get("strides") or [
        size * math.prod(shape[i + 1 :]) for i in range(len(shape))
    ]
    if (
        interface.get("mask") is not None
        or len(strides) != len(shape)
        or any(s % size for s in strides)
    ):
        raise ValueError(
            "a __cuda_array_interface__ must have no mask, and strides of whole elements"
        )
    # The interface's numbers for the default streams are CUDA's own handles.
    stream = interface.get("stream") or 0
    return interface["data"][0], shape, [s // size for s in strides], size, stream


def export(array: Any) -> Any:
    """A DLPack capsule, a NumPy array or a `_layout`; None if `array` is not an array."""
    if _library(array, "torch"):
        array = array.detach()
    if is_on_gpu(array):
        # The array's library makes the default stream wait for its own current one.
        with _select_gpu(array):
            return array.__dlpack__(stream=_DEFAULT_STREAM)
    if interface := _cuda_interface(array):
        return _layout(interface)
    if hasattr(array, "__array__") or hasattr(array, "__array_interface__"):
        host = np.asarray(array)
        return np.require(host, host.dtype.newbyteorder("="), "A")
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else None


def packed(array: Any) -> Any:
    """The values in C order, where the array is."""
    if _cuda_interface(array):
        raise ValueError("an array with only __cuda_array_interface__ must have packed rows")
    if not is_on_gpu(array):
        return np.array(export(array), order="C")
    with _select_gpu(array):
        return array.contiguous() if _library(array, "torch") else array.copy(order="C")


def to_host(values: Any) -> Any:
    """What NumPy can make an array of: `values`, or their copy from a tensor or a GPU."""
    if _library(values, "torch"):
        return values.detach().cpu().double().numpy()  # NumPy has no bfloat16.
    return values.get() if _library(values, "cupy") else values


def describe(array: Any) -> str:
    if hasattr(array, "dtype") and hasattr(array, "shape"):
        return f"{array.dtype} with shape {tuple(array.shape)}"
    if interface := _cuda_interface(array):
        return f"{np.dtype(interface['typestr'])} with shape {tuple(interface['shape'])}"
    return type(array).__name__


def empty(like: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """A new array in the library and the memory of `like`."""
    if torch := _library(like, "torch"):
        return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)
    return (_library(like, "cupy") or np).empty(shape, dtype)


def require_current_gpu(array: Any) -> None:
    if torch := _library(array, "torch"):
        current = torch.cuda.current_device()
    elif cupy := _library(array, "cupy"):
        current = cupy.cuda.Device().id
    else:
        raise TypeError(f"an array on a GPU must be PyTorch's or CuPy's, got {type(array)}")
    if (own := array.__dlpack_device__()[1]) != current:
        raise ValueError(f"the array is on GPU {own}, but the current one is {current}")


def follow_default_stream(array: Any) -> None:
    """Makes the current stream of the array's library wait for CUDA's default stream."""
    if torch := _library(array, "torch"):
        torch.cuda.current_stream().wait_stream(torch.cuda.default_stream())
    elif cupy := _library(array, "cupy"):
        cupy.cuda.get_current_stream().wait_event(cupy.cuda.Stream.null.record())
