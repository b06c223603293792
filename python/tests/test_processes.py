"""Forks and exits, each in a Python of its own."""

import subprocess
import sys

import pytest

START = """
import multiprocessing, threading, numpy, kcf
frame = numpy.random.default_rng(0).integers(0, 256, (240, 320, 3), numpy.uint8)
boxes = [(x, 90, 40, 48) for x in (30, 90, 150, 210)]
"""


def run(script: str) -> str:
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", START + script],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_forked_worker_goes_on_with_its_parents_tracker() -> None:
    script = """
tracker = kcf.MultiTracker(threads=2, long_term=True)
for box in boxes:
    tracker.add(frame, box)
tracker.update(frame)
def step():
    return [result.box for result in tracker.update(numpy.roll(frame, 3, axis=1))]
with multiprocessing.get_context("fork").Pool(1) as pool:
    found = pool.apply_async(step).get(60)
print(found == step(), abs(found[0][0] - 33) < 1)
"""
    assert run(script) == "True True\n"


@pytest.mark.parametrize(
    "call",
    [
        "tracker.update(frame)",
        "kcf.Tracker(preset='accurate').init(frame, boxes[0])",
        "kcf.integral(frame[..., 0])",
        "tracker.update(Slow())",
    ],
)
def test_python_exits_while_daemon_threads_are_in_a_call(call: str) -> None:
    script = f"""
import time
class Slow:  # keeps a call in Python code, where the GIL changes hands
    def __dlpack_device__(self):
        return frame.__dlpack_device__()
    def __dlpack__(self, **options):
        time.sleep(0.001)
        return frame.__dlpack__(**options)
started = threading.Barrier(4)
def work():
    tracker = kcf.Tracker()
    tracker.init(frame, boxes[0])
    {call}
    started.wait()
    while True:
        {call}
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait(60)
time.sleep(0.05)
print("done")
"""
    assert run(script) == "done\n"
