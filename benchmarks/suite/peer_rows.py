"""The presets and the vision operators beside OpenCV's, from the programs that compare them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from table import Table

FRAMES = 20  # of each sequence


def output_of(table: Table, *command: str | Path) -> str:
    return subprocess.check_output(
        command,
        text=True,
        env=os.environ | {"KCF_DATA": str(table.data), "OPENCV_LOG_LEVEL": "ERROR"},
    )


def show_speed(name: str, own: float, peer: str, theirs: float, table: Table) -> None:
    table.show(name, own / 1e3, peer, theirs / 1e3, f"{theirs / own:.1f} times as fast")


def presets(table: Table) -> None:
    sequences = table.data / "sequences"
    if table.wants("sequences, against CSRT"):
        lines = output_of(table, table.build / "bin/peers_benchmark", sequences, str(FRAMES))
        times = {name: float(ms) for name, ms in re.findall(r"  (.+?) +AUC.* ([\d.]+) ms", lines)}
        for preset in ("classic", "standard", "accurate"):
            name = f"sequences, against CSRT, {preset}"
            show_speed(name, times[f"kcf {preset}"], "CSRT", times["OpenCV CSRT"], table)
    if table.wants("sequences, against TrackerNano"):
        script = Path(__file__).parent.parent / "tracking/versus_nano.py"
        folders = (sequences, table.data / "models", table.scratch)
        lines = output_of(table, sys.executable, script, *folders, str(FRAMES))
        times = {name: float(ms) for name, ms in re.findall(r"(\w+): ([\d.]+) ms", lines)}
        name = "sequences, against TrackerNano, hybrid"
        show_speed(name, times["hybrid"], "TrackerNano", times["TrackerNano"], table)


def operators(table: Table) -> None:
    """Each is named WORKLOAD/WHOSE. kcf's first has the best instruction set."""
    program = table.build / "bin/vision_benchmark"
    chosen: dict[str, dict[bool, str]] = {}
    for name in output_of(table, program, "--benchmark_list_tests").split():
        workload, whose = name.split("/")
        if table.wants(f"vision, {workload}"):
            chosen.setdefault(workload, {}).setdefault(whose.startswith("kcf"), name)
    for workload, pair in chosen.items():
        flags = [f"filter=^({pair[True]}|{pair[False]})$", "format=json", "min_time=0.1"]
        report = output_of(table, program, *(f"--benchmark_{flag}" for flag in flags))
        times = {run["name"]: run["cpu_time"] / 1e3 for run in json.loads(report)["benchmarks"]}
        peer = pair[False].split("/")[1]
        table.show(f"vision, {workload}", times[pair[True]], peer, times[pair[False]])


def measure(table: Table) -> None:
    presets(table)
    operators(table)
