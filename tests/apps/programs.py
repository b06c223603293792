"""What the tests of the programs share. KCF_BIN names the folder that holds the programs."""

import atexit
import functools
import os
import resource
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["KCF_BIN"]).resolve()
SANITIZED = bool(os.environ.get("KCF_SANITIZE"))
FRAMES = 12
PATIENCE = 120  # seconds, on a busy machine


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


@functools.cache
def rendered(extension):
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    subprocess.run([BIN / "render_scene", folder.name, str(FRAMES), extension], check=True)
    return Path(folder.name)


def environment(**changes):
    """Ours, without a display, a library path or a TraX client."""
    dropped = ("DISPLAY", "WAYLAND_DISPLAY", "LD_LIBRARY_PATH", "TRAX")
    return {k: v for k, v in os.environ.items() if not k.startswith(dropped)} | changes


def numbers(line):
    return [float(word) for word in line.split(",")]


def rows(path):
    return [numbers(line) for line in path.read_text().splitlines()]


def joined(box):
    return ",".join(map(str, box))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class ProgramTest(unittest.TestCase):
    """Runs in an empty folder, `root`, that holds a rendered sequence, `folder`."""

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="kcf 跟踪 "))
        self.addCleanup(shutil.rmtree, self.root)
        self.folder = self.copy_scene("balloon")
        self.truth = rows(self.folder / "groundtruth.txt")
        self.images = sorted((self.folder / "img").iterdir())
        self.box = joined(self.truth[0])

    def copy_scene(self, name, extension=".jpg"):
        return Path(shutil.copytree(rendered(extension), self.root / name))

    def start(self, program, *arguments, env=None, **options):
        defaults = {"cwd": self.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            env=environment(**(env or {})),
            encoding="utf-8",
            **(defaults | options),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, code=0, naming=()):
        """Checks the exit code and the words on standard error, and returns standard output."""
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, errors)
        for word in naming:
            self.assertIn(word, errors)
        return output

    def vot(self, *arguments, code=0, naming=(), **options):
        return self.finish(self.start("kcf_vot", *arguments, **options), code, naming)

    def kcf(self, *arguments, code=0, naming=(), **options):
        return self.finish(self.start("kcf", *arguments, **options), code, naming)

    def assert_follows(self, boxes, truth=None, tolerance=5):
        truth = self.truth if truth is None else truth
        self.assertTrue(truth, "there is nothing to follow")
        self.assertEqual(len(boxes), len(truth))
        for box, label in zip(boxes, truth, strict=True):
            error = max(abs(a - b) for a, b in zip(box, label, strict=True))
            self.assertLess(error, tolerance, f"{box} is not {label}")
