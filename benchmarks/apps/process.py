#!/usr/bin/env python3
"""Measures the whole kcf_vot process: its time beside decoding alone, and its memory by length.

SEQUENCE holds img/*.jpg and groundtruth.txt with a line for each.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def run(*command: str | Path) -> tuple[float, float]:
    """A process's seconds from start to exit, and its peak resident memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def lengthen(sequence: Path, frames: int, folder: Path) -> Path:
    """Links a sequence of `frames` frames that plays `sequence` back and forth."""
    labels = (sequence / "groundtruth.txt").read_text().splitlines()
    pairs = list(zip(sorted(sequence.resolve().glob("img/*.jpg")), labels, strict=True))
    played = list(itertools.islice(itertools.cycle(pairs + pairs[-2:0:-1]), frames))
    (folder / "img").mkdir(parents=True)
    for number, (image, _) in enumerate(played, 1):
        (folder / f"img/{number:08}.jpg").symlink_to(image)
    (folder / "groundtruth.txt").write_text("".join(f"{label}\n" for _, label in played))
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with kcf_vot and decode_only")
    parser.add_argument("sequence", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--lengths", type=int, nargs="*", default=[1_000, 10_000])
    arguments = parser.parse_args()
    programs, sequence = arguments.bin.resolve(), arguments.sequence

    with tempfile.TemporaryDirectory() as scratch:
        kcf_vot = (programs / "kcf_vot", "-o", Path(scratch, "boxes.txt"))
        decoding, whole = [], []
        for _ in range(arguments.repeats):
            decoding.append(float(subprocess.check_output([programs / "decode_only", sequence])))
            whole.append(run(*kcf_vot, sequence)[0])
        ours, baseline = statistics.median(whole), statistics.median(decoding)
        print(f"{sequence.name}, {len(os.sched_getaffinity(0))} cores, median of {len(whole)}")
        print(f"decoding {baseline:.3f} s, kcf_vot {ours:.3f} s, ratio {ours / baseline:.2f}")

        for frames in arguments.lengths:
            seconds, memory = run(*kcf_vot, lengthen(sequence, frames, Path(scratch, str(frames))))
            print(f"{frames} frames: {seconds:.2f} s, peak memory {memory:.1f} MiB")


if __name__ == "__main__":
    main()
