#!/usr/bin/env python3
"""Draws the plots in the docs from the benchmarks' output. Needs matplotlib.

{ peers_benchmark SEQUENCES; versus_nano.py SEQUENCES MODELS OUT
  kcf eval SEQUENCES --results OUT/TrackerNano --results OUT/hybrid
} | plot.py peers docs/images/accuracy-speed.svg
swarm_benchmark curve | plot.py curve docs/images/throughput.svg
"""

import csv
import re
import sys
from typing import Any

import matplotlib.pyplot as plt


def peers(text: str) -> dict[str, tuple[float, float]]:
    """Each tracker's speed and AUC. `standard` is in both runs, and links their speeds."""
    rows = re.findall(r"^  (.+?) +AUC ([\d.]+),.* ([\d.]+)x CSRT", text, re.M)
    points = {name: (float(ratio), float(auc)) for name, auc, ratio in rows if " with" not in name}
    times = {name: float(ms) for name, ms in re.findall(r"^(\w+): ([\d.]+) ms", text, re.M)}
    for name, auc in re.findall(r"^(TrackerNano|hybrid) +([\d.]+)", text, re.M):
        speed = points["kcf standard"][0] * times["standard"] / times[name]
        points[f"{'kcf' if name == 'hybrid' else 'OpenCV'} {name}"] = (speed, float(auc))
    return points


def draw_peers(axes: Any, text: str) -> None:
    for name, point in peers(text).items():
        axes.scatter(*point, s=50, color="C0" if name.startswith("kcf") else "grey")
        rise = -15 if name == "kcf standard" else 8  # clear of accurate's
        axes.annotate(name, point, xytext=(0, rise), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Speed on one thread, times CSRT's", ylabel="Success AUC")
    axes.margins(0.15)


def draw_curve(axes: Any, text: str) -> None:
    rows = list(csv.DictReader(text.splitlines()))
    for backend in dict.fromkeys(row["backend"] for row in rows):
        own = [row for row in rows if row["backend"] == backend]
        targets = [int(row["targets"]) for row in own]
        axes.loglog(targets, [float(row["updates_per_second"]) for row in own], "o-", label=backend)
    axes.set(xlabel="Targets", ylabel="Updates a second")
    axes.legend()


def main() -> None:
    plots = {"peers": draw_peers, "curve": draw_curve}
    if len(sys.argv) != 3 or sys.argv[1] not in plots:
        sys.exit(__doc__)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kcf"})
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    plots[sys.argv[1]](axes, sys.stdin.read())
    axes.grid(alpha=0.3)
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
