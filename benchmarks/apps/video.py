#!/usr/bin/env python3
"""Measures kcf_vot on video: its time beside ffmpeg's, or its memory over a long live stream."""

import argparse
import http.server
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from process import run

MOST_DECODERS = 8  # as in the programs
FPS = 25
STREAM = f"-f lavfi -i testsrc2=s=160x120:r={FPS}:d=60 -c:v libx264 -preset ultrafast -f mpegts -"


def seconds(*command: str | Path) -> tuple[float, float]:
    """A process's elapsed time, and that of all its threads on the CPU."""
    before = os.times()
    elapsed = run(*command)[0]
    after = os.times()
    user = after.children_user - before.children_user
    return elapsed, user + after.children_system - before.children_system


def compare_time(programs: Path, video: Path, box: str, repeats: int, scratch: str) -> None:
    threads = min(len(os.sched_getaffinity(0)), MOST_DECODERS)
    ffmpeg = ("ffmpeg", "-nostdin", "-v", "error", "-threads", str(threads), "-i", video)
    decoding, whole = [], []
    for _ in range(repeats):
        decoding.append(seconds(*ffmpeg, "-an", "-f", "null", "-"))
        whole.append(seconds(programs / "kcf_vot", video, f"-b{box}", f"-o{scratch}/boxes.txt"))
    print(f"{video}, {threads} threads, median of {repeats}")
    for i, kind in enumerate(("elapsed", "CPU time")):
        ours, baseline = (statistics.median(one[i] for one in runs) for runs in (whole, decoding))
        print(f"{kind}: ffmpeg {baseline:.3f} s, kcf_vot {ours:.3f} s, ratio {ours / baseline:.2f}")


def resident_mib(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def watch_memory(programs: Path, minutes: int, speed: float, scratch: str) -> None:
    """Serves one minute of video again and again in one connection, `speed` times too fast."""
    minute = subprocess.check_output(["ffmpeg", "-v", "error", *STREAM.split()])
    piece = len(minute) // 60 // FPS * 2

    class Camera(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            for done in range(1, minutes + 1):
                for start in range(0, len(minute), piece):
                    self.wfile.write(minute[start : start + piece])
                    time.sleep(60 / speed * piece / len(minute))
                if done == 1 or done % 10 == 0:
                    print(f"after {done} minutes of video: {resident_mib(process.pid):.1f} MiB")

    with http.server.HTTPServer(("127.0.0.1", 0), Camera) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        output = Path(scratch, "boxes.txt")
        command = [f"{programs}/kcf_vot", url, "-b60,40,32,32", "--reconnect=0", f"-o{output}"]
        with subprocess.Popen(command) as process:
            server.handle_request()
    print(f"{len(output.read_text().splitlines())} of {minutes * 60 * FPS} frames were tracked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with kcf_vot")
    modes = parser.add_subparsers(dest="mode", required=True)
    timing = modes.add_parser("time")
    timing.add_argument("video", type=Path)
    timing.add_argument("box", help="x,y,w,h in its first frame")
    timing.add_argument("--repeats", type=int, default=5)
    memory = modes.add_parser("memory")
    memory.add_argument("--minutes", type=int, default=60)
    memory.add_argument("--speed", type=float, default=60)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.mode == "time":
            compare_time(given.bin.resolve(), given.video, given.box, given.repeats, scratch)
        else:
            watch_memory(given.bin.resolve(), given.minutes, given.speed, scratch)


if __name__ == "__main__":
    main()
