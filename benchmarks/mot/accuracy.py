#!/usr/bin/env python3
"""Scores kcf mot on MOTChallenge sequences with TrackEval (pip install trackeval==1.3.0).

It prints the pooled HOTA with the detector on every frame, every 5th and every 10th. Then it takes
the true boxes of every 15th frame as detections, and prints F1 beside that of holding them. Flags
that are not known here go to kcf mot.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA

Rows = NDArray[np.float64]  # MOTChallenge's: frame, id, x, y, w, h, score, ...
TRUTH_EVERY = 15


def read(path: Path) -> Rows:
    return np.loadtxt(path, delimiter=",", ndmin=2)


def write(path: Path, rows: Rows) -> None:
    np.savetxt(path, np.c_[rows[:, :7], np.full((len(rows), 3), -1)], "%.7g", ",")


def has_classes(sequence: Path) -> bool:
    return bool(read(sequence / "gt/gt.txt").shape[1] == 9)


def true_boxes(sequence: Path) -> Rows:
    rows = read(sequence / "gt/gt.txt")
    is_person = rows[:, 7] == 1 if has_classes(sequence) else True
    return np.asarray(rows[(rows[:, 6] != 0) & is_person])


def track(command: list[str], sequence: Path, detections: Rows, every: int, out: Path) -> None:
    frames = np.arange(1, read(sequence / "gt/gt.txt")[:, 0].max() + 1, every)
    ran = np.c_[frames, np.zeros((len(frames), 6))]  # An empty box says that the detector ran.
    write(out / "detections", np.r_[ran, detections[np.isin(detections[:, 0], frames), :7]])
    flags = ["--detections", out / "detections", "-o", out / f"{sequence.name}.txt"]
    subprocess.run(list(map(str, [*command, sequence, *flags])), check=True)


def hold(sequence: Path, out: Path) -> None:
    truth = true_boxes(sequence)
    seen = truth[truth[:, 0] % TRUTH_EVERY == 1, :7]
    held = np.concatenate([seen + [later, 0, 0, 0, 0, 0, 0] for later in range(TRUTH_EVERY)])
    write(out / f"{sequence.name}.txt", held[held[:, 0] <= truth[:, 0].max()])


def pooled(metric: Any, sequences: list[Path], out: Path) -> Any:
    results = {}
    for sequence in sequences:
        name = sequence.name
        settings = {
            "BENCHMARK": "MOT17" if has_classes(sequence) else "MOT15",
            "GT_FOLDER": str(sequence.parent),
            "SEQ_INFO": {name: None},
            "TRACKERS_FOLDER": str(out),
            "TRACKERS_TO_EVAL": [""],
            "TRACKER_SUB_FOLDER": "",
        }
        data = MotChallenge2DBox(settings | {"SKIP_SPLIT_FOL": True, "PRINT_CONFIG": False})
        boxes = data.get_preprocessed_seq_data(data.get_raw_seq_data("", name), "pedestrian")
        results[name] = metric.eval_sequence(boxes)
    return metric.combine_sequences(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("kcf", help="the program")
    parser.add_argument("data", type=Path, help="holds <name>/ with images, det/ and gt/")
    arguments, flags = parser.parse_known_args()
    command = [arguments.kcf, "mot", *flags]
    sequences = sorted(path.parents[1] for path in arguments.data.glob("*/det/det.txt"))
    if not sequences:
        parser.error(f"{arguments.data} holds no <name>/det/det.txt")

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        for every in (1, 5, 10):
            for sequence in sequences:
                track(command, sequence, read(sequence / "det/det.txt"), every, out)
            hota = 100 * pooled(HOTA(), sequences, out)["HOTA"].mean()
            print(f"Detector on every {every}: HOTA {hota:.1f}", flush=True)

        clear = CLEAR({"PRINT_CONFIG": False})
        for sequence in sequences:
            track(command, sequence, true_boxes(sequence), TRUTH_EVERY, out)
        tracked = pooled(clear, sequences, out)["CLR_F1"]
        for sequence in sequences:
            hold(sequence, out)
        held = pooled(clear, sequences, out)["CLR_F1"]
        print(f"True boxes on every {TRUTH_EVERY}: F1 {tracked:.3f}; holding them {held:.3f}")


if __name__ == "__main__":
    main()
