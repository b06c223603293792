"""Object tracking with kernelised correlation filters, on CPU and GPU.

    for picture, tracks in kcf.track("street.mp4", "yolo11n.onnx"):
        print(tracks.ids, tracks.xyxy, tracks.class_names)

For one target:

    tracker = kcf.Tracker(preset="standard", backend="cpu")
    tracker.init(first_frame, (x, y, w, h))
    x, y, w, h = tracker.update(next_frame).box

A frame is a `Picture` of a `Video`, a NumPy array, or a PyTorch or CuPy one, which stays on its
GPU. Every call releases the GIL while it works.
"""

from kcf import _kcf, cv2, mot
from kcf._detector import Detector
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
from kcf._pipeline import track

__version__ = _kcf.version()

__all__ = [
    "BroxFlow",
    "Detector",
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
    "track",
]
