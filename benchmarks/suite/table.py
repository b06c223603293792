"""Times things in turns, and prints them as library_benchmark does."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Timer = Callable[[], float]


def duration(seconds: float) -> str:
    if seconds < 1e-5:
        return f"{1e6 * seconds:.2f} us"
    return f"{1e6 * seconds:.0f} us" if seconds < 1e-2 else f"{1e3 * seconds:.1f} ms"


def timer(call: Callable[[], object]) -> Timer:
    """Of the processor's time in this process."""

    def seconds() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return seconds


def program(*command: str | Path) -> Timer:
    """Of the processor's time in that program, from its start to its exit."""

    def seconds() -> float:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        return usage.ru_utime + usage.ru_stime

    return seconds


def decoding(video: Path) -> Timer:
    return program("ffmpeg", "-nostdin", "-v", "error", "-i", video, "-f", "null", "-")


@dataclass
class Table:
    build: Path
    data: Path
    scratch: Path
    filters: list[str]
    rounds: int

    @property
    def street(self) -> Path:
        """1080p, 449 frames, about nine people."""
        return self.data / "mot/MOT17-11-val"

    @property
    def campus(self) -> Path:
        """640x480, 71 frames, about five people."""
        return self.data / "mot/TUD-Campus"

    @property
    def detector(self) -> Path:
        return self.data / "models/yolox-nano/yolox_nano.onnx"

    def wants(self, name: str) -> bool:
        return not self.filters or any(part in name for part in self.filters)

    def row(self, name: str, own: Timer, baseline: str, theirs: Timer) -> None:
        """The two take turns, so that a change in the machine's speed meets both."""
        if self.wants(name):
            pairs = [(own(), theirs()) for _ in range(self.rounds)]
            self.show(name, median(a for a, _ in pairs), baseline, median(b for _, b in pairs))

    def show(self, name: str, own: float, baseline: str, theirs: float, note: str = "") -> None:
        ratio = f"{own / theirs:7.2f} x {baseline}, {duration(theirs)}"
        print(f"{name:46} {duration(own):>10} {ratio}{note and '; '}{note}", flush=True)
