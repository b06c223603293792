"""The commands `kcf` and `kcf_vot`, and where other packages keep the libraries that kcf loads.

This lies outside the package and imports next to nothing, so that a command starts at once.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder


def _entries(package: str, folder: str = "") -> list[str]:
    """The paths in a folder of an installed package, which is not imported."""
    spec = PathFinder.find_spec(package)
    places = [os.path.join(one, folder) for one in (spec and spec.submodule_search_locations) or ()]
    return [
        os.path.join(place, name)
        for place in filter(os.path.isdir, places)
        for name in sorted(os.listdir(place))
    ]


def onnx_runtime(library: str = "libonnxruntime.so") -> str:
    """A library of the package onnxruntime or onnxruntime-gpu, or an empty string."""
    paths = _entries("onnxruntime", "capi")
    return next((path for path in paths if os.path.basename(path).startswith(library)), "")


def provider_folders() -> list[str]:
    """Those of NVIDIA's packages, if ONNX Runtime needs them. It does not look there itself."""
    if not onnx_runtime("libonnxruntime_providers_cuda.so"):
        return []
    folders = [os.path.join(one, "lib") for one in _entries("nvidia")]
    folders += {os.path.dirname(one) for one in _entries("tensorrt_libs")}
    return list(filter(os.path.isdir, folders))


def _become(name: str) -> None:
    if not os.environ.get("KCF_ONNXRUNTIME") and (runtime := onnx_runtime()):
        os.environ["KCF_ONNXRUNTIME"] = runtime
    if folders := provider_folders():
        # An empty entry would mean the working folder.
        paths = filter(None, [os.environ.get("LD_LIBRARY_PATH"), *folders])
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(paths)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "kcf", "bin", name)
    os.execv(program, [program, *sys.argv[1:]])


def kcf() -> None:
    _become("kcf")


def kcf_vot() -> None:
    _become("kcf_vot")
