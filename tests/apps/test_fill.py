import xml.etree.ElementTree as ElementTree

from programs import FRAMES, ProgramTest, joined, rows

CORNERS = ("xtl", "ytl", "xbr", "ybr")
HOSTILE = "<b>&\"气球'"


def box_of(element):
    left, top, right, bottom = (float(element.get(name)) for name in CORNERS)
    return [left, top, right - left, bottom - top]


class FillTest(ProgramTest):
    def fill(self, keyframes, *flags, output="out.txt", source=None, **options):
        """Returns what it printed."""
        (self.root / "keys").write_bytes(keyframes.encode())
        source = source or self.folder
        return self.kcf("fill", source, "--keyframes=keys", "-o", output, *flags, **options)

    def row(self, frame, id=1, box=None):
        return f"{frame},{id},{joined(box or self.truth[frame - 1])}\n"

    def element(self, frame, keyframe=1, outside=0, more="", text=""):
        x, y, w, h = self.truth[frame]
        return (
            f'<box frame="{frame}" keyframe="{keyframe}" outside="{outside}" occluded="0" '
            f'xtl="{x}" ytl="{y}" xbr="{x + w:.3f}" ybr="{y + h:.3f}" {more}>{text}</box>\n'
        )

    def export(self, *tracks, meta="", width=1280):
        """As CVAT writes it."""
        return (
            '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version>\n'
            f"<meta><task>{meta}<labels><label><name>balloon</name></label></labels>"
            f"<original_size><width>{width}</width><height>720</height></original_size>"
            "</task></meta>\n"
            + "".join(
                f'<track id="{i}" label="balloon">\n{t}</track>' for i, t in enumerate(tracks)
            )
            + "</annotations>\n"
        )

    def annotated_export(self):
        note = '<attribute name="note">&lt;b&gt;&amp;"气球\'</attribute>'
        return self.export(
            self.element(0, text=note, more='rotation="350"')
            + self.element(1, keyframe=0).replace('xtl="', 'xtl="-')
            + self.element(4, more='rotation="10"')
            + self.element(7, outside=1)
            + self.element(9),
            '<polygon frame="2" keyframe="1" outside="0" occluded="0" points="1,1;9,1;5,7"/>',
        )

    def written(self):
        return rows(self.root / "out.txt")

    def tracks(self):
        return ElementTree.parse(self.root / "out.xml").findall("track")


class Rows(FillTest):
    def test_it_tracks_between_keyframes_and_keeps_them_exactly(self):
        # The frames go out and back, so that no interpolation could follow them.
        order = [0, 3, 6, 9, 11, 10, 8, 7, 5, 4, 2, 1]
        pictures = [image.read_bytes() for image in self.images]
        for image, index in zip(self.images, order, strict=True):
            image.write_bytes(pictures[index])
        truth = [self.truth[index] for index in order]
        first = [truth[0][0] + 0.123456, *truth[0][1:]]
        self.fill(self.row(FRAMES, box=truth[-1]) + self.row(1, box=first))
        found = self.written()
        self.assertEqual([row[:2] for row in found], [[n, 1] for n in range(1, FRAMES + 1)])
        self.assertEqual(found[0][2:], [*first, 1, -1, -1, -1])
        self.assertEqual(found[-1][2:7], [*truth[-1], 1])
        self.assert_follows([row[2:6] for row in found], truth, tolerance=3)
        self.assertGreater(abs(truth[4][0] - truth[0][0]), 10)

    def test_each_object_has_its_own_span_in_a_video_too(self):
        keyframes = self.row(2, 7) + self.row(5, 7) + self.row(6, 7) + self.row(11, 7)
        keyframes += self.row(4, 3) + self.row(9, 3) + self.row(8, 5)
        self.fill(keyframes, source=self.copy_scene("film", ".avi") / "video.avi")
        spans = {7: range(2, 12), 3: range(4, 10), 5: [8]}
        found = self.written()
        self.assertEqual([r[:2] for r in found], sorted([n, i] for i in spans for n in spans[i]))
        self.assert_follows([r[2:6] for r in found], [self.truth[int(r[0]) - 1] for r in found])

    def test_the_backward_runs_carry_what_follows_a_cut(self):
        # From frame 7 on, the balloon is far from where it was.
        later = self.root / "later"
        self.finish(self.start("render_scene", later, 60))
        truth = self.truth[:6] + rows(later / "groundtruth.txt")[54:]
        for image, other in zip(self.images[6:], sorted(later.glob("img/*"))[54:], strict=True):
            image.write_bytes(other.read_bytes())
        keyframes = self.row(1) + self.row(FRAMES, box=truth[-1])
        self.fill(keyframes)
        centres = [[r[2] + r[4] / 2, r[3] + r[5] / 2] for r in self.written()]
        self.assert_follows(centres, [[x + w / 2, y + h / 2] for x, y, w, h in truth], 10)

    def test_it_lists_the_frame_in_which_the_object_is_hidden_first(self):
        self.finish(self.start("render_scene", self.root / "far", 70))
        self.images[8].write_bytes((self.root / "far/img/0070.jpg").read_bytes())
        keyframes = self.row(1, 4) + self.row(6, 4) + self.row(FRAMES, 4)
        listed = self.fill(keyframes).splitlines()
        self.assertEqual(len(listed), 3)
        self.assertRegex(listed[1], r"frame 9, id 4: confidence 0\.[0-4]")
        self.assertRegex(listed[2], r"frame [2-5], id 4: confidence 0\.[89]")
        self.assertEqual(self.fill(keyframes, "--review=0"), "")
        printed = self.fill(keyframes, output="-", naming=["frame 9, id 4"])
        self.assertEqual(printed, (self.root / "out.txt").read_text())

    def test_a_gap_longer_than_the_memory_is_filled_with_a_warning(self):
        for mebibytes in (0, 8):
            keyframes = self.row(1) + self.row(FRAMES)
            self.fill(keyframes, f"--memory={mebibytes}", naming=["--memory 30"])
            self.assert_follows([row[2:6] for row in self.written()])

    def test_boxes_outside_the_frame_are_interpolated(self):
        self.fill("1,1,-90,10,20,20\n3,1,-50,30,20,20\n")
        self.assertEqual(self.written()[1][:7], [2, 1, -70, 20, 20, 20, 0.01])

    def test_corners_are_told_from_sizes_by_the_frame(self):
        grows = [f"{i + 1},1,{20 + 9 * i},15,{40 + 10 * i},30\n" for i in range(5)]
        self.fill("".join(grows))
        self.assertEqual(self.written()[4][2:6], [56, 15, 80, 30])
        corners = [f"{i + 1},1,700,400,800,500\n" for i in range(5)]
        self.fill("".join(corners), code=1, naming=["corners"])

    def test_errors_leave_the_files_alone(self):
        (self.root / "out.txt").write_text("earlier")
        self.fill(self.row(1) + "15,1,5,5,9,9\n", code=1, naming=["keys", "frame 15", "12 frames"])
        self.fill(self.row(1) + "2,1,5,5\n", code=1, naming=["keys:2"])
        self.fill(self.row(1), source="nothing.mp4", code=1, naming=["nothing.mp4"])
        self.fill(self.row(1), output="keys", code=2, naming=["overwrite"])
        self.fill(self.row(1), output=self.images[0], code=2, naming=["overwrite"])
        self.fill(self.row(1), output="other.mp4", code=2, naming=["like a video"])
        self.kcf("eval", self.root, "--json=other.mp4", code=2, naming=["like a video"])
        self.kcf("fill", self.folder, "-o", "out.txt", code=2, naming=["--keyframes"])
        self.assertEqual((self.root / "out.txt").read_text(), "earlier")


class Cvat(FillTest):
    def test_only_the_boxes_between_keyframes_change(self):
        self.fill(self.annotated_export(), output="out.xml")
        boxes, polygons = self.tracks()
        self.assertEqual([int(b.get("frame")) for b in boxes], [*range(8), 9, 10, 11])
        self.assertEqual([b.get("outside") for b in boxes], list("00000001000"))
        self.assertEqual({b.get("keyframe") for b in boxes}, {"1"})
        self.assert_follows([box_of(b) for b in boxes], self.truth[:8] + self.truth[9:])
        self.assertEqual(float(boxes[4].get("xtl")), self.truth[4][0])
        self.assertEqual([b.findtext("attribute") for b in boxes[:5]], [HOSTILE] * 4 + [None])
        self.assertEqual([float(b.get("rotation")) for b in boxes[:6]], [350, 355, 0, 5, 10, 10])
        self.assertEqual([p.get("points") for p in polygons], ["1,1;9,1;5,7"])

    def test_a_turned_box_is_followed_where_it_lies(self):
        # The balloon, drawn as a box that lies on its side.
        turned = [(x + (w - h) / 2, y + (h - w) / 2, h, w) for x, y, w, h in self.truth]
        self.fill(self.export(self.element(0) + self.element(11)), output="out.xml")
        upright = [box_of(box) for box in self.tracks()[0]]
        self.truth = turned
        boxes = "".join(self.element(n, more='rotation="90"') for n in (0, 11))
        self.fill(self.export(boxes), output="out.xml")
        found = map(box_of, self.tracks()[0])
        back = [(x + (w - h) / 2, y + (h - w) / 2, h, w) for x, y, w, h in found]
        self.assert_follows(back, upright, 0.1)
        self.fill(self.export(boxes))
        self.assert_follows([row[2:6] for row in self.written()], upright, 0.1)

    def test_any_encoding_that_is_declared_is_read(self):
        for encoding, label in (("windows-1252", "Fußgänger"), ("GBK", "气球"), ("utf-16", "é")):
            document = self.export(self.element(9)).replace('"balloon"', f'"{label}"')
            (self.root / "keys").write_bytes(document.replace("utf-8", encoding).encode(encoding))
            self.kcf("fill", self.folder, "--keyframes=keys", "-oout.xml")
            self.assertEqual(self.tracks()[0].get("label"), label)
        (self.root / "keys").write_bytes(document.encode("latin-1"))
        self.kcf("fill", self.folder, "--keyframes=keys", "-oout.xml", code=1, naming=["utf-8"])

    def test_the_tasks_step_and_end_hold(self):
        meta = "<stop_frame>8</stop_frame><frame_filter>step=2</frame_filter>"
        self.fill(self.export(self.element(0) + self.element(4), meta=meta), output="out.xml")
        self.assertEqual([int(box.get("frame")) for box in self.tracks()[0]], [0, 2, 4, 6, 8])

    def test_ids_that_count_from_0_are_kept(self):
        self.fill(self.row(2, 0) + self.row(2, 3), output="out.xml")
        self.assertEqual([track.get("id") for track in self.tracks()], ["0", "3"])

    def test_the_formats_convert_into_each_other(self):
        keyframes = self.row(2, 5) + self.row(9, 5)
        self.fill(keyframes)
        expected = self.written()
        self.assertIn("id 4:", self.fill(keyframes, output="out.xml"))
        document = (self.root / "out.xml").read_text()
        self.assertEqual(ElementTree.fromstring(document).findtext("meta/task/size"), str(FRAMES))
        (track,) = self.tracks()
        self.assertEqual((track.get("id"), track[-1].get("frame")), ("4", "9"))
        self.assertEqual(track[-1].get("outside"), "1")
        self.fill("\ufeff" + document.replace("\n", "\r\n"))
        self.assertEqual(self.written()[0], expected[0])
        self.assert_follows([r[:6] for r in self.written()], [r[:6] for r in expected], 0.02)

    def test_errors_name_the_cause(self):
        box = self.element(0)
        images = '<annotations><image id="0"><box xtl="1"/></image></annotations>'
        for document, words in (
            (self.export(box)[:-20], ["keys:6", "XML"]),
            (self.export(box.replace('ytl="', 'ytl="x')), ["keys:5", "ytl"]),
            (self.export(box + box), ["keys:6", "frame 0 twice"]),
            (self.export(box, width=640), ["640x720", "1280x720"]),
            (self.export(box, meta="<tasks><task/><task/></tasks>"), ["one task"]),
            (self.export(box + box.replace('frame="0"', 'frame="20"')), ["frame 20", "12 frames"]),
            (images, ["CVAT for video"]),
            ("<a>" * 99999 + "</a>" * 99999, ["nested"]),
        ):
            self.fill(document, output="out.xml", code=1, naming=words)
        self.assertFalse((self.root / "out.xml").exists())
