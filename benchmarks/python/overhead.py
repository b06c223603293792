"""Times a Python update against the C++ call, and two Python threads against one.

PYTHONPATH=BUILD/python python benchmarks/python/overhead.py BUILD
"""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import perf_counter

import numpy as np

import kcf

ROUNDS = 41
BOX = np.array([280, 200, 64, 64], np.float32)

# 640x480 frames of a texture that moves back and forth by (3, 2) pixels.
_texture = np.random.default_rng(0).integers(0, 256, (130, 170, 3), np.uint8)
_texture = _texture.repeat(4, axis=0).repeat(4, axis=1)
FRAMES = np.stack([_texture[i % 2 * 2 :, i % 2 * 3 :][:480, :640] for i in range(200)])


def python_update() -> float:
    tracker = kcf.Tracker(threads=1)
    tracker.init(FRAMES[0], BOX.tolist())
    seconds = []
    for frame in FRAMES[1:]:
        start = perf_counter()
        tracker.update(frame)
        seconds.append(perf_counter() - start)
    return median(seconds)


def cpp_update(baseline: ctypes.CDLL) -> float:
    seconds = np.empty(len(FRAMES) - 1)
    baseline.time_updates(FRAMES.ctypes, *FRAMES.shape[:3], BOX.ctypes, seconds.ctypes)
    return float(np.median(seconds))


def speedup(work: Callable[[], float]) -> float:
    """How many times as fast two threads get through the same videos as one."""
    seconds = []
    for threads in (1, 2):
        start = perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: work(), range(4)))
        seconds.append(perf_counter() - start)
    return seconds[0] / seconds[1]


def main(build: str) -> None:
    baseline = ctypes.CDLL(f"{build}/lib/libpython_baseline.so")
    # The two take turns, so that a change in the machine's speed meets both.
    pairs = [(python_update(), cpp_update(baseline)) for _ in range(ROUNDS)]
    python, cpp = (1e6 * median(times) for times in zip(*pairs, strict=True))
    ratio = median(a / b for a, b in pairs)
    print(f"median update: Python {python:.1f} us, C++ {cpp:.1f} us, ratio {ratio:.3f}")

    pairs = [(speedup(python_update), speedup(lambda: cpp_update(baseline))) for _ in range(ROUNDS)]
    python, cpp = map(median, zip(*pairs, strict=True))
    print(f"median speed-up of two threads: Python {python:.2f}, C++ {cpp:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
