"""Command lines written against release 0203c39, and the files that it stored.

They must pass, unedited, with every later release. The argument is the folder of the programs.
"""

import csv
import functools
import json
import math
import os
import random
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(sys.argv.pop(1)).resolve()
STORED = Path(__file__).resolve().parent / "stored"
WIDTH, HEIGHT, FRAMES = 128, 96, 4
TIMEOUT = 300

# No window may open, and no toolkit is listening.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith("TRAX") and not name.endswith("DISPLAY")
}
SPEED = r"Average processing speed: \d+\.\d\dms \(\d+ fps\)"
FIGURES = {"name", "auc", "precision", "fps", "confidence_roc", "lost_on_good", "lost_on_bad"}
TRACKER_FLAGS = (
    "--backend cpu --device 0 --threads 1 --fit=64x64 --rotation=off --lost-threshold 0.01 "
    "--long-term --follow-camera --mapped-memory=off"
)
CASCADE_FLAGS = "--min-scale 1 --max-scale 1.01 --scales 1 --max-overlap 0.3"


def box(index):
    return [40 + 2 * index, 32 + index, 32, 32]


def box_text(index):
    return ",".join(map(str, box(index)))


def scene(index):
    """Rows of grey pixels, with a textured target at `box(index)`."""
    noise = random.Random(1)
    rows = [[int(16 * noise.random()) for _ in range(WIDTH)] for _ in range(HEIGHT)]
    texture = [70 + int(180 * noise.random()) for _ in range(64)]
    left, top, width, height = box(index)
    for y in range(height):
        rows[top + y][left : left + width] = [texture[y // 4 * 8 + x // 4] for x in range(width)]
    return rows


def pgm(rows):
    return b"P5 %d %d 255\n" % (len(rows[0]), len(rows)) + b"".join(map(bytes, rows))


def jpeg(rows):
    """Baseline grey JPEG, the one format that needs no media module. Sides are multiples of 8."""
    step = 4
    basis = [
        [math.cos((2 * x + 1) * u * math.pi / 16) / math.sqrt(4 if u else 8) for x in range(8)]
        for u in range(8)
    ]
    zigzag = sorted(
        ((v, u) for v in range(8) for u in range(8)), key=lambda p: (sum(p), p[1 - sum(p) % 2])
    )
    # Huffman codes of one length: 4 bits for DC, and 8 for AC.
    symbols = [0, 0xF0] + [16 * run + size for run in range(16) for size in range(1, 11)]

    def transform(block):
        return [[sum(map(float.__mul__, wave, row)) for row in block] for wave in basis]

    def amplitude(value):
        size = abs(value).bit_length()
        return format(value if value > 0 else value + 2**size - 1, f"0{size}b") if value else ""

    codes, previous = [], 0
    for top in range(0, len(rows), 8):
        for left in range(0, len(rows[0]), 8):
            block = [[p - 128.0 for p in row[left : left + 8]] for row in rows[top : top + 8]]
            spectrum = transform(transform(block))
            dc, *ac = (round(spectrum[v][u] / step) for v, u in zigzag)
            digits = amplitude(dc - previous)
            codes.append(f"{len(digits):04b}{digits}")
            previous, run = dc, 0
            for digits in map(amplitude, ac):
                if digits:
                    symbol = symbols.index(run % 16 * 16 + len(digits))
                    codes.append("00000001" * (run // 16) + f"{symbol:08b}{digits}")
                run = 0 if digits else run + 1
            codes.append("00000000" if run else "")
    bits = "".join(codes)
    bits += "1" * (-len(bits) % 8)
    segments = (
        (0xDB, bytes([0] + [step] * 64)),
        (0xC0, struct.pack(">BHH4B", 8, len(rows), len(rows[0]), 1, 1, 0x11, 0)),
        (0xC4, bytes([0x00, 0, 0, 0, 12] + [0] * 12 + list(range(12)))),
        (0xC4, bytes([0x10] + [0] * 7 + [len(symbols)] + [0] * 8 + symbols)),
        (0xDA, bytes([1, 1, 0, 0, 63, 0])),
    )
    head = b"".join(struct.pack(">BBH", 0xFF, kind, len(b) + 2) + b for kind, b in segments)
    scan = int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")
    return b"\xff\xd8" + head + scan + b"\xff\xd9"


@functools.cache
def frame(index):
    return jpeg(scene(index))


@functools.cache
def bright_square():
    """What stored/bright_square.xml finds, at 24,16,16,16."""
    return jpeg([[255 * (24 <= x < 40 and 16 <= y < 32) for x in range(64)] for y in range(48)])


@functools.cache
def has_media():
    """Whether the build has the optional module for video and for images other than JPEG."""
    return any(BIN.parent.glob("lib*/kcf/libkcf_media.so"))


def numbers(text):
    return [[float(word) for word in line.split(",")] for line in text.splitlines()]


class Case(unittest.TestCase):
    """Works in a new folder, which has the sequence data/walk and a copy of the stored files."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        shutil.copytree(STORED, self.root / "stored")
        self.write_frames("data/walk")
        self.labels = "".join(box_text(index) + "\n" for index in range(FRAMES))
        self.write("data/walk/groundtruth.txt", self.labels)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def write_frames(self, folder):
        for index in range(FRAMES):
            self.write(f"{folder}/{index + 1:04}.jpg", frame(index))

    def read(self, name):
        return (self.root / name).read_text()

    def assert_starts(self, name, magic):
        self.assertEqual((self.root / name).read_bytes()[: len(magic)], magic)

    def call(self, line, *codes, cwd=".", stdin="", env=None):
        """Runs a command line, which must exit with one of `codes`, by default 0."""
        program, *arguments = line.split()
        done = subprocess.run(
            [BIN / program, *arguments],
            cwd=self.root / cwd,
            env=ENVIRONMENT | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        self.assertIn(done.returncode, codes or (0,), f"{line}\n{done.stderr}")
        self.assertTrue(done.returncode == 0 or done.stderr, f"{line} gave no reason")
        self.assertNotIn("Sanitizer:", done.stderr)  # whose exit code is also 1
        return done

    def assert_near(self, found, expected, tolerance=4):
        self.assertEqual(len(found), len(expected), found)
        for a, b in zip(found, expected, strict=True):
            self.assertAlmostEqual(a, b, delta=tolerance, msg=f"{found} is not {expected}")

    def assert_follows(self, boxes, first=0):
        self.assertEqual(len(boxes), FRAMES - first)
        self.assertEqual(boxes[0], box(first))
        for index, found in enumerate(boxes, first):
            self.assert_near(found, box(index))

    def mot_rows(self, text):
        for line in text.splitlines():
            self.assertRegex(line, r"^[1-9]\d*,[1-9]\d*,(-?[\d.]+,){4}[01](\.\d+)?,-1,-1,-1$")
        return numbers(text)


class Vot(Case):
    def boxes(self, arguments):
        return numbers(self.call(f"kcf_vot {arguments} -o -").stdout)

    def test_folder_and_summary(self):
        last = self.call("kcf_vot", cwd="data/walk").stdout.splitlines()[-1]
        self.assertRegex(last, rf"^{SPEED}; Average accuracy: [01]\.\d\d$")
        self.assertGreater(float(last.split()[-1]), 0.7)
        self.assertRegex(self.read("data/walk/output.txt"), r"\A(\d+,\d+,\d+,\d+\n)+\Z")
        self.assert_follows(numbers(self.read("data/walk/output.txt")))
        (self.root / "data/walk/output.txt").unlink()
        self.assertTrue(self.call("kcf_vot -d data/walk").stderr)
        self.assert_follows(numbers(self.read("data/walk/output.txt")))

    def test_region_and_images(self):
        self.write("run/region.txt", box_text(0))
        self.write("images.txt", "".join(f"data/walk/{i + 1:04}.jpg\n" for i in range(FRAMES)))
        last = self.call("kcf_vot run/region.txt images.txt").stdout.splitlines()[-1]
        self.assertRegex(last, f"^{SPEED}$")
        self.assert_follows(numbers(self.read("run/output.txt")))
        self.call("kcf_vot --debug run/region.txt data/walk third.txt")
        self.assert_follows(numbers(self.read("third.txt")))

    def test_boxes(self):
        self.write_frames("bare")
        self.assert_follows(self.boxes(f"bare --box {box_text(0)} --format int"))
        self.call(f"kcf_vot bare --box={box_text(1)} --first-frame 2 --output boxes.txt")
        self.assert_follows(numbers(self.read("boxes.txt")), 1)

    def test_formats_of_one_target(self):
        done = self.call("kcf_vot data/walk --format=otb --when-lost guess -o-")
        self.assertRegex(done.stderr.splitlines()[-1], f"^{SPEED}")
        self.assertRegex(done.stdout, r"\A((\d+(\.\d{1,3})?,){3}\d+(\.\d{1,3})?\n)+\Z")
        self.assert_follows(numbers(done.stdout))
        corners = self.boxes("data/walk --format vot")
        self.assertEqual(corners[0], [40, 32, 72, 32, 72, 64, 40, 64])
        self.assert_near(corners[-1], [46, 35, 78, 35, 78, 67, 46, 67])

    def test_formats_of_several_targets(self):
        line = f"kcf_vot data/walk -b{box_text(0)} -b 44,36,24,24 -o -"
        order = [(index, target) for index in range(FRAMES) for target in (0, 1)]
        rows = self.mot_rows(self.call(f"{line} --format mot").stdout)
        self.assertEqual([(row[0] - 1, row[1] - 1) for row in rows], order)
        self.assert_follows([row[2:6] for row in rows[::2]])

        rows = list(map(json.loads, self.call(f"{line} --format jsonl").stdout.splitlines()))
        self.assertEqual([(row["frame"], row["id"]) for row in rows], order)
        self.assert_follows([row["box"] for row in rows[::2]])
        for row in rows:
            self.assertEqual((row["angle"], row["status"]), (0, "tracking"))
            self.assertTrue(0 <= row["confidence"] <= 1)
        self.call(line, 2)

    def test_lost_target(self):
        black = jpeg([[0] * WIDTH] * HEIGHT)
        for index in range(12):
            self.write(f"gone/{index + 1}.jpg", black if index else frame(0))
        line = f"kcf_vot gone -b{box_text(0)} -f64 --lost-threshold 0.9 -o -"
        last = json.loads(self.call(f"{line} --format jsonl").stdout.splitlines()[-1])
        self.assertEqual(last["status"], "lost")
        self.assertGreater(last["box"][2], 0)
        self.assertEqual(self.call(f"{line} --when-lost empty").stdout.splitlines()[-1], "0,0,0,0")
        rows = self.mot_rows(self.call(f"{line} --when-lost empty --format mot").stdout)
        self.assertLess(rows[-1][0], 12)

    def test_tracker_flags(self):
        for flags in (
            f"--preset standard {TRACKER_FLAGS}",
            "--preset classic -f64 --backend opencv --rotation=on --long-term=off",
            "--preset=accurate --follow-camera=off --backend=automatic --threads=0 --fit",
            "-f96x64 --rotation --long-term=on --follow-camera=on --mapped-memory=on",
            "--fit=96 -f=64 --mapped-memory -f",
        ):
            with self.subTest(flags):
                self.assert_follows(self.boxes(f"{flags} data/walk"))
        for backend in ("fftw", "cufft", "cuda"):
            self.call(f"kcf_vot data/walk --backend {backend}", 0, 3)

    def test_windows_need_a_display(self):
        self.call("kcf_vot -v10 -pp -pr -p -B drawn.txt -b -v data/walk", 3)
        self.call(
            "kcf_vot data/walk --visualize --visualize=0 --visual_debug --visual_debug=p "
            "--visual_debug=r --box_out drawn.txt --box",
            3,
        )

    def test_video_and_other_images(self):
        if not has_media():
            self.skipTest("no media module")
        for index in range(FRAMES):
            self.write(f"grey/{index + 1}.pgm", pgm(scene(index)))
        self.assert_follows(self.boxes(f"-O grey -b{box_text(0)}"))
        self.assert_starts("output.avi", b"RIFF")
        self.call(f"kcf_vot output.avi -b{box_text(0)} --video_out -Oa.avi --video_out=b.avi")
        self.assertEqual(len(numbers(self.read("output.txt"))), FRAMES)
        self.call("kcf mot b.avi --detections stored/tracks.txt -o t.txt --video_out=tracks.avi")
        self.assertTrue(self.mot_rows(self.read("t.txt")))
        self.assert_starts("tracks.avi", b"RIFF")

    def test_demo(self):
        done = self.call("kcf_vot --demo --demo=picture.jpg -f32")
        self.assertRegex(done.stdout.splitlines()[-1], f"^{SPEED}")
        self.assert_starts("picture.jpg", b"\xff\xd8")

    def test_exit_codes(self):
        self.call("kcf_vot data/walk --no-such-flag", 2)
        self.call("kcf_vot data/walk --preset no-such-name", 2)
        self.call("kcf_vot data/walk -o data/walk/groundtruth.txt", 2)
        self.assertEqual(self.read("data/walk/groundtruth.txt"), self.labels)
        self.write("data/walk/0003.jpg", frame(2)[:500])
        self.assertIn("0003.jpg", self.call("kcf_vot data/walk", 1).stderr)
        self.assertEqual(len(numbers(self.read("data/walk/output.txt"))), 2)

    def test_stored_results_are_labels(self):
        for name in ("int", "otb", "vot"):
            self.assert_follows(self.boxes(f"stored/{name}/walk.txt data/walk"))


class Toolkit(Case):
    def image(self, index):
        return f'"file://data/walk/{index + 1:04}.jpg"'

    def session(self):
        frames = "".join(f"@@TRAX:frame {self.image(index)}\n" for index in range(FRAMES))
        return f'@@TRAX:initialize "{box_text(0)}"\n{frames}@@TRAX:quit\n'

    def states(self, text, version):
        hello, *states = (line for line in text.splitlines() if line.startswith("@@TRAX:"))
        self.assertRegex(hello, rf"^@@TRAX:hello .*trax\.version={version}")
        pattern = r'@@TRAX:state "?([-\d.,]+)"? .*confidence=[01]'
        return [numbers(re.match(pattern, line)[1])[0] for line in states]

    def test_trax(self):
        done = self.call("kcf_vot --trax --when-lost empty", stdin=self.session())
        self.assert_follows(self.states(done.stdout, 4))
        env = {"TRAX": "1", "TRAX_IN": "0", "TRAX_OUT": "2"}
        done = self.call("kcf_vot --format vot", stdin=self.session(), env=env)
        self.assertEqual([len(state) for state in self.states(done.stderr, 4)], [8] * FRAMES)

    def test_trax_3(self):
        messages = f'@@TRAX:initialize {self.image(0)} "{box_text(0)}"\n'
        messages += '@@TRAX:frame "file://missing.jpg"\n'
        *answers, last = self.call("kcf_vot --trax=3", 1, stdin=messages).stdout.splitlines()
        self.assertEqual(self.states("\n".join(answers), 3), [box(0)])
        self.assertRegex(last, r"^@@TRAX:quit .*trax\.reason=")

    def test_trax_socket(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(TIMEOUT)
            env = ENVIRONMENT | {"TRAX_SOCKET": str(server.getsockname()[1])}
            with subprocess.Popen([BIN / "kcf_vot", "--trax"], cwd=self.root, env=env) as tracker:
                peer, _ = server.accept()
                peer.settimeout(TIMEOUT)
                with peer, peer.makefile() as answers:
                    peer.sendall(self.session().encode())
                    self.assert_follows(self.states(answers.read(), 4))
        self.assertEqual(tracker.returncode, 0)

    def test_folder_protocol(self):
        names = "".join(f"data/walk/{index + 1:04}.jpg\n" for index in range(FRAMES))
        self.write("frames_color.txt", names)
        self.write("query_a.txt", f"1\n{box_text(1)}\n")
        self.call("kcf_vot")
        before, *boxes = numbers(self.read("output_a.txt"))
        self.assertEqual(before, [0])
        self.assert_follows(boxes, 1)
        confidences = numbers(self.read("output_a_confidence.txt"))
        self.assertEqual([0 < value <= 1 for (value,) in confidences], [False, True, True, True])


class Eval(Case):
    def report(self, arguments, code=0):
        report = json.loads(self.call(f"kcf eval {arguments} --json -", code).stdout)
        self.assertLessEqual({"dataset", "starts", "reversed", "left_out"}, set(report))
        for tracker in report["trackers"]:
            for figures in (tracker, *tracker["sequences"]):
                self.assertLessEqual(FIGURES, set(figures))
        return report

    def test_reports(self):
        table = self.call("kcf eval data -j 1 --json s.json --html r.html -o boxes").stdout
        for word in ("walk", "standard", "AUC", "Precision", "fps"):
            self.assertIn(word, table)
        report = json.loads(self.read("s.json"))
        self.assertEqual(
            [report[key] for key in ("dataset", "starts", "reversed", "left_out")],
            ["data", 1, False, []],
        )
        (tracker,) = report["trackers"]
        self.assertEqual((tracker["name"], tracker["precision"]), ("standard", 1))
        self.assertTrue(0.6 < tracker["auc"] <= 1 and tracker["fps"] > 0)
        self.assertIn("<svg", self.read("r.html"))
        self.assert_follows(numbers(self.read("boxes/standard/walk.txt")))

    def test_flags(self):
        report = self.report(
            f"data --preset standard,accurate --starts 2 --reverse --jobs 2 {TRACKER_FLAGS} "
            "--output boxes"
        )
        self.assertEqual((report["starts"], report["reversed"]), (2, True))
        self.assertEqual([t["name"] for t in report["trackers"]], ["standard", "accurate"])
        self.assertEqual(len(numbers(self.read("boxes/accurate/walk.txt"))), FRAMES)

    def test_stored_results(self):
        self.write("half/walk.txt", f"{box_text(0)}\n{box_text(1)}\n0,0,0,0\n0,0,0,0\n")
        *stored, half = self.report(
            "data --results stored/int --results Fine=stored/otb --results stored/vot "
            "--results half"
        )["trackers"]
        self.assertEqual([tracker["name"] for tracker in stored], ["int", "Fine", "vot"])
        for tracker in stored:
            self.assertEqual((tracker["precision"], tracker["fps"]), (1, None))
            self.assertGreater(tracker["auc"], 0.85)
        self.assert_near([half["auc"], half["precision"]], [10 / 21, 0.5], 0.001)

    def test_layouts_and_labels(self):
        rows = [box(index) for index in range(FRAMES)]
        mot = "".join(f"{i + 1},1,{box_text(i)},1,1,1\n" for i in range(FRAMES))
        polygons = "".join(
            f"{x},{y},{x + w},{y},{x + w},{y + h},{x},{y + h}\n" for x, y, w, h in rows
        )
        corners = "xmin;ymin;xmax;ymax\r\n" + "".join(
            f"{x};{y};{x + w},0;{y + h}\r\n" for x, y, w, h in rows
        )
        layouts = {
            "otb": ("img", "groundtruth_rect.txt", self.labels.replace(",", "\t")),
            "vot": ("color", "groundtruth.txt", polygons),
            "tc": ("img", "tc_gt.txt", self.labels.replace(box_text(2), "NaN,NaN,NaN,NaN")),
            "mot": ("img1", "gt/gt.txt", mot),
            "sheet": ("frames", "groundtruth.txt", corners.encode("utf-16")),
            "part": ("images", "groundtruth.txt", f"# late\n{box_text(2)}\n{box_text(3)}\n"),
            "broken": ("imgs", "groundtruth.txt", "1,2,3,4\nnot a box\n"),
        }
        for name, (images, labels, content) in layouts.items():
            self.write_frames(f"set/{name}/{images}")
            self.write(f"set/{name}/{labels}", content)
        report = self.report("set --first-frame part=3 -f64", 1)
        self.assertEqual(len(report["left_out"]), 1)
        sequences = report["trackers"][0]["sequences"]
        self.assertEqual({s["name"].split("-")[0] for s in sequences}, set(layouts) - {"broken"})
        for sequence in sequences:
            self.assertGreater(sequence["auc"], 0.6, sequence)


class Mot(Case):
    def tracks(self, arguments):
        return self.mot_rows(self.call(f"kcf mot {arguments} -o -").stdout)

    def test_stored_tracks_are_detections(self):
        self.call("kcf mot data/walk --detections stored/tracks.txt --output tracks.txt")
        last = self.mot_rows(self.read("tracks.txt"))[-1]
        self.assertEqual(last[:2], [FRAMES, 1])
        self.assert_near(last[2:6], box(FRAMES - 1))

    def test_detections(self):
        self.write("det.txt", f"1,-1,{box_text(0)},1\n1,-1,90,8,20,20,0.9\n")
        rows = self.tracks(
            "data/walk --detections det.txt --min-score 0.95 --min-detections 1 "
            f"--preset standard {TRACKER_FLAGS}"
        )
        self.assertEqual([row[:2] for row in rows], [[index + 1, 1] for index in range(FRAMES)])
        self.assert_follows([row[2:6] for row in rows])

    def test_rules(self):
        self.write("det.txt", f"2,-1,{box_text(1)}\n1,-1,{box_text(0)}\n4,-1,0,0,0,0\n")
        rules = "--min-detections 2 --max-misses 0 --max-lost-frames 5"
        rows = self.tracks(f"data/walk --detections det.txt {rules}")
        self.assertEqual([row[:2] for row in rows], [[2, 1], [3, 1]])

    def test_model(self):
        for index in range(3):
            self.write(f"square/{index + 1}.jpg", bright_square())
        flags = f"{CASCADE_FLAGS} --min-detections 1"
        rows = self.tracks(f"square --model stored/bright_square.xml --every 2 {flags}")
        self.assertEqual((rows[0][:2], rows[-1][0]), ([1, 1], 3))
        self.assert_near(rows[0][2:6], [24, 16, 16, 16], 1)
        rows = self.tracks(f"square -m stored/bright_square.xml --fill 0.5,0.75 {flags}")
        self.assert_near(rows[0][2:6], [28, 18, 8, 12], 1)

    def test_exit_codes(self):
        self.call("kcf mot data/walk --detections missing.txt -o t.txt --video_out", 1, 3)
        self.call("kcf mot data/walk --no-such-flag", 2)


class Others(Case):
    def test_help_and_version(self):
        self.assertIn("--box", self.call("kcf_vot --help").stdout)
        self.assertIn("--box", self.call("kcf_vot -h").stdout)
        self.assertIn("eval", self.call("kcf --help").stdout)
        self.assertIn("eval", self.call("kcf -h").stdout)
        for command in ("info", "eval", "mot", "detect", "flow", "match"):
            self.assertTrue(self.call(f"kcf {command} --help").stdout)
        for program in ("kcf_vot", "kcf", "kcf eval"):
            self.assertRegex(self.call(f"{program} --version").stdout, r"^kcf \d+\.\d+\.\d+")
        self.call("kcf no-such-command", 2)

    def test_info(self):
        text = self.call("kcf info --device 0").stdout
        for backend in ("cpu", "opencv", "fftw", "cufft", "cuda", "automatic"):
            self.assertRegex(text, rf"(?m)^{backend}\s")

    def test_detect(self):
        self.write("a.jpg", bright_square())
        self.write("b,c.jpg", bright_square())
        done = self.call(
            f"kcf detect --model stored/bright_square.xml {CASCADE_FLAGS} --backend cpu "
            "--threads 1 --draw drawn a.jpg b,c.jpg"
        )
        header, *rows = csv.reader(done.stdout.splitlines())
        self.assertEqual(header, ["image", "x", "y", "w", "h", "score"])
        self.assertEqual([row[0] for row in rows], ["a.jpg", "b,c.jpg"])
        self.assert_near(list(map(float, rows[0][1:])), [24, 16, 16, 16, 2], 0.5)
        self.assert_starts("drawn/a.jpg", b"\xff\xd8")
        self.call("kcf detect -m missing.xml a.jpg", 1)

    def test_flow(self):
        for name, shift in (("a.jpg", 0), ("b.jpg", 1)):
            waves = [
                [int(128 + 50 * (math.sin((x - shift) / 3) + math.cos(y / 2.5))) for x in range(40)]
                for y in range(32)
            ]
            self.write(name, jpeg(waves))
        self.call(
            "kcf flow a.jpg b.jpg -o ab.flo --backend cpu --alpha 0.03 --gamma 2 "
            "--scale-factor 0.7 --inner-iterations 3 --outer-iterations 20 --solver-iterations 8"
        )
        content = (self.root / "ab.flo").read_bytes()
        magic, width, height, *flow = struct.unpack(f"<4s2i{40 * 32 * 2}f", content)
        self.assertEqual((magic, width, height), (b"PIEH", 40, 32))
        self.assert_near([sum(flow[axis::2]) / (40 * 32) for axis in (0, 1)], [1, 0], 0.3)
        self.call("kcf flow a.jpg b.jpg --output ab.jpg")
        self.assert_starts("ab.jpg", b"\xff\xd8")

    def test_match(self):
        line = "kcf match data/walk/0001.jpg data/walk/0002.jpg"
        done = self.call(f"{line} --output a.jpg -o b.jpg --features 200 --ratio 0.9 --backend cpu")
        self.assertRegex(done.stdout, r"\b[1-9]\d* matches")
        self.assert_starts("b.jpg", b"\xff\xd8")
        if has_media():
            self.call(line)
            self.assert_starts("matches.png", b"\x89PNG")


if __name__ == "__main__":
    unittest.main()
