"""Playlists, chunks, cameras without a clock, pipes, and files in parts."""

import os
import re
import signal
import threading
import time

from clips import FPS, H264, PATH, encode, probe
from programs import PATIENCE, joined, wait_until
from servers import ServerTest, send
from test_live import SLOW_TRACKER, SWAY
from test_skipping import X265

GROUPS = f"{H264} -bf 0 -g 10 -sc_threshold 0"
SEGMENTS = f"{GROUPS} -hls_time 0.4 -hls_list_size 0"
HEVC = f"{X265}:keyint=10:scenecut=0"
RECORDER = "-f segment -segment_time 0.3 -segment_list v.m3u8"


class LivePlaylists(ServerTest):
    def play(self, *stages, refused=()):
        """Tracks a playlist that has so many segments when it is next read, or fails for None."""
        encode(self.root / "v.m3u8", f"{GROUPS} -g 25 -hls_time 1 -hls_list_size 0", SWAY * 2)
        left, refusals = list(stages), list(refused)

        def answer(request):
            if request.path[1:] in refusals:
                refusals.remove(request.path[1:])
                return send(request, b"", 503)
            if request.path.endswith(".ts"):
                return self.send_file(request)
            count = left.pop(0) if left else 4
            if count is None:
                return send(request, b"", 503)
            parts = "".join(f"#EXTINF:1,\nv{i}.ts\n" for i in range(count))
            end = "#EXT-X-ENDLIST\n" * (count == 4)
            return send(request, f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{parts}{end}".encode())

        url = self.serve(answer)
        naming = [f"its part {url}/***"] if refused else []
        records = self.track(f"{url}/live.m3u8", box=SWAY[0], naming=naming)
        self.assert_whole(records, SWAY * 2)
        self.assert_times([r["time"] for r in records], [n / FPS for n in range(len(records))])

    def test_every_frame_plays_once_until_the_playlist_ends(self):
        self.play(1, 2, 3)

    def test_a_wait_for_the_next_segment_is_no_break(self):
        self.play(*[2] * 14)

    def test_it_goes_on_where_it_broke(self):
        self.play(2, None, None, 3, None, None)

    def test_a_segment_that_is_refused_is_asked_for_again(self):
        self.play(1, 2, 3, 3, refused=["v1.ts"])
        self.play(2, refused=["v3.ts", "v3.ts"])


class Clips(ServerTest):
    def in_chunks(self, data, closed=True, seconds=0):
        def answer(request):
            request.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            for part in (data[i : i + 999] for i in range(0, len(data), 999)):
                request.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
                time.sleep(seconds * 999 / len(data))
            request.wfile.write(b"0\r\n\r\n" * closed)

        return f"{self.serve(answer)}/clip"

    def test_one_in_chunks_plays_once_and_whole(self):
        for name, flags in {
            "a.ts": H264,
            "a.h264": H264,
            "a.mkv": f"{H264} -live 1",
            "a.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
        }.items():
            with self.subTest(name):
                data = encode(self.root / name, flags).read_bytes()
                self.assert_whole(self.track(self.in_chunks(data), *SLOW_TRACKER))

    def test_one_that_trickles_in_ends_with_its_last_chunk(self):
        data = encode(self.root / "a.ts", GROUPS).read_bytes()
        self.assert_whole(self.track(self.in_chunks(data, seconds=2)))

    def test_one_without_its_last_chunk_is_neither_replayed_nor_whole(self):
        url = self.in_chunks(encode(self.root / "a.ts", GROUPS).read_bytes(), closed=False)
        self.assert_whole(self.track(url, code=1, naming=["frame 41", "cut short"]))

    def test_one_without_a_length_is_not_replayed(self):
        data = encode(self.root / "a.ts").read_bytes()
        url = self.serve(lambda request: request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + data))
        self.assert_whole(self.track(f"{url}/a.ts"))


class Cameras(ServerTest):
    def test_frames_without_timestamps_have_the_times_of_their_arrival(self):
        sent = []

        def answer(request):
            kind = b"Content-Type: multipart/x-mixed-replace;boundary=frame\r\n"
            request.wfile.write(b"HTTP/1.0 200 OK\r\n" + kind)
            for data in (image.read_bytes() for image in self.images):
                head = b"\r\n--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                request.wfile.write(head % len(data) + data)
                sent.append(time.monotonic())
                time.sleep(0.3)

        url = f"{self.serve(answer)}/stream"
        records = self.track(url, "--reconnect=0", "-Oshown.avi", box=self.truth[0])
        seconds = float(records[-1]["time"])
        self.assertAlmostEqual(seconds, sent[-1] - sent[0], delta=1.5)
        length = float(probe(self.root / "shown.avi", "streams")[0]["duration"])
        self.assertAlmostEqual(length, seconds, delta=0.1)


class Pipes(ServerTest):
    def test_a_pipe_is_read_whole(self):
        data = encode(self.root / "a.ts").read_bytes()
        os.mkfifo(self.root / "pipe")
        threading.Thread(target=(self.root / "pipe").write_bytes, args=[data]).start()
        self.assert_whole(self.track("pipe", *SLOW_TRACKER))

    def test_a_signal_ends_the_wait_for_a_silent_one(self):
        data = encode(self.root / "a.ts", GROUPS, SWAY * 8).read_bytes()
        os.mkfifo(self.root / "pipe")
        for sent in (b"", data):
            process = self.start("kcf_vot", "pipe", f"-b{joined(SWAY[0])}", "-oout.txt")
            with (self.root / "pipe").open("wb", buffering=0) as pipe:
                pipe.write(sent)
                time.sleep(1)
                process.send_signal(signal.SIGINT)
                self.assertIn(process.wait(PATIENCE), (130, -signal.SIGINT))

    def test_a_signal_ends_the_wait_for_an_image_too(self):
        self.images[3].unlink()
        os.mkfifo(self.images[3])
        output = self.root / "out.txt"
        process = self.start("kcf_vot", self.folder, "-o", output)
        wait_until(lambda: output.exists() and output.read_text().count("\n") == 3)
        process.send_signal(signal.SIGINT)
        self.finish(process, 130)


class Parts(ServerTest):
    def assert_stops(self, source, frames, *naming):
        """It fails after one of these numbers of frames, which are right."""
        records = self.track(source, code=1, naming=naming)
        self.assertIn(len(records), frames)
        if records:
            self.assert_whole(records, PATH[: len(records)])

    def test_a_playlist_stops_at_a_part_that_is_missing_or_empty(self):
        url = self.serve(self.send_file)
        for kind, part in (("mpegts", "v2.ts"), ("fmp4", "v2.m4s")):
            encode(self.root / "v.m3u8", f"{SEGMENTS} -hls_segment_type {kind}")
            self.assert_whole(self.track("v.m3u8"))
            for spoil in (lambda file: file.write_bytes(b""), os.unlink):
                spoil(self.root / part)
                self.assert_stops("v.m3u8", [20], part)
                self.assert_stops(f"{url}/v.m3u8", [20], f"its part {url}/***")
            self.assertEqual(len(self.track("v.m3u8", "--ignore-damage")), 30)

    def test_dash_stops_there_too(self):
        for number, frames in ((3, 20), (4, 30)):
            encode(self.root / "v.mpd", f"{GROUPS} -seg_duration 0.4")
            self.assert_whole(self.track("v.mpd"))
            (self.root / f"chunk-stream0-0000{number}.m4s").unlink()
            self.assert_stops("v.mpd", [frames])

    def test_a_playlist_without_an_end_plays_from_its_start(self):
        playlist = encode(self.root / "v.m3u8", SEGMENTS)
        playlist.write_text(playlist.read_text().replace("#EXT-X-ENDLIST", ""))
        self.assert_whole(self.track(playlist))

    def test_a_transport_stream_stops_at_a_gap(self):
        clip = encode(self.root / "a.ts", GROUPS)
        data, starts = clip.read_bytes(), [int(p["pos"]) for p in probe(clip, "packets")]
        for first, end in [(10, 20), (13, 16), *((n, 20) for n in range(11, 20))]:
            with self.subTest(first=first, end=end):
                clip.write_bytes(data[: starts[first]] + data[starts[end] :])
                self.assert_stops(clip, range(first - 2, first + 1))

    def test_a_recording_in_segments_may_pause(self):
        for frame in (15, 20):
            pause = f"-vf setpts=PTS+gte(N\\,{frame})*16 -vsync vfr"
            encode(self.root / "a.mkv", f"{GROUPS} {pause}")
            self.ffmpeg(f"-y -i a.mkv -c copy {RECORDER} v%d.ts")
            parts = (part.read_bytes() for part in sorted(self.root.glob("v?.ts")))
            (self.root / "all.ts").write_bytes(b"".join(parts))
            for source in ("v.m3u8", "all.ts"):
                records = self.track(source)
                self.assert_whole(records)
                self.assertAlmostEqual(float(records[-1]["time"]), (39 + 16) / FPS)

    def test_a_playlist_stops_where_it_omits_a_segment(self):
        playlist, url = self.root / "v.m3u8", self.serve(self.send_file)
        for name, flags in (
            ("v.m3u8", SEGMENTS),
            ("v.m3u8", f"{SEGMENTS} -hls_segment_type fmp4"),
            ("v%d.ts", GROUPS),
        ):
            if name == "v.m3u8":
                encode(playlist, flags)
            else:
                encode(self.root / "a.mkv", flags)
                self.ffmpeg(f"-y -i a.mkv -c copy {RECORDER} {name}")
            whole = playlist.read_text()
            for number in (1, 2):
                playlist.write_text(re.sub(rf"#EXTINF.*\nv{number}\..*\n", "", whole))
                for source in (playlist, f"{url}/v.m3u8"):
                    with self.subTest(flags=flags, number=number, source=source):
                        self.assert_stops(source, [10 * number], "missing")

    def rename_segments(self, names):
        playlist = self.root / "v.m3u8"
        parts = re.findall(r"(?m)^v\d\..*", playlist.read_text())
        for part, name in zip(parts, names, strict=True):
            renamed = (self.root / part).with_stem(f"at-{name}")
            (self.root / part).rename(renamed)
            playlist.write_text(playlist.read_text().replace(part, renamed.name))
        return playlist

    def test_segments_that_are_named_by_their_times_may_pause(self):
        encode(self.root / "a.mkv", f"{GROUPS} -vf setpts=PTS+gte(N\\,20)*16 -vsync vfr")
        for times in ((400, 404, 414, 418), (0, 4, 14, 18), (58, 59, 100, 101), (1, 3, 4, 5)):
            self.ffmpeg(f"-y -i a.mkv -c copy {RECORDER} v%d.ts")
            self.assert_whole(self.track(self.rename_segments(times)))

    def test_names_show_a_gap_wherever_they_start(self):
        encode(self.root / "a.mkv", GROUPS)
        self.ffmpeg(f"-y -i a.mkv -c copy {RECORDER} v%d.ts")
        playlist = self.rename_segments((100, 101, 102, 103))
        playlist.write_text(re.sub(r"#EXTINF.*\nat-101.*\n", "", playlist.read_text()))
        self.assert_stops(playlist, [10], "missing")

    def test_served_mp4_segments_show_a_gap_whatever_their_names(self):
        url, flags = self.serve(self.send_file), f"{SEGMENTS} -hls_segment_type fmp4"
        encode(self.root / "v.m3u8", f"{flags} -vf setpts=PTS+gte(N\\,20)*16 -vsync vfr")
        self.rename_segments("abcd")
        self.assert_whole(self.track(f"{url}/v.m3u8"))
        encode(self.root / "v.m3u8", flags)
        playlist = self.rename_segments("abcd")
        playlist.write_text(re.sub(r"#EXTINF.*\nat-c.*\n", "", playlist.read_text()))
        self.assert_stops(f"{url}/v.m3u8", [20], "missing")

    def test_a_playlist_stops_where_its_last_segment_is_cut(self):
        playlist, last = encode(self.root / "v.m3u8", SEGMENTS), self.root / "v3.ts"
        data, starts = last.read_bytes(), [int(p["pos"]) for p in probe(last, "packets")]
        url = self.serve(self.send_file)
        for frames, more in ((3, 2), (3, 0), (8, 0)):
            last.write_bytes(data[: starts[frames] + more])
            for source in (playlist, f"{url}/v.m3u8"):
                self.assert_stops(source, [30 + frames], "cut short")

    def test_a_last_segment_may_be_rounded_up_or_end_with_sound_alone(self):
        playlist = encode(self.root / "v.m3u8", SEGMENTS)
        whole = playlist.read_text()
        playlist.write_text(whole.replace("0.400000", "1.0"))
        self.assert_whole(self.track(playlist))
        encode(self.root / "a.mkv", GROUPS)
        self.ffmpeg("-y -i a.mkv -f lavfi -i sine=d=2.6 -c:v copy -hls_time 0.4 v.m3u8")
        playlist.write_text(whole.replace("0.400000,\nv3", "1.400000,\nv3"))
        self.assert_whole(self.track(playlist))

    def test_ogg_stops_at_a_missing_page(self):
        clip = encode(self.root / "a.ogv", "-q:v 9 -g 10")
        data = clip.read_bytes()
        starts = [int(p["pos"]) for p in probe(clip, "packets")]
        for rest in (data[starts[30] :], b"", bytes(starts[30] - starts[20]) + data[starts[30] :]):
            clip.write_bytes(data[: starts[20]] + rest)
            self.assert_stops(clip, [20], "damaged")
        clip.write_bytes(data[: starts[0]] + data[starts[10] :])
        self.assert_whole(self.track(clip, box=PATH[10]), PATH[10:])

    def test_raw_h264_stops_at_a_gap_within_a_group_of_pictures(self):
        clip = encode(self.root / "a.h264", GROUPS)
        data, starts = clip.read_bytes(), [int(p["pos"]) for p in probe(clip, "packets")]
        for first, end in ((13, 14), (13, 17), (10, 12)):
            clip.write_bytes(data[: starts[first]] + data[starts[end] :])
            self.assert_stops(clip, [first], "missing")

    def test_so_it_does_before_its_first_frame_is_shown(self):
        clip = encode(self.root / "a.h264", f"{H264} -bf 3 -b_strategy 0 -g 25 -sc_threshold 0")
        data, starts = clip.read_bytes(), [int(p["pos"]) for p in probe(clip, "packets")]
        clip.write_bytes(data[: starts[2]] + data[starts[9] :])
        self.assert_stops(clip, range(2), "missing")

    def test_and_so_does_raw_hevc(self):
        clip = encode(self.root / "a.hevc", f"{HEVC}:bframes=0")
        data, starts = clip.read_bytes(), [int(p["pos"]) for p in probe(clip, "packets")]
        clip.write_bytes(data[: starts[13]] + data[starts[17] :])
        self.assert_stops(clip, [13], "missing")

    def test_raw_h264_may_start_anywhere(self):
        for flags in (GROUPS, f"{H264} -g 10 -sc_threshold 0 -x264-params open-gop=1"):
            clip = encode(self.root / "a.h264", flags)
            self.assert_whole(self.track(clip))
            start = int(probe(clip, "packets")[5]["pos"])
            clip.write_bytes(clip.read_bytes()[start:])
            self.assert_whole(self.track(clip, box=PATH[10]), PATH[10:])

    def test_raw_hevc_may_start_at_an_open_group(self):
        clip = encode(self.root / "a.hevc", f"{HEVC}:open-gop=1:bframes=3:b-adapt=0")
        self.assert_whole(self.track(clip))
        keys = [int(p["pos"]) for p in probe(clip, "packets") if "K" in p["flags"]]
        clip.write_bytes(clip.read_bytes()[keys[1] :])
        self.assert_whole(self.track(clip, box=PATH[10]), PATH[10:])

    def test_nut_stops_at_bytes_that_are_zeroed(self):
        clip = encode(self.root / "a.nut", GROUPS)
        self.assert_whole(self.track(clip))
        data, packets = clip.read_bytes(), probe(clip, "packets")
        ends = [int(p["pos"]) + int(p["size"]) for p in packets]
        for first, end in ((13, 20), (20, 30), (35, 40)):
            start, stop = ends[first - 1], ends[end - 1]
            clip.write_bytes(data[:start] + bytes(stop - start) + data[stop:])
            self.assert_stops(clip, [first], "damaged")

    def test_so_does_a_file_that_is_shorter_than_it_says(self):
        for name, flags in (("a.flv", GROUPS), ("a.wmv", "-q:v 2 -g 1")):
            clip = encode(self.root / name, flags)
            self.assert_whole(self.track(clip))
            data, starts = clip.read_bytes(), [int(p["pos"]) for p in probe(clip, "packets")]
            for rest in (data[starts[30] :], b""):
                clip.write_bytes(data[: starts[20]] + rest)
                self.assert_stops(clip, range(18, 21))

    def test_a_list_stops_at_a_part_that_is_cut(self):
        first = encode(self.root / "a.mp4", f"{GROUPS} -movflags faststart", PATH[:20])
        encode(self.root / "b.mp4", GROUPS, PATH[20:])
        (self.root / "all.ffconcat").write_text("ffconcat version 1.0\nfile a.mp4\nfile b.mp4\n")
        self.assert_whole(self.track("all.ffconcat"))
        first.write_bytes(first.read_bytes()[: int(probe(first, "packets")[15]["pos"])])
        self.assert_stops("all.ffconcat", [15])

    def test_an_mp4_stops_at_a_missing_fragment(self):
        clip = encode(self.root / "a.mp4", f"{GROUPS} -movflags frag_keyframe+empty_moov+dash")
        encode(self.root / "v.m3u8", f"{SEGMENTS} -hls_segment_type fmp4")
        self.assert_whole(self.track(clip))
        parts = ("init.mp4", "v0.m4s", "v1.m4s", "v3.m4s")
        clip.write_bytes(b"".join((self.root / name).read_bytes() for name in parts))
        self.assert_stops(clip, [20], "missing")

    def test_joined_files_are_read_whole_or_refused(self):
        for name, first, second in (
            ("a.ts", H264, f"{H264} -mpegts_start_pid 0x200"),
            ("a.ts", H264, f"{H264} -mpegts_start_pid 0x200 -mpegts_service_id 7"),
            ("a.ts", H264, "-c:v mpeg2video -q:v 2"),
            ("a.mp4", H264, H264),
            ("a.mp4", *[f"{GROUPS} -movflags frag_keyframe+empty_moov+default_base_moof"] * 2),
            ("a.wmv", "-q:v 2", "-q:v 2"),
            ("a.mkv", H264, H264),
            ("a.flv", H264, H264),
            ("a.avi", "-c:v mjpeg -q:v 3", "-c:v mjpeg -q:v 3"),
            ("a.mpg", "-q:v 2", "-q:v 2"),
            ("a.ogv", "-q:v 9", "-q:v 9"),
        ):
            with self.subTest(name=name, second=second):
                clip = self.root / name
                start = encode(clip, first, PATH[:15]).read_bytes()
                clip.write_bytes(start + encode(clip, second, PATH[15:]).read_bytes())
                (self.root / "out.csv").unlink(missing_ok=True)
                flags = (f"-b{joined(PATH[0])}", "--format=csv", "-oout.csv")
                code = self.start("kcf_vot", clip, *flags).wait(PATIENCE)
                self.assertIn(code, (0, 1))
                if code == 0 or self.written():
                    self.assert_whole(self.written(), PATH[: len(self.written())] if code else PATH)

    def test_a_change_of_codec_after_the_probe_is_refused(self):
        clip, mpeg2 = self.root / "a.ts", "-c:v mpeg2video -q:v 2"
        start = encode(clip, mpeg2, PATH * 8).read_bytes()
        for second in (HEVC, H264):
            clip.write_bytes(start + encode(clip, second).read_bytes())
            self.vot(clip, f"-b{joined(PATH[0])}", "-oout.txt", code=1, naming=["frame 3"])
