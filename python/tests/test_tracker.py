import gc
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kcf


@pytest.mark.parametrize("preset", ["classic", "standard", "accurate"])
def test_follows_a_target(scene, preset):
    tracker = kcf.Tracker(preset=preset, backend="cpu")
    tracker.init(scene.frame(0), np.array(scene.box, np.int64))
    for index in range(1, 9):
        result = tracker.update(scene.frame(index))
    assert result.box == pytest.approx(scene.truth(8), abs=2)
    assert result.angle == pytest.approx(0, abs=5)
    assert 0.3 < result.confidence <= 1
    assert result.status is kcf.Status.tracking
    assert result.status == "tracking"
    assert "status=tracking" in repr(result)


def test_a_correction_moves_the_search(scene):
    tracker = kcf.Tracker()
    tracker.init(scene.frame(0), scene.box)
    tracker.correct(scene.truth(30))
    assert tracker.update(scene.frame(30)).box == pytest.approx(scene.truth(30), abs=2)


@pytest.mark.parametrize("long_term", [False, True])
def test_long_term_finds_a_target_far_away(scene, make_scene, long_term):
    def showing(x, y):
        frame = make_scene(seed=1).frame(0).copy()
        frame[y : y + 48, x : x + 40] = scene.frame(0)[:48, :40]
        return frame

    tracker = kcf.Tracker(preset="standard", backend="cpu", long_term=long_term)
    tracker.init(showing(40, 40), (40, 40, 40, 48))
    for frame in 5 * [showing(40, 40)] + 10 * [make_scene(seed=1).frame(0)]:
        result = tracker.update(frame)
    assert result.status == "lost"
    for _ in range(10):
        result = tracker.update(showing(240, 160))
    assert (result.box == pytest.approx((240, 160, 40, 48), abs=4)) == long_term
    with pytest.raises(ValueError, match="long_term"):
        kcf.Tracker(follow_camera=True)


def test_options_reach_the_tracker(scene):
    plain = scene.track()
    assert scene.track(kernel="linear") != plain
    assert scene.track(patch_size=(80, 80)) != plain
    assert scene.track(learning_rate=0.5) != plain


def unaligned(frame):
    copy = np.empty(frame.nbytes + 1, np.uint8)[1:].view(frame.dtype).reshape(frame.shape)
    copy[:] = frame
    return copy


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


LAYOUTS = {
    "region": lambda a: a,
    "fortran": np.asfortranarray,
    "flipped rows": lambda a: a[::-1].copy()[::-1],
    "flipped last axis": lambda a: a[..., ::-1].copy()[..., ::-1],
    "every other column": lambda a: a.repeat(2, axis=1)[:, ::2],
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": unaligned,
    "subclass": np.ma.array,
    "dlpack": OnlyDlpack,
}
PIXELS = {
    "bgr8": lambda frame: frame,
    "gray8": lambda frame: frame[..., 1],
    "gray16": lambda frame: frame[..., 1].astype(np.uint16) * 256,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("pixels", PIXELS)
def test_the_layout_does_not_matter(scene, layout, pixels):
    expected = scene.track(lambda frame: PIXELS[pixels](frame).copy())
    assert expected[-1] == pytest.approx(scene.truth(5), abs=2)
    assert scene.track(lambda frame: LAYOUTS[layout](PIXELS[pixels](frame))) == expected


def test_a_grey_image_broadcast_to_colour(scene):
    def broadcast(frame):
        return np.broadcast_to(frame[..., :1], frame.shape)

    assert scene.track(broadcast) == scene.track(lambda frame: broadcast(frame).copy())


def test_packed_rows_are_not_copied(scene):
    tracker = kcf.Tracker()
    tracker.init(scene.frame(0), scene.box)

    def allocated(frame):
        tracemalloc.start()
        tracker.update(frame)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert allocated(scene.frame(1)) < 4096
    assert allocated(np.asfortranarray(scene.frame(2))) >= scene.frame(2).nbytes


def test_named_formats(scene):
    def nv12(frame):
        return kcf.Frame(np.vstack([frame[..., 1], np.full((120, 320), 128, np.uint8)]), "nv12")

    plain = scene.track()
    assert scene.track(lambda frame: kcf.Frame(frame[..., ::-1], "rgb8")) == plain
    assert scene.track(lambda frame: frame[..., [0, 1, 2, 0]]) == plain
    assert scene.track(nv12)[-1] == pytest.approx(scene.truth(5), abs=2)


@pytest.mark.parametrize(
    ("frame", "error", "words"),
    [
        (None, TypeError, "uint8.*got NoneType"),
        ([[1, 2], [3, 4]], TypeError, "uint8.*got list"),
        ("frame.jpg", TypeError, "uint8.*got str"),
        (np.zeros((240, 320, 3), np.float32), TypeError, "uint8.*got float32"),
        (np.zeros((240, 320), np.int8), TypeError, "uint8.*got int8"),
        (np.zeros((240, 320), object), TypeError, "uint8.*got object"),
        (np.zeros((240, 320, 3), np.uint16), ValueError, "uint16 with shape"),
        (np.zeros((4, 240, 320), np.uint8), ValueError, r"\(h, w, 3\).*\(4, 240, 320\)"),
        (np.zeros((1, 240, 320, 3), np.uint8), ValueError, r"\(h, w, 3\).*\(1, 240, 320, 3\)"),
        (np.zeros(320, np.uint8), ValueError, r"\(h, w, 3\).*\(320,\)"),
        (np.zeros((0, 320, 3), np.uint8), ValueError, r"\(0, 320, 3\)"),
        (np.zeros((100, 320, 3), np.uint8), ValueError, "320x100"),
        (kcf.Frame(np.zeros((240, 320), np.uint8), "rgb8"), ValueError, "fit its format"),
        (kcf.Frame(np.zeros((241, 320), np.uint8), "nv12"), ValueError, "fit its format"),
    ],
)
def test_a_wrong_frame_is_named_and_changes_nothing(scene, frame, error, words):
    tracker = kcf.Tracker()
    tracker.init(scene.frame(0), scene.box)
    with pytest.raises(error, match=words):
        tracker.update(frame)
    assert [tracker.update(scene.frame(1)).box] == scene.track(count=1)


def test_other_misuse_is_named(scene):
    with pytest.raises(ValueError, match="classic, standard, accurate"):
        kcf.Tracker(preset="best")
    with pytest.raises(ValueError, match="learning_rate"):
        kcf.Tracker(learning_rate=2)
    with pytest.raises(ValueError, match="gray8.*nv12"):
        kcf.Frame(scene.frame(0), "yuv")
    tracker = kcf.Tracker()
    with pytest.raises(ValueError, match="init"):
        tracker.update(scene.frame(0))
    with pytest.raises(ValueError, match="x,y,w,h"):
        tracker.init(scene.frame(0), (10, 10, float("nan"), 10))
    with pytest.raises(TypeError, match="box"):
        tracker.init(scene.frame(0), (10, 10, 10))


def test_a_missing_gpu_is_an_error():
    if "cuda" in kcf.available_backends():
        pytest.skip("a GPU works here")
    with pytest.raises(kcf.Unavailable, match="GPU|CUDA"):
        kcf.Tracker(backend="cuda")


def test_many_targets_come_as_arrays(scene):
    boxes = [(30, 30, 40, 40), scene.box, (220, 150, 50, 30)]
    many = kcf.MultiTracker(lost_threshold=0.2)
    assert many.update(scene.frame(0)).boxes.shape == (0, 4)
    assert [many.add(scene.frame(0), box) for box in boxes] == [0, 1, 2]
    many.remove(1)
    many.correct(2, scene.truth(1, boxes[2]))
    results = many.update(scene.frame(1))

    assert len(many) == len(results) == 2
    assert results.ids.tolist() == [0, 2]
    np.testing.assert_allclose(results.boxes, [scene.truth(1, b) for b in boxes[::2]], atol=1.5)
    assert results.lost.tolist() == [False, False]
    assert results.angles.tolist() == [result.angle for result in results]
    assert results.confidences.tolist() == [result.confidence for result in results]
    assert results[-1].id == 2
    with pytest.raises(IndexError):
        results[-3]
    with pytest.raises(ValueError, match="1"):
        many.remove(1)

    kept, expected = results.boxes, results.boxes.copy()
    del results
    gc.collect()
    for _ in range(6):
        last = many.update(np.zeros_like(scene.frame(0)))
    np.testing.assert_array_equal(kept, expected)
    assert last.lost.tolist() == [True, True]
    assert last[0].status is kcf.Status.lost


def test_many_sources_in_one_call(make_scene):
    scenes = [make_scene(1), make_scene(2, (200, 260))]
    many = kcf.MultiTracker()
    for source, scene in enumerate(scenes):
        many.add(scene.frame(0), scene.box, source=source)
    results = many.update([scene.frame(1) for scene in scenes])
    assert [result.box for result in results] == [scene.track(count=1)[0] for scene in scenes]
    with pytest.raises(ValueError, match="source"):
        many.update([scenes[0].frame(2)])


def test_the_gil_is_released(scene):
    tracker = kcf.Tracker("classic")
    frame = scene.frame(0)
    tracker.init(frame, scene.box)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now the other thread runs only if this one lets go.
    try:
        go.set()
        released = any(tracker.update(frame) and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert released


def test_threads_may_own_or_share_a_tracker(scene):
    shared = kcf.Tracker()
    shared.init(scene.frame(0), scene.box)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: scene.track(), range(8))) == [scene.track()] * 8
        for result in pool.map(shared.update, [scene.frame(0)] * 200):
            assert result.box == pytest.approx(scene.box, abs=2)


@pytest.mark.parametrize("order", ["cv2, kcf", "kcf, cv2"])
def test_works_beside_opencv_python(order):
    pytest.importorskip("cv2")
    program = f"""
import {order}, numpy
frame = cv2.blur(numpy.random.default_rng(0).integers(0, 256, (200, 200, 3), "uint8"), (3, 3))
tracker = kcf.Tracker(backend="opencv")
tracker.init(frame, (80, 80, 40, 40))
print(round(tracker.update(cv2.warpAffine(frame, numpy.eye(2, 3) + [[0, 0, 4], [0, 0, 0]],
                                          (200, 200))).box[0]))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "84\n"


def test_everything_public_has_a_stub_and_a_docstring():
    package = Path(kcf.__file__).parent
    assert (package / "py.typed").exists()
    assert "def update(self, frame: " in (package / "_kcf.pyi").read_text()
    assert [name for name in kcf.__all__ if not getattr(kcf, name).__doc__] == []


def test_adds_many_and_updates_some_sources(scene):
    many = kcf.MultiTracker()
    assert many.add_many(scene.frame(0), np.array([scene.box, scene.box]), source=3) == [0, 1]
    assert many.add_many(scene.frame(0), [scene.box]) == [2]
    boxes = many.update_sources({3: scene.frame(1)}).boxes
    assert boxes[1] == pytest.approx(scene.truth(1), abs=1)
    assert tuple(boxes[2]) == scene.box
