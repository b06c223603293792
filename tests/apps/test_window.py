"""Drives kcf_vot's window on a virtual display, with real key presses and mouse drags."""

import os
import shutil
import subprocess
import time
import unittest

from programs import FRAMES, ProgramTest, environment, numbers, rows, wait_until


@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
class Window(ProgramTest):
    def setUp(self):
        super().setUp()
        self.output = self.folder / "output.txt"
        self.use_screen("1920x1080")

    def use_screen(self, size):
        reader, writer = os.pipe()
        command = ["Xvfb", "-displayfd", str(writer), "-noreset", "-screen", "0", f"{size}x24"]
        server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        os.close(writer)
        with open(reader) as number:
            self.display = {"DISPLAY": f":{number.readline().strip()}"}

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        env = environment(**self.display)
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    def find(self, title):
        return wait_until(lambda: self.xdotool("search", "--onlyvisible", "--name", f"^{title}$"))

    def open(self, *flags, size="1280x720"):
        self.process = self.start("kcf_vot", self.folder, *flags, env=self.display)
        self.window = self.find("kcf_vot")
        wait_until(lambda: size in self.xdotool("getwindowgeometry", self.window))

    def press(self, key):
        self.xdotool("windowfocus", "--sync", self.window, "key", key)

    def step(self, key):
        """Presses a key in a paused window, and waits until that frame's line is written."""
        done = self.lines()
        self.press(key)
        wait_until(lambda: self.lines() > done)

    def lines(self):
        return len(rows(self.output)) if self.output.exists() else 0

    def drag(self, box, done):
        """Drags until it is taken, since nothing shows from outside when the window is ready."""
        x, y, w, h = map(round, box)
        move = ["mousemove", "--window", self.window]

        def attempt():
            self.xdotool(*move, x, y, "mousedown", 1, *move, x + w, y + h, "mouseup", 1)
            time.sleep(0.5)
            return done()

        wait_until(attempt)

    def test_it_plays_to_the_end(self):
        self.vot("-v", self.folder, env=self.display)
        self.assert_follows(rows(self.output))

    def test_a_bare_box_is_drawn_with_the_mouse(self):
        self.open("--box")
        self.drag(self.truth[0], self.lines)
        self.finish(self.process)
        self.assert_follows(rows(self.output))

    def test_a_frame_larger_than_the_screen_is_shrunk_and_drawn_on_in_its_own_pixels(self):
        self.use_screen("800x400")
        self.open("--box", size="640x360")
        self.drag([value / 2 for value in self.truth[0]], self.lines)
        self.finish(self.process)
        self.assert_follows(rows(self.output))

    def test_the_keys_stop_restart_and_quit(self):
        self.open("-v0", "-B", "drawn.txt")
        for key in ("space", "o", "space"):
            self.step(key)
        self.press("i")
        self.drag(self.truth[3], lambda: self.lines() == 4)
        self.step("q")
        self.finish(self.process)

        boxes = rows(self.output)
        self.assertEqual(boxes[1:3], [[0, 0, 0, 0]] * 2)
        self.assert_follows(boxes[3:], self.truth[3:5])
        stop, restart = (self.root / "drawn.txt").read_text().splitlines()
        self.assertEqual(stop, "2:-1,-1,-1,-1")
        self.assertEqual(numbers(restart.removeprefix("4:")), boxes[3])

    def test_the_debug_views_open_and_change_no_result(self):
        expected = self.vot(self.folder, "-o-")
        for flag, title in (("-p", "kcf patches"), ("--visual_debug=r", "kcf responses")):
            self.open("-v0", flag, "--preset=classic")
            self.step("space")
            self.find(title)
            self.step("Escape")
            self.finish(self.process)
            self.assertLess(self.lines(), FRAMES)
            self.output.unlink()
            self.assertEqual(self.vot(self.folder, "-o-", flag, env=self.display), expected)
