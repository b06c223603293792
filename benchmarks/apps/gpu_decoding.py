#!/usr/bin/env python3
"""Measures the programs with the GPU's decoders: many videos at once, and a folder of JPEG files.

A rate counts from the first line of output to the last, which leaves out the start-up.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from process import lengthen

import kcf

STREAMS = 16
BOXES = [(200 + 330 * x, 100 + 230 * y, 80, 160) for x in range(5) for y in range(4)]
MOST_FRAMES = 1_000  # that get detections
JPEG_FRAMES = 8_000


def timed_rows(*command: str | Path) -> tuple[list[list[str]], float]:
    """A program's CSV rows, and the seconds from the first of them to the last."""
    chunks: list[bytes] = []
    times: list[float] = []
    with subprocess.Popen(
        [*command, "--format=csv", "-o-"], stdout=subprocess.PIPE, bufsize=0
    ) as p:
        assert p.stdout is not None
        while chunk := p.stdout.read(1 << 20):
            chunks.append(chunk)
            if b"tracking" in chunk or times:
                times.append(time.perf_counter())
    if p.returncode != 0:
        raise SystemExit(f"{command[0]} failed")
    rows = [line.split(",") for line in b"".join(chunks).decode().splitlines()[1:]]
    return rows, times[-1] - times[0]


def rate_in_python(videos: list[Path]) -> float:
    """Of the same work, written with `kcf.Video` and `kcf.mot.Tracker`."""
    rows = np.array([(x, y, x + w, y + h) for x, y, w, h in BOXES], float)
    tracker = kcf.mot.Tracker(backend="cuda")
    times = []
    for pictures in zip(*(kcf.Video(video, "cuda") for video in videos), strict=True):
        tracker.update_many({i: (picture, rows) for i, picture in enumerate(pictures)})
        times.append(time.perf_counter())
    return (len(times) - 1) * len(videos) / (times[-1] - times[0])


def measure_videos(programs: Path, video: Path, scratch: Path) -> None:
    """The detector finds the same 20 boxes in every frame of each stream."""
    detections = scratch / "detections.txt"
    lines = (f"{n + 1},-1,{x},{y},{w},{h},1\n" for n in range(MOST_FRAMES) for x, y, w, h in BOXES)
    detections.write_text("".join(lines))
    videos = [video] * STREAMS
    alone = float(subprocess.check_output([programs / "decode_only", *videos]))
    flags = ["--backend=cuda", "--decoder=cuda", *[f"--detections={detections}"] * STREAMS]
    rows, seconds = timed_rows(programs / "kcf", "mot", *videos, *flags)
    frames = int(rows[-1][0]) * STREAMS
    print(f"{STREAMS} x {video.name}, {frames} frames, {len(rows) / frames:.1f} tracks in each")
    rate = frames / seconds
    print(f"decoding alone {alone:.0f} frames/s, kcf mot {rate:.0f}, ratio {rate / alone:.2f}")
    python = rate_in_python(videos)
    print(f"Python {python:.0f} frames/s, {python / rate:.2f} of kcf mot's")


def measure_images(programs: Path, sequence: Path, scratch: Path) -> None:
    folder = lengthen(sequence, JPEG_FRAMES, scratch / "long")
    for decoder in ("cuda", "cpu"):
        flags = ["--backend=cuda", f"--decoder={decoder}"]
        rows, seconds = timed_rows(programs / "kcf_vot", folder, *flags)
        print(f"{sequence.name}, --decoder={decoder}: {len(rows) / seconds:.0f} frames/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with kcf, kcf_vot and decode_only")
    parser.add_argument("input", type=Path, help="a 1080p video, or a sequence as process.py takes")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure = measure_images if given.input.is_dir() else measure_videos
        measure(given.bin.resolve(), given.input, Path(scratch))


if __name__ == "__main__":
    main()
