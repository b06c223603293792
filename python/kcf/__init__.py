"""Object tracking with kernelised correlation filters, on CPU and GPU.

    tracker = kcf.Tracker(preset="standard", backend="cpu")
    tracker.init(first_frame, (x, y, w, h))
    x, y, w, h = tracker.update(next_frame).box

A frame is a `Picture` of a `Video`, a NumPy array, or a PyTorch or CuPy one, which stays on its
GPU. Every call releases the GIL while it works.
"""

from kcf import _kcf, cv2, mot
from kcf._kcf import (
    BroxFlow,
    Frame,
    Matcher,
    MultiTracker,
    Picture,
    Result,
    Results,
    Score,
    SoftCascade,
    Status,
    Tracker,
    Unavailable,
    Video,
    VideoWriter,
    available_backends,
    draw,
    integral,
)
from kcf._labels import fill, score

__version__ = _kcf.version()

__all__ = [
    "BroxFlow",
    "Frame",
    "Matcher",
    "MultiTracker",
    "Picture",
    "Result",
    "Results",
    "Score",
    "SoftCascade",
    "Status",
    "Tracker",
    "Unavailable",
    "Video",
    "VideoWriter",
    "available_backends",
    "cv2",
    "draw",
    "fill",
    "integral",
    "mot",
    "score",
]
