import contextlib
import gc
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from shutil import which

import numpy as np
import pytest

import kcf


def threads():
    tasks = Path("/proc/self/task").glob("*/comm")
    return sum(task.read_text() != "kcf helper\n" for task in tasks)


def test_three_lines_give_ids_and_names(red_clip, red_model, red_scene):
    frames = list(kcf.track([red_clip, red_clip], red_model(), classes=["person"]))
    assert [(p.index, p.source) for p, _ in frames] == [(i, s) for i in range(20) for s in (0, 1)]
    for picture, tracks in frames:
        assert (tracks.ids.tolist(), list(tracks.class_names)) == ([picture.source], ["person"])
        assert tracks.xyxy[0] == pytest.approx(red_scene.corners(picture.index), abs=4)
    others = kcf.track(red_clip, kcf.Detector(red_model()), classes=[1])
    assert [len(tracks) for _, tracks in others] == [0] * 20
    with pytest.raises(ValueError, match="unknown class 'cat'"):
        kcf.track(red_clip, red_model(), classes="cat")


@pytest.mark.parametrize("offline", [False, True])
def test_a_function_gets_the_due_pictures(red_clip, red_scene, offline):
    seen = []

    def detector(pictures):
        seen.extend(picture.index for picture in pictures)
        return [[[9, 9, 50, 50, 1, 2], [*red_scene.corners(p.index), 1, 3]] for p in pictures]

    frames = list(kcf.track(red_clip, detector, [3], every=6, offline=offline, max_misses=2))
    assert seen == [0, 6, 12, 18]
    assert [t.class_names.tolist() for _, t in frames] == [["3"]] * 20
    assert [t.detection_indices[0] for _, t in frames[5:8]] == [-1, 1, -1]


def test_errors_reach_the_caller(red_clip):
    for detector, kind, words in (
        (lambda pictures: {}["model"], KeyError, "model"),
        (lambda pictures: [], ValueError, "for each of the 1 pictures"),
        (lambda pictures: [None], ValueError, "None"),
        (lambda pictures: [[1, 2, 3, 4]], ValueError, "shape"),
    ):
        with pytest.raises(kind, match=words):
            list(kcf.track(red_clip, detector))
    with pytest.raises(FileNotFoundError):
        kcf.track("missing.mp4", print)
    with pytest.raises(TypeError, match="evry"):
        kcf.track(red_clip, print, evry=5)


def test_leaving_the_loop_ends_all_threads(red_clip):
    def detector(pictures):
        return [[] for _ in pictures]

    list(kcf.track(red_clip, detector))
    gc.collect()
    before = threads()
    during = before
    for _ in kcf.track([red_clip] * 3, detector, every=1):
        during = threads()
        break
    assert during > before
    time.sleep(0.1)  # The system lists a thread for a moment after it was joined.
    assert threads() <= before


def test_python_exits_in_the_middle_of_a_run(red_clip):
    code = (
        "import kcf, sys, time\n"
        "frames = kcf.track(sys.argv[1], lambda pictures: [time.sleep(0.3) or []], every=1)\n"
        "next(frames)"
    )
    done = subprocess.run([sys.executable, "-c", code, red_clip], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")


def test_names_masks_and_data_stay_with_their_tracks(red_clip, red_scene):
    sv = pytest.importorskip("supervision")

    def found(picture):
        boxes = np.array([[9, 9, 50, 50], red_scene.corners(picture.index)], float)
        masks = np.zeros((2, 240, 320), bool)
        masks[1, picture.index] = True
        data = {"class_name": np.array(["tree", "van"]), "plate": ["", f"K{picture.index}"]}
        return sv.Detections(boxes, masks, np.array([0.01, 0.9]), np.array([4, 2]), data=data)

    with pytest.warns(RuntimeWarning, match="never named.*vann"):
        list(kcf.track(red_clip, lambda pictures: map(found, pictures), classes="vann"))
    tracker = kcf.mot.Tracker()
    for frames in (
        kcf.track(red_clip, lambda pictures: map(found, pictures), classes="van", every=5),
        ((p, tracker.update(p, None if p.index % 5 else found(p))) for p in kcf.Video(red_clip)),
    ):
        indices = []
        for picture, tracks in frames:
            indices.append(picture.index)
            shown = tracks[tracks.class_names == "van"].to_supervision()
            assert list(shown["class_name"]) == ["van"]
            assert list(shown["plate"]) == [f"K{picture.index // 5 * 5}"]
            assert shown.mask is None if picture.index % 5 else shown.mask[0, picture.index].all()
        assert indices == list(range(20))


def sway(index):
    return abs(index % 50 - 25)


@pytest.fixture
def camera(red_scene, tmp_path):
    """The URL of an RTSP stream of 25 frames a second, on the loopback interface."""
    if not which("rtsp_server") or not which("ffmpeg"):
        pytest.skip("the RTSP server of the tests is not on the PATH")
    with kcf.VideoWriter(tmp_path / "sway.mp4", fps=25) as writer:
        for index in range(50):
            writer.write(red_scene.frame(sway(index)))
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # The server's relay would split a frame of several slices.
    send = "-c:v libx264 -threads 1 -tune zerolatency -g 10 -x264-params repeat-headers=1"
    relay = (
        f"( udpsrc address=127.0.0.1 port={port} "
        "caps=application/x-rtp,media=video,clock-rate=90000,encoding-name=H264 "
        "! rtph264depay ! rtph264pay name=pay0 config-interval=-1 )"
    )
    with contextlib.ExitStack() as running:
        for command in (
            [
                *["ffmpeg", "-v", "error", "-re", "-stream_loop", "-1", "-i"],
                tmp_path / "sway.mp4",
                *f"{send} -f rtp -rtpflags skip_rtcp".split(),
                f"rtp://127.0.0.1:{port}?localaddr=127.0.0.1",
            ],
            ["rtsp_server", "0", "me", "word", relay],
        ):
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            running.enter_context(process)
            running.callback(process.kill)
        yield f"rtsp://me:word@127.0.0.1:{int(process.stdout.readline())}/camera"


def test_a_slow_detector_holds_up_no_live_frame(camera, red_model, tmp_path):
    quick = kcf.Detector(red_model())

    def slow(pictures):
        time.sleep(0.2)
        return quick(pictures)

    frames = []
    with kcf.VideoWriter(os.environ.get("KCF_WATCH", tmp_path / "ids.mp4")) as writer:
        for picture, tracks in kcf.track(camera, slow):
            frames.append((picture, tracks))
            if len(frames) == 125:
                break
        for picture, tracks in frames:
            writer.write(picture, tracks)
    # Connecting gathers some frames, which then come in a burst.
    indices = [picture.index for picture, _ in frames[25:]]
    assert indices == list(range(indices[0], indices[0] + 100))
    for picture, tracks in frames[40:]:
        assert tracks.ids.tolist() == [0]
        assert tracks.xyxy[0] == pytest.approx(quick(picture)[0, :4], abs=6)
