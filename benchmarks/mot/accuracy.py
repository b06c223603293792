#!/usr/bin/env python3
"""Scores kcf mot with py-motmetrics, beside holding the last detections.

The true boxes of every 15th frame are the detections, without their ids. Flags that are not known
here go to kcf mot.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import crossing_scene
import motmetrics
import numpy as np
from numpy.typing import NDArray

EVERY = 15
Boxes = NDArray[np.float64]  # x, y, w, h along the last axis; NaN for an absent target
Tracks = list[tuple[list[int], Boxes]]  # the ids and the boxes of each frame


def overlaps(first: Boxes, second: Boxes) -> NDArray[np.float64]:
    a, b = first[:, None], second[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = (ends - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(-1)
    return np.asarray(shared / (a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared))


def present(boxes: Boxes) -> tuple[list[int], Boxes]:
    ids = [i for i, box in enumerate(boxes) if box[2] > 0 and box[3] > 0]
    return ids, boxes[ids]


def run_kcf(command: list[str], folder: Path, truth: Boxes) -> Tracks:
    with tempfile.TemporaryDirectory() as scratch:
        detections, output = Path(scratch, "detections.txt"), Path(scratch, "tracks.txt")
        rows = [
            f"{index + 1},-1,{x},{y},{w},{h},1,-1,-1,-1\n"
            for index in range(0, len(truth), EVERY)
            for x, y, w, h in sorted(present(truth[index])[1].tolist())
        ]
        detections.write_text("".join(rows))
        subprocess.run([*command, folder, "--detections", detections, "-o", output], check=True)
        table = motmetrics.io.loadtxt(output, fmt="mot15-2D").reset_index()
    table[["X", "Y"]] += 1  # The reader takes 1 off.
    frames = (table[table.FrameId == index + 1] for index in range(len(truth)))
    return [(list(f.Id), f[["X", "Y", "Width", "Height"]].to_numpy(float)) for f in frames]


def hold(truth: Boxes) -> Tracks:
    """The baseline. It is given the true ids, which kcf mot is not."""
    return [present(truth[index - index % EVERY]) for index in range(len(truth))]


def score(truth: Boxes, tracks: Tracks) -> dict[str, float]:
    """F1 and IDF1 at an overlap of 0.5, and the switches of id."""
    events = motmetrics.MOTAccumulator(auto_id=True)
    for labels, (ids, boxes) in zip(truth, tracks, strict=True):
        true_ids, true_boxes = present(labels)
        overlap = overlaps(true_boxes, boxes)
        events.update(true_ids, ids, np.where(overlap >= 0.5, 1 - overlap, np.nan))
    names = ["num_detections", "num_objects", "num_predictions", "idf1", "num_switches"]
    metrics = motmetrics.metrics.create().compute(events, metrics=names)
    hits, objects, predictions, idf1, switches = metrics.iloc[0][names]
    return {"F1": 2 * hits / (objects + predictions), "IDF1": idf1, "switches": switches}


def read_labels(path: Path) -> Boxes:
    """One target's boxes; a polygon counts as its bounds."""
    rows = [re.split(r"[,\s]+", line.strip()) for line in path.read_text().strip().splitlines()]
    labels = np.array(rows, float)
    if labels.shape[1] > 4:
        corners = labels.reshape(len(labels), -1, 2)
        labels = np.hstack([corners.min(1), np.ptp(corners, axis=1)])
    return labels[:, None]


def compare(title: str, command: list[str], runs: dict[Path, Boxes]) -> None:
    print(f"{title:24}{'F1':>8}{'held':>8}{'IDF1':>8}{'held':>8}{'switches':>10}")
    line = "{:24}{:8.3f}{:8.3f}{:8.3f}{:8.3f}{:10.1f}"
    table = []
    for folder, truth in runs.items():
        ours, held = score(truth, run_kcf(command, folder, truth)), score(truth, hold(truth))
        table.append([ours["F1"], held["F1"], ours["IDF1"], held["IDF1"], ours["switches"]])
        print(line.format(folder.name, *table[-1]), flush=True)
    print(line.format("mean", *np.mean(table, axis=0)), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("kcf", help="the program")
    parser.add_argument("--sequences", type=Path, help="holds <name>/groundtruth.txt and images")
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3], help="of the scene")
    arguments, flags = parser.parse_known_args()
    command = [arguments.kcf, "mot", *flags]

    if arguments.sequences:
        labels = sorted(arguments.sequences.glob("*/groundtruth.txt"))
        if not labels:
            parser.error(f"{arguments.sequences} holds no <name>/groundtruth.txt")
        compare("Real sequences", command, {path.parent: read_labels(path) for path in labels})
    if arguments.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folders = {Path(scratch, f"seed {seed}"): seed for seed in arguments.seeds}
            runs = {folder: crossing_scene.render(folder, seed) for folder, seed in folders.items()}
            compare("20 crossing targets", command, runs)


if __name__ == "__main__":
    main()
