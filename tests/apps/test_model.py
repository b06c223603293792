"""`kcf mot` and `kcf detect` with an ONNX model."""

import csv
import importlib.util
import io
import runpy
import unittest
from pathlib import Path

from programs import ProgramTest

NAME = "'=red, 'square'"  # as a spreadsheet takes it for text


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


@unittest.skipUnless(all(map(importlib.util.find_spec, ["onnx", "onnxruntime"])), "no ONNX Runtime")
class WithAModel(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write = runpy.run_path(Path(__file__).parents[1] / "support/red_detector.py")["write"]
        self.write(self.root / "red.onnx", found_class=1)
        (self.root / "film").mkdir()
        for n in range(1, 13):
            pixels = b"".join(
                b"\xff\0\0" if 0 <= x - 2 * n < 30 and 20 <= y < 50 and n < 11 else b"\x50\x50\x50"
                for y in range(80)
                for x in range(160)
            )
            (self.root / f"film/{n}.ppm").write_bytes(b"P6 160 80 255 " + pixels)

    def test_names_go_from_the_model_to_the_csv(self):
        flags = ("--format=csv", "-o-", "--video_out=ids.avi", "--every=3")
        tracks = records(self.kcf("mot", "film", "--model=red.onnx", *flags))[:10]
        self.assertEqual(
            {(r["id"], r["class"], r["class_name"]) for r in tracks}, {("1", "1", NAME)}
        )
        boxes = [[float(r[key]) for key in "xywh"] for r in tracks]
        self.assert_follows(boxes, [(2 * n, 20, 30, 30) for n in range(1, 11)])
        self.assertEqual(self.kcf("mot", "film", "-mred.onnx", "--classes=person", "-o-"), "")

    def test_mot_reads_what_detect_wrote(self):
        found = self.kcf("detect", "-mred.onnx", *(f"film/{n}.ppm" for n in range(1, 13)))
        self.assertEqual([r["class_name"] for r in records(found)], [NAME] * 10)
        (self.root / "found.csv").write_text(found)
        flags = ("--max-misses=0", "--format=csv", "-o-")
        listed = records(self.kcf("mot", "film", "--detections=found.csv", *flags))
        direct = records(self.kcf("mot", "film", "-mred.onnx", "--every=1", *flags))
        self.assertEqual(len(listed), 10)
        self.assertEqual(listed, direct)

    def test_says_what_is_wrong(self):
        command = ("mot", "film", "-oout.txt")
        (self.root / "cut.onnx").write_bytes((self.root / "red.onnx").read_bytes()[:999])
        self.kcf(*command, "-mcut.onnx", code=1, naming=["cut.onnx as an ONNX model"])
        self.kcf(*command, "-mred.onnx", "--classes=cat", code=2, naming=["cat", "person"])
        self.kcf(*command, "-mred.onnx", "--layout=yolox", code=1, naming=["[1, 6, 2100]"])
        self.kcf(*command, "-mred.onnx", "-ored.onnx", code=2, naming=["overwrite"])
        missing = {"KCF_ONNXRUNTIME": "/nowhere.so"}
        self.kcf(*command, "-mred.onnx", env=missing, code=3, naming=["pip install onnxruntime"])
        self.assertFalse((self.root / "out.txt").exists())
