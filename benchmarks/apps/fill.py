#!/usr/bin/env python3
"""Measures `kcf fill` on labelled sequences, beside linear interpolation of the same keyframes.

DATASET holds folders with groundtruth.txt, or with MOTChallenge's gt/gt.txt. Flags that are not
listed go to `kcf fill`.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
POOR = 0.5


def read_labels(path: Path) -> Boxes:
    """Rows of x, y, w, h: a polygon's bounds, and NaN where the target is absent."""
    boxes = []
    for line in filter(str.strip, path.read_text().splitlines()):
        row = np.array(line.replace(",", " ").split(), float)
        if len(row) > 4:
            corners = row.reshape(-1, 2)
            row = np.concatenate([corners.min(0), np.ptp(corners, 0)])
        boxes.append(row if len(row) == 4 and (row[2:] > 0).all() else np.full(4, np.nan))
    return np.array(boxes)


def overlaps(a: Boxes, b: Boxes) -> Boxes:
    sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    shared = sides.clip(0).prod(1)
    return np.asarray(shared / (a[:, 2:].prod(1) + b[:, 2:].prod(1) - shared))


def read_rows(folder: Path) -> Boxes:
    """Rows of frame, id, x, y, w, h, by frame."""
    if (folder / "gt/gt.txt").exists():
        rows = np.loadtxt(folder / "gt/gt.txt", delimiter=",")
        rows = rows[rows[:, 6] != 0, :6]
    else:
        boxes = read_labels(folder / "groundtruth.txt")
        rows = np.column_stack([1 + np.arange(len(boxes)), np.ones(len(boxes)), boxes])
    rows = rows[(rows[:, 4:] > 0).all(1)]
    return np.asarray(rows[np.argsort(rows[:, 0], kind="stable")])


def measure(command: list[str], folder: Path, every: int) -> Boxes:
    """For each label between keyframes: the two overlaps, and the confidence."""
    labels = read_rows(folder)
    is_key = (labels[:, 0] - 1) % every == 0
    with tempfile.NamedTemporaryFile("w") as file:
        np.savetxt(file.name, labels[is_key], "%.10g", ",")
        footage = next(folder.glob("*.mp4"), folder)
        flags = [str(footage), "--keyframes", file.name, "--review=0", "-o-"]
        output = subprocess.check_output([*command, *flags], text=True)
    rows = np.loadtxt(output.splitlines(), delimiter=",", ndmin=2)
    tables = []
    for number in np.unique(labels[is_key, 1]):
        keys, truth = (labels[(labels[:, 1] == number) & kind] for kind in (is_key, ~is_key))
        truth = truth[(truth[:, 0] > keys[0, 0]) & (truth[:, 0] < keys[-1, 0])]
        filled = rows[rows[:, 1] == number][(truth[:, 0] - keys[0, 0]).astype(int)]
        line = np.column_stack([np.interp(truth[:, 0], keys[:, 0], side) for side in keys.T[2:]])
        scores = [overlaps(boxes, truth[:, 2:]) for boxes in (filled[:, 2:6], line)]
        tables.append(np.column_stack([*scores, filled[:, 6]]))
    return np.concatenate(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcf", help="the program")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--every", type=int, default=30, help="frames from keyframe to keyframe")
    arguments, flags = parser.parse_known_args()
    tables = []
    for folder in sorted(filter(Path.is_dir, arguments.dataset.iterdir())):
        table = measure([arguments.kcf, "fill", *flags], folder, arguments.every)
        if len(table) > 0:
            tables.append(table)
            print(f"{folder.name:30} {table[:, 0].mean():.3f}  linear {table[:, 1].mean():.3f}")
    ours, linear, _ = np.mean([table.mean(0) for table in tables], 0)
    print(f"{f'mean of {len(tables)}':30} {ours:.3f}  linear {linear:.3f}")
    frames = np.concatenate(tables)
    poor = frames[np.argsort(frames[:, 2], kind="stable"), 0] < POOR
    caught = poor[: len(poor) // 10].sum() / poor.sum()
    print(
        f"{poor.mean():.1%} of frames are below {POOR}; the least confident tenth has {caught:.0%}"
    )


if __name__ == "__main__":
    main()
