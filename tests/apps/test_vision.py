import csv
import io
import random
import re
import struct

from programs import ProgramTest

# Two trees on lightness: all of a 16x16 window must be nearly white.
TREE = """<_><treeThreshold>0</treeThreshold><leafValues>-1 -1 -1 1.25</leafValues>
  <internalNodes>1 2 0 4000 0 -1 0 0 -2 -3 0 0</internalNodes></_>"""
MODEL = f"""<?xml version="1.0"?><opencv_storage><white>
<stageType>BOOST</stageType><featureType>ICF</featureType>
<width>16</width><height>16</height><shrinkage>4</shrinkage>
<octaves><_><scale>0</scale><trees>{TREE}{TREE}</trees>
<features><_><channel>7</channel><rect>0 0 4 4</rect></_></features></_></octaves>
</white></opencv_storage>"""
ONE_SCALE = ("--min-scale=1", "--max-scale=1", "--scales=1")


def speckles(dx=0, dy=0):
    """Blocks of random grey, moved right and down."""
    return lambda x, y: random.Random((x - dx) // 5 + 1000 * ((y - dy) // 5 + 9)).randrange(256)


class VisionTest(ProgramTest):
    def put_image(self, name, width, height, grey):
        pixels = bytes(grey(x, y) for y in range(height) for x in range(width))
        (self.root / name).write_bytes(b"P5 %d %d 255\n" % (width, height) + pixels)
        return name

    def png_size(self, name):
        return struct.unpack(">II", (self.root / name).read_bytes()[16:24])


class Detect(VisionTest):
    def setUp(self):
        super().setUp()
        (self.root / "white.xml").write_text(MODEL)

    def square(self, name):
        return self.put_image(name, 64, 48, lambda x, y: 255 * (20 <= x < 36 and 8 <= y < 24))

    def detect(self, *arguments, **options):
        return self.kcf("detect", "--model", "white.xml", *ONE_SCALE, *arguments, **options)

    def test_prints_a_header_and_a_row_for_each_window(self):
        black = self.put_image("black.pgm", 64, 48, lambda x, y: 0)
        output = self.detect(self.square("a.pgm"), black)
        self.assertEqual(output, "image,x,y,w,h,score\na.pgm,20,8,16,16,2.5\n")

    def test_names_stay_text(self):
        output = self.detect(self.square('a,"b"\n.pgm'), self.square("=1+1.pgm"))
        names = [row["image"] for row in csv.DictReader(io.StringIO(output))]
        self.assertEqual(names, ['a,"b"\n.pgm', "./=1+1.pgm"])

    def test_draws_again_and_again_but_never_over_an_input(self):
        for _ in range(2):
            self.detect(self.square("a.png"), "--draw", "boxes")
        self.assertEqual(self.png_size("boxes/a.png"), (64, 48))
        self.detect("a.png", "--draw", ".", code=2, naming=["overwrite", "a.png"])
        self.detect("a.png", "boxes/a.png", "--draw", "more", code=2, naming=["more/a.png"])

    def test_errors_name_the_cause(self):
        self.detect("missing.png", code=1, naming=["missing.png"])
        self.detect(code=2, naming=["image"])
        self.kcf("detect", self.square("a.pgm"), code=2, naming=["--model"])
        (self.root / "white.xml").write_text(MODEL.replace(">7<", ">70<"))
        self.detect("a.pgm", code=1, naming=["white.xml", "channel", "70"])


class Flow(VisionTest):
    def setUp(self):
        super().setUp()
        self.put_image("a.pgm", 61, 47, speckles())
        self.put_image("b.pgm", 61, 47, speckles(2, -1))

    def test_writes_middleburys_format(self):
        self.kcf("flow", "a.pgm", "b.pgm", "-o", "out.flo")
        data = (self.root / "out.flo").read_bytes()
        self.assertEqual(struct.unpack("<fii", data[:12]), (202021.25, 61, 47))
        u, v = list(struct.iter_unpack("<ff", data[12:]))[23 * 61 + 30]
        self.assertAlmostEqual(u, 2, delta=0.05)
        self.assertAlmostEqual(v, -1, delta=0.05)

    def test_draws_the_colour_wheel(self):
        self.kcf("flow", "a.pgm", "b.pgm", "-o", "out.png", "--alpha=0.2", "--gamma=50")
        self.assertEqual(self.png_size("out.png"), (61, 47))

    def test_errors_name_the_cause(self):
        small = self.put_image("small.pgm", 9, 8, speckles())
        self.kcf("flow", "a.pgm", small, "-o", "out.flo", code=1, naming=["61x47", "9x8"])
        self.kcf("flow", "a.pgm", "b.pgm", code=2, naming=["-o"])
        self.kcf("flow", "a.pgm", "b.pgm", "-o", "./b.pgm", code=2, naming=["overwrite"])
        self.kcf("flow", "a.pgm", "b.pgm", "-oo.flo", "--alpha=0", code=2, naming=["alpha"])


class Match(VisionTest):
    def matches(self, *arguments):
        return int(re.match(r"(\d+) matches", self.kcf("match", *arguments))[1])

    def test_draws_both_images_with_their_matches(self):
        first = self.put_image("a.pgm", 200, 160, speckles())
        moved = self.put_image("b.pgm", 220, 160, speckles(11, 3))
        other = self.put_image("c.pgm", 200, 160, speckles(0, 999))
        self.assertGreater(self.matches(first, moved), 200)
        self.assertEqual(self.png_size("matches.png"), (420, 160))
        self.assertLess(self.matches(first, other, "--ratio=0.7"), 20)

    def test_images_without_features_give_no_matches(self):
        flat = self.put_image("flat.pgm", 100, 100, lambda x, y: 9)
        tiny = self.put_image("tiny.pgm", 1, 1, speckles())
        self.assertEqual(self.matches(flat, tiny, "-o", "none.png"), 0)
