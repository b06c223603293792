"""Streams and downloads, from servers that the tests start on the loopback interface."""

import contextlib
import http.server
import re
import signal
import socket
import subprocess
import threading
import time
import unittest

from clips import H264, PATH, encode, joined_rows
from programs import BIN, PATIENCE, joined, wait_until
from test_video import VideoTest, table

PASSWORD = "s3same"
LIVE_H264 = f"{H264} -bf 0 -g 10"
SWAY = tuple((60 + abs(i - 25) // 4, 40, 32, 32) for i in range(50))
SLOW_TRACKER = ("--preset=classic", "--fit=128")


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class LiveTest(VideoTest):
    def written(self):
        output = self.root / "out.csv"
        return [r for r in table(output) if r["status"]] if output.exists() else []

    def interrupt(self, process):
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, 130, errors)
        self.assertNotIn(PASSWORD, errors)
        return errors


class Http(LiveTest):
    def serve(self, *bodies, length=None, seconds=0, hold=False):
        """A URL that gives each of `bodies` to one request, over `seconds`, and then refuses."""
        left, finished = list(bodies), threading.Event()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                if not left:
                    return self.send_error(404)
                body = left.pop(0)
                self.send_response(200)
                if length:
                    self.send_header("Content-Length", str(length))
                self.end_headers()
                with contextlib.suppress(ConnectionError):
                    for start in range(0, len(body), 512):
                        self.wfile.write(body[start : start + 512])
                        time.sleep(seconds * 512 / len(body))
                if hold:
                    finished.wait()

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        for cleanup in (server.server_close, server.shutdown, finished.set):
            self.addCleanup(cleanup)
        return f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/door?token={PASSWORD}"

    def stream(self, flags="", path=PATH):
        return encode(self.root / "a.ts", f"{flags} {LIVE_H264}", path).read_bytes()

    def test_a_download_is_a_file_and_loses_no_frame(self):
        data = encode(self.root / "a.mp4", f"{H264} -movflags +faststart").read_bytes()
        self.assert_whole(self.track(self.serve(data, length=len(data)), *SLOW_TRACKER))
        records = self.track(
            self.serve(data[:-900], length=len(data)), code=1, naming=["cannot read frame"]
        )
        self.assert_whole(records, PATH[: len(records)])

    def test_a_slow_tracker_drops_old_frames_and_counts_them(self):
        rate = 1000  # which no tracker here keeps up with
        url = self.serve(self.stream(f"-vf settb=1/{rate},setpts=N -r {rate}", SWAY * 8))
        flags = (f"-b{joined(SWAY[0])}", "--format=csv", "-oout.csv", "--reconnect=0")
        process = self.start("kcf_vot", url, *flags, *SLOW_TRACKER)
        errors = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, 0, errors)
        records = self.written()
        self.assertIn(f"dropped {400 - len(records)} of the 400 frames", errors)
        self.assertEqual([records[0]["frame"], records[-1]["frame"]], ["1", "400"])
        self.assert_on_path(records, SWAY * 8)
        self.assert_times(
            [r["time"] for r in records], [(int(r["frame"]) - 1) / rate for r in records]
        )

    def test_a_stream_that_returns_at_another_size_keeps_its_targets(self):
        bodies = self.stream(path=SWAY), self.stream("-vf scale=320:240", SWAY)
        (self.root / "det.txt").write_text(joined_rows([(1, -1, *SWAY[0], 1)]))
        for program, *flags in (
            ("kcf_vot", f"-b{joined(SWAY[0])}"),
            ("kcf", "mot", "--detections=det.txt"),
        ):
            url = self.serve(*bodies, seconds=0.3)
            process = self.start(
                program, *flags, url, "--format=csv", "-oout.csv", "--reconnect=0.3"
            )
            errors = process.communicate(timeout=PATIENCE)[1]
            self.assertEqual(process.returncode, 1, errors)
            self.assertRegex(
                errors, r"(?s)lost http://\*\*\*@.* after frame 50.*is back.*frame 101 .*404"
            )
            self.assertNotIn(PASSWORD, errors)
            records = self.written()
            self.assertEqual({r["id"] for r in records}, {"1"})
            self.assertEqual(records[-1]["frame"], "100")
            self.assert_on_path(records, [*SWAY, *([2 * v for v in box] for box in SWAY)], 5)
            times = [float(r["time"]) for r in records]
            self.assertEqual(times, sorted(set(times)))

    def test_rows_on_standard_input_count_however_late_they_come(self):
        url = self.serve(self.stream(path=SWAY[:1] * 250), seconds=8, hold=True)
        flags = ("--detections=-", "--every=1", "--format=csv", "-oout.csv")
        process = self.start("kcf", "mot", url, *flags, stdin=subprocess.PIPE)
        print(joined((1, -1, *SWAY[0], 1)), file=process.stdin, flush=True)
        wait_until(self.written)
        time.sleep(4)  # in which its silence ends the track
        silent = len(self.written())
        print(joined((2, -1, *SWAY[0], 1)), file=process.stdin, flush=True)
        wait_until(lambda: len(self.written()) > silent)
        frames = [int(r["frame"]) for r in self.written()]
        self.assertGreater(frames[silent], frames[silent - 1] + 1)

    def test_a_stalled_stream_holds_up_no_other(self):
        silent = self.serve(b"", hold=True)
        stalled = self.serve(self.stream(path=SWAY * 4), hold=True)
        flowing = self.serve(self.stream(path=SWAY * 6), seconds=1)
        (self.root / "det.txt").write_text(joined_rows([(1, -1, *SWAY[0], 1)]))
        flags = (*["--detections=det.txt"] * 3, "--format=csv", "-oout.csv", "-Oshown.mp4")
        process = self.start("kcf", "mot", silent, stalled, flowing, *flags)
        wait_until(lambda: any(r["source"] == "2" and r["frame"] == "300" for r in self.written()))
        self.assertNotIn("does not answer", self.interrupt(process))
        self.assertEqual({r["source"] for r in self.written()}, {"1", "2"})
        names = [path.name for path in self.root.glob("shown*")]
        self.assertEqual(
            [bool(re.fullmatch(r"shown-127.0.0.1-\d+.mp4", n)) for n in names], [True] * 2
        )

    def test_no_message_shows_a_password(self):
        url = self.serve()
        for code, *command in (
            (1, "kcf_vot", url, "-b1,1,9,9"),
            (2, "kcf_vot", url, "out.txt"),
            (2, "kcf", url),
            (2, "kcf", "mot", url, url, "--model=a.xml", "-oout"),
            (1, "kcf", "flow", url, url, "-oa.flo"),
        ):
            process = self.start(*command)
            output = "".join(process.communicate(timeout=PATIENCE))
            self.assertEqual(process.returncode, code, output)
            self.assertIn("http://***@", output)
            self.assertNotIn(PASSWORD, output)


@unittest.skipUnless((BIN / "rtsp_server").exists(), "GStreamer's RTSP server was not found")
class Rtsp(LiveTest):
    def serve(self, port, relayed):
        pipeline = (
            f"( udpsrc address=127.0.0.1 port={relayed} "
            "caps=application/x-rtp,media=video,clock-rate=90000,encoding-name=H264 "
            "! rtph264depay ! rtph264pay name=pay0 config-interval=-1 )"
        )
        server = self.start("rtsp_server", port, "me", PASSWORD, pipeline)
        return server, int(server.stdout.readline())

    def test_tracks_keep_their_ids_over_a_restart_of_the_server(self):
        # The camera films on, whether or not the server runs.
        relayed = free_port(socket.SOCK_DGRAM)
        clip = encode(self.root / "a.mp4", H264, SWAY)
        # Without noise, the loop's key frames would pass for a server that plays its backlog again.
        filming = f"-vf noise=alls=4:allf=t {LIVE_H264} -tune zerolatency -threads 1"
        send = f"{filming} -x264-params repeat-headers=1 -f rtp".split()
        camera = subprocess.Popen(
            [
                "ffmpeg",
                "-v",
                "error",
                "-re",
                "-stream_loop",
                "-1",
                "-i",
                clip,
                *send,
                "-rtpflags",
                "skip_rtcp",
                f"rtp://127.0.0.1:{relayed}?localaddr=127.0.0.1",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        self.addCleanup(camera.wait)
        self.addCleanup(camera.kill)
        server, port = self.serve(0, relayed)

        # A detector that goes on after the gap would start a new id if the track were lost.
        middle = (63, 40, 32, 32)
        (self.root / "det.txt").write_text(
            joined_rows((n, -1, *middle, 1) for n in range(1, 5000, 10))
        )
        url = f"rtsp://me:{PASSWORD}@127.0.0.1:{port}/camera"
        process = self.start("kcf", "mot", url, "--detections=det.txt", "--format=csv", "-oout.csv")
        wait_until(lambda: len(self.written()) >= 20)
        server.kill()
        time.sleep(3)
        before = len(self.written())
        self.serve(port, relayed)
        wait_until(lambda: len(self.written()) >= before + 30)
        self.assertRegex(self.interrupt(process), r"(?s)lost rtsp://\*\*\*@.*is back")

        records = self.written()
        self.assertEqual({r["id"] for r in records}, {"1"})
        self.assertGreater(float(records[before]["time"]) - float(records[before - 1]["time"]), 3)
        self.assert_on_path(records, [middle] * 5000, tolerance=8)
