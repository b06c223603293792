"""What the commands do with damaged input, and when their memory, disk or reader runs out."""

import fcntl
import os
import resource
import signal
import socket
import struct
import time
import zlib

from programs import FRAMES, PATIENCE, SANITIZED, ProgramTest, limited, rows, wait_until
from test_vision import MODEL, ONE_SCALE, VisionTest, speckles


def png_chunk(body):
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


class HugeImages(VisionTest):
    def assert_refused(self, image, word="16384"):
        # A sanitizer's shadow memory does not fit under the cap.
        cap = None if SANITIZED else limited(resource.RLIMIT_AS, 4 * 10**9)
        self.vot(image.parent, "-b1,1,9,9", preexec_fn=cap, code=1, naming=[image.name, word])

    def test_a_jpeg_header(self):
        data = bytearray(self.images[0].read_bytes())
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 65_000, 65_000)
        for image in self.images:
            image.write_bytes(data)
        self.assert_refused(self.images[0])

    def test_a_png_header(self):
        header = png_chunk(b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 16, 2, 0, 0, 0))
        pixels = png_chunk(b"IDAT" + zlib.compress(bytes(1000)))
        image = self.root / "1.png"
        image.write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + png_chunk(b"IEND"))
        self.assert_refused(image)

    def test_a_tiny_file_within_the_limit_on_sides(self):
        side = 12_000
        tags = {256: side, 257: side, 258: 8, 259: 8, 262: 2, 273: 8, 277: 3, 278: side, 279: 9}
        entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        header = png_chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 2, 0, 0, 0))
        bitmap = struct.pack("<IIIIiiHH", 0, 0, 54, 40, side, side, 1, 24)
        lossless = struct.pack("<IBI", 20, 0x2F, side - 1 | side - 1 << 14)
        for name, data in {
            "1.tif": b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries,
            "1.png": b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT" + zlib.compress(b"0")),
            "1.bmp": b"BM" + bitmap,
            "1.webp": b"RIFF" + struct.pack("<I", 32) + b"WEBPVP8L" + lossless,
        }.items():
            image = self.root / name[2:] / name
            image.parent.mkdir()
            image.write_bytes(data.ljust(300, b"\0"))
            self.assert_refused(image, "cut short" if name == "1.bmp" else "claims 12000x12000")


class DoubtfulInput(ProgramTest):
    def test_a_scan_that_ends_early_gets_a_warning(self):
        data = bytearray(self.images[5].read_bytes())
        scan = data.index(b"\xff\xda") + 14
        data[scan:scan] = b"\x28\xa2\x8a\x00" * 100  # blocks without detail
        self.images[5].write_bytes(data)
        self.vot(self.folder, naming=[self.images[5].name, "damaged"])

    def test_a_stray_is_skipped_and_a_gap_is_named(self):
        (self.root / "det.txt").write_text(f"1,-1,{self.box}\n")
        mot = ["mot", self.folder, "--detections=det.txt", "-o-"]
        clean = self.kcf(*mot)
        os.link(self.images[2], self.folder / "img/0003 (copy).jpg")
        self.assertEqual(self.kcf(*mot, naming=["skipping 0003 (copy).jpg"]), clean)
        self.images[5].unlink()
        so_far = self.kcf(*mot, code=1, naming=["0006.jpg", "images.txt"])
        self.assertEqual(so_far.splitlines(), clean.splitlines()[:5])
        self.vot(self.folder, f"-b{self.box}", naming=["lacks 0006.jpg"])

    def test_a_normalised_box_is_refused(self):
        self.vot(self.folder, "-b0.2,0.3,0.1,0.1", code=1, naming=["--box", "0..1"])

    def test_a_track_keeps_the_id_0(self):
        (self.folder / "groundtruth.txt").write_text(f"1,0,{self.box},1,1,1\n2,0,{self.box},1,1,1")
        self.assertRegex(self.vot(self.folder, "--format=mot", "-o-"), r"^1,0,.*\n2,0,.*\n$")


class Streams(ProgramTest):
    def long_run(self):
        (self.root / "region.txt").write_text(self.box)
        (self.root / "images.txt").write_text(f"{self.images[0]}\n" * 100_000)

    def test_any_name_of_standard_output_gets_only_the_boxes(self):
        boxes = self.vot(self.folder, "-o-")
        self.assertEqual(self.vot(self.folder, "-o/dev/stdout"), boxes)
        log = self.root / "log"
        log.write_text("earlier\n")
        with log.open("a") as appended:
            self.vot(self.folder, "-o/dev/fd/1", stdout=appended)
        self.assertEqual(log.read_text(), "earlier\n" + boxes)
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.vot(self.folder, "-o/dev/stdout", stdout=theirs)
            self.assertEqual(ours.recv(9999).decode(), boxes)
        self.assertRegex(self.kcf("eval", self.folder, "--json=/dev/stdout"), r"(?s)^\{.*\}\n$")

    def test_a_signal_ends_a_run_that_nobody_reads(self):
        self.long_run()
        runs = []
        for number, stream, flag in (
            (signal.SIGINT, "stdout", "-o-"),
            (signal.SIGTERM, "stderr", "--debug"),
        ):
            reader, writer = os.pipe()
            self.addCleanup(os.close, reader)
            self.addCleanup(os.close, writer)
            size = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
            process = self.start("kcf_vot", flag, **{stream: writer})
            os.read(reader, 1)  # it has started
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            os.set_blocking(writer, False)
            with self.assertRaises(BlockingIOError):
                for _ in range(size + 1):
                    os.write(writer, b"0")
            os.set_blocking(writer, True)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.3)  # for it to reach its next write
            process.send_signal(number)
            runs.append((process, number))
        for process, number in runs:
            # On a busy machine the signal may come before its handler is set.
            self.assertIn(process.wait(PATIENCE), (128 + number, -number))

    def test_a_second_run_leaves_a_file_to_the_first(self):
        self.long_run()
        first = self.start("kcf_vot", "-oout.txt")
        wait_until(lambda: (self.root / "out.txt").exists() and rows(self.root / "out.txt"))
        self.vot(self.folder, "-oout.txt", "--format=jsonl", code=1, naming=["another run"])
        first.send_signal(signal.SIGINT)
        self.finish(first, 130)
        self.assertRegex((self.root / "out.txt").read_text(), r"^(\d+,\d+,\d+,\d+\n)+\Z")

    def test_the_folder_protocol_needs_no_descriptor_for_each_target(self):
        (self.root / "frames_ir.txt").write_text("".join(f"{path}\n" for path in self.images))
        for n in range(20):
            (self.root / f"query_{n}.txt").write_text(f"0\n{self.box}\n")
        self.vot(preexec_fn=limited(resource.RLIMIT_NOFILE, 32))
        self.assert_follows(rows(self.root / "output_19.txt"))
        self.images[0].write_bytes(b"")
        self.vot(code=1, naming=[self.images[0].name])
        self.assertEqual(len(rows(self.root / "output_19.txt")), FRAMES)


class Outputs(VisionTest):
    def setUp(self):
        super().setUp()
        (self.root / "white.xml").write_text(MODEL)
        (self.root / "det.txt").write_text(f"1,-1,{self.box}\n")
        self.pair = [self.put_image(f"{dx}.pgm", 61, 47, speckles(dx)) for dx in (0, 2)]
        self.mot = ["mot", self.folder, "--detections=det.txt"]
        self.detect = ["detect", "--model=white.xml", *ONE_SCALE, self.pair[0]]

    def fill_disk(self, *command, at):
        cap = limited(resource.RLIMIT_FSIZE, 100)
        self.kcf(*command, preexec_fn=cap, code=1, naming=[at])
        return (self.root / at).read_bytes()

    def test_a_full_disk_leaves_nothing_of_a_file_that_is_written_at_once(self):
        for command, name in [
            (["eval", self.folder, "--json=a.json"], "a.json"),
            (["eval", self.folder, "-o", "out"], "out/standard/balloon.txt"),
            (["flow", *self.pair, "-o", "a.flo"], "a.flo"),
            (["match", *self.pair, "-o", "a.jpg"], "a.jpg"),
            ([*self.detect, "--draw", "boxes"], "boxes/0.pgm"),
        ]:
            self.assertEqual(self.fill_disk(*command, at=name), b"", command)
            (self.root / name).write_bytes(b"earlier" * 99)
            self.assertEqual(self.fill_disk(*command, at=name), b"earlier" * 99, command)
        self.assertEqual(list(self.root.rglob(".*")), [])

    def test_no_way_leads_an_output_to_an_input(self):
        inputs = [*self.images, self.root / "det.txt", self.root / self.pair[1]]
        before = [path.read_bytes() for path in inputs]
        (self.root / "links").mkdir()
        (self.root / "links/7.jpg").symlink_to(self.images[3])
        os.link(self.root / self.pair[1], self.root / "links" / self.pair[0])
        os.link(self.images[3], self.root / "hard.json")
        for command in (
            [*self.mot, "-o-", "--video_out=balloon/img/%04d.jpg"],
            [*self.mot, "-o-", "--video_out=balloon/img/new%d.png"],
            [*self.mot, "-o-", "--video_out=links/%d.jpg"],
            [*self.mot, "-o", "new/../det.txt"],
            [*self.detect, self.pair[1], "--draw", "links"],
            ["eval", self.folder, "--json=hard.json"],
        ):
            self.kcf(*command, code=2, naming=["will not overwrite"])
        with (self.root / "det.txt").open("a") as appended:
            self.kcf(*self.mot, "-o-", stdout=appended, code=2, naming=["will not overwrite"])
        self.assertEqual([path.read_bytes() for path in inputs], before)

    def test_a_picture_is_grey_if_its_format_is_and_else_refused_by_name(self):
        self.kcf(*self.detect, "--draw", "boxes")
        self.assertRegex((self.root / "boxes/0.pgm").read_bytes(), rb"^P5\s+61 47")
        for name in ("a.exr", "a.nothing"):
            self.kcf("match", *self.pair, "-o", name, code=2, naming=[name])

    def test_a_full_disk_leaves_whole_lines_of_tracks(self):
        tracks = self.fill_disk(*self.mot, "-o", "tracks.txt", at="tracks.txt")
        self.assertRegex(tracks, rb"^(.*,-1,-1,-1\n)+\Z")

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in (
            ["info"],
            ["eval", self.folder, "--json=kept.json"],
            ["match", *self.pair],
            [*self.mot, "-o-"],
            self.detect,
        ):
            self.kcf(*command, stdout=writer, code=1, naming=["standard output"])
        self.assertIn("auc", (self.root / "kept.json").read_text())
        self.vot("--trax", stdout=writer, code=1, naming=["TraX client"])
