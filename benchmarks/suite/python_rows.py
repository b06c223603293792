"""The Python package, beside C++ in the same process, its plainest call, or a peer."""

import ctypes
import pickle
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import onnxruntime
from table import Table, Timer, decoding, timer

import kcf

FRAMES = 60


@cache
def pictures(sequence: Path, count: int = FRAMES) -> list[kcf.Picture]:
    return list(islice(kcf.Video(sequence / "video.mp4", decoder="cpu"), count))


@cache
def images(sequence: Path) -> Any:
    return np.stack([picture.image for picture in pictures(sequence)])


@cache
def detections(sequence: Path) -> list[Any]:
    """For each frame, rows of corners and a score."""
    rows = np.loadtxt(sequence / "det/det.txt", np.float32, delimiter=",")
    rows[:, 4:6] += rows[:, 2:4]
    return [rows[rows[:, 0] == frame, 2:7] for frame in range(1, int(rows[:, 0].max()) + 1)]


def person(sequence: Path) -> Any:
    corners = detections(sequence)[0][0]
    return np.concatenate([corners[:2], corners[2:4] - corners[:2]])


def update(sequence: Path, view: Callable[[Any], Any] = lambda image: image) -> Timer:
    """Of the median update of one target."""

    def seconds() -> float:
        first, *later = map(view, images(sequence))
        tracker = kcf.Tracker(threads=1)
        tracker.init(first, person(sequence).tolist())
        times = []
        for frame in later:
            start = time.perf_counter()
            tracker.update(frame)
            times.append(time.perf_counter() - start)
        return median(times)

    return seconds


def cpp_update(table: Table, sequence: Path) -> Timer:
    def seconds() -> float:
        frames, box, times = images(sequence), person(sequence), np.empty(FRAMES - 1)
        baseline = ctypes.CDLL(f"{table.build}/lib/libpython_baseline.so")
        baseline.time_updates(frames.ctypes, *frames.shape[:3], box.ctypes, times.ctypes)
        return float(np.median(times))

    return seconds


def mot_update(sequence: Path, count: int = FRAMES, as_pictures: bool = False) -> Timer:
    """Of the mean update with detections."""

    def seconds() -> float:
        frames = pictures(sequence, count) if as_pictures else images(sequence)
        steps = list(zip(frames, detections(sequence), strict=False))
        tracker = kcf.mot.Tracker(threads=1)
        return timer(lambda: [tracker.update(*step) for step in steps])() / len(steps)

    return seconds


def on_threads(work: Timer, threads: int) -> Timer:
    """Of the time that passes for eight videos."""

    def seconds() -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: work(), range(8)))
        return time.perf_counter() - start

    return seconds


def calls(table: Table, name: str, sequence: Path) -> None:
    plain = update(sequence)
    table.row(f"Python, 1 target, {name}", plain, "C++", cpp_update(table, sequence))
    turned = update(sequence, lambda image: image[..., ::-1])
    table.row(f"Python, frame[..., ::-1], {name}", turned, "a plain update", plain)
    decoded = mot_update(sequence, as_pictures=True)
    table.row(f"Python, mot on pictures, {name}", decoded, "on arrays", mot_update(sequence))
    video = sequence / "video.mp4"
    reading = timer(lambda: sum(1 for _ in kcf.Video(video, decoder="cpu")))
    table.row(f"Python, kcf.Video, {name}", reading, "ffmpeg", decoding(video))


def detecting(table: Table, name: str, sequence: Path) -> None:
    """For one frame. kcf.track also decodes it, and runs the network only where it is needed."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(table.detector, settings, ["CPUExecutionProvider"])
    given = {port.name: np.zeros(port.shape, np.float32) for port in session.get_inputs()}
    detector = kcf.Detector(table.detector, provider="cpu", threads=1)
    count = 20

    def each(step: Callable[[kcf.Picture], object]) -> Timer:
        def seconds() -> float:
            frames = pictures(sequence)[:count]
            return timer(lambda: [step(frame) for frame in frames])() / count

        return seconds

    def tracked() -> float:
        steps = kcf.track(sequence / "video.mp4", detector, backend="cpu", threads=1)
        return timer(lambda: list(islice(steps, FRAMES)))() / FRAMES

    network = each(lambda _: session.run(None, given))
    table.row(f"Python, kcf.Detector, {name}", each(detector), "the network alone", network)
    table.row(f"Python, kcf.track, {name}", tracked, "the network alone", network)


def pickling(table: Table, targets: int) -> None:
    name = f"Python, pickling and back, {targets} targets"
    if not table.wants(name):
        return
    many = kcf.MultiTracker(threads=1)
    many.add_many(images(table.campus)[0], [person(table.campus).tolist()] * targets)
    content = bytearray(pickle.dumps(many))
    floor = timer(lambda: pickle.loads(pickle.dumps(content)))
    table.row(name, timer(lambda: pickle.loads(pickle.dumps(many))), "its bytes", floor)


def measure(table: Table) -> None:
    for name, sequence in (("640x480", table.campus), ("1080p", table.street)):
        calls(table, name, sequence)
        detecting(table, name, sequence)
    work = update(table.campus)
    table.row("Python, 2 threads", on_threads(work, 2), "1 thread", on_threads(work, 1))
    pickling(table, 1024)
