"""YUV and channels-first frames, and __cuda_array_interface__."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

import kcf


def yuv(frame, name):
    """One picture in each of the YUV formats."""
    y, u, v = frame[..., 1], frame[::2, ::2, 0], frame[::2, ::2, 2]
    pairs = np.dstack([u, v]).reshape(-1, y.shape[1])
    if name == "yuyv":
        return np.dstack([y, pairs.repeat(2, axis=0)])
    if name == "i420":
        return np.concatenate([y, u, v], axis=None).reshape(-1, y.shape[1])
    return np.vstack([y, pairs]).astype(np.uint16) << 8 if name == "p010" else np.vstack([y, pairs])


def permuted(frame):
    return frame[..., ::-1].copy().transpose(2, 0, 1)


def planar(frame):
    return permuted(frame).copy()


def cropped(frame):
    return np.pad(planar(frame), [(0, 0), (3, 1), (5, 2)])[:, 3:-1, 5:-2]


def flipped(frame):
    return frame.transpose(2, 0, 1).copy()[::-1]


@pytest.mark.parametrize("name", ["i420", "yuyv", "p010"])
def test_yuv_gives_the_boxes_of_nv12(scene, name):
    expected = scene.track(lambda frame: kcf.Frame(yuv(frame, "nv12"), "nv12"))
    assert expected[-1] == pytest.approx(scene.truth(5), abs=2)
    assert scene.track(lambda frame: kcf.Frame(yuv(frame, name), name)) == expected


@pytest.mark.parametrize("layout", [planar, permuted, cropped, flipped])
def test_channels_first_is_rgb_and_is_not_copied(scene, layout):
    assert scene.track(layout) == scene.track()
    for name in ("rgb8", "rgb8_planar"):
        assert scene.track(lambda frame, name=name: kcf.Frame(layout(frame), name)) == scene.track()
    assert scene.track(lambda frame: kcf.Frame(layout(frame[..., ::-1]), "bgr8")) == scene.track()
    tracker, frame = kcf.Tracker(), layout(scene.frame(0))
    tracker.init(frame, scene.box)
    tracemalloc.start()
    tracker.update(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4096


@pytest.mark.parametrize(
    ("shape", "name"),
    [((240, 320, 3), "rgb8_planar"), ((240, 321, 2), "yuyv"), ((241, 320), "i420")],
)
def test_a_shape_that_does_not_fit_is_refused(scene, shape, name):
    with pytest.raises(ValueError, match="fit its format"):
        kcf.Tracker().init(kcf.Frame(np.zeros(shape, np.uint8), name), scene.box)


def interface_only(interface, owner=None):
    return SimpleNamespace(__cuda_array_interface__=interface, owner=owner)


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({}, ValueError, "device memory"),
        ({"typestr": "<f4"}, TypeError, "got float32 with shape"),
        ({"shape": (240, 320, 5)}, ValueError, r"got uint8 with shape \(240, 320, 5\)"),
        ({"strides": (3, 720, 1)}, ValueError, "packed rows"),
        ({"mask": object()}, ValueError, "no mask"),
        ({"data": (0, False)}, ValueError, "null"),
    ],
)
def test_the_cuda_interface_is_checked_without_reading_it(scene, changes, error, words):
    interface = {"shape": (240, 320, 3), "typestr": "|u1", "data": (256, False), "version": 3}
    with pytest.raises(error, match=words):
        kcf.Tracker().init(interface_only(interface | changes), scene.box)


@pytest.mark.parametrize("name", ["i420", "yuyv", "p010", "rgb8_planar"])
def test_the_cuda_interface_gives_the_hosts_boxes_in_its_streams_order(scene, gpu, name):
    cupy = pytest.importorskip("cupy")

    def stored(frame):
        return planar(frame) if name == "rgb8_planar" else yuv(frame, name)

    def on_device(frame):
        source = cupy.asarray(stored(frame))
        array = cupy.zeros_like(source)
        for _ in range(20):
            ballast.fill(1)
        array[...] = source
        return kcf.Frame(interface_only(array.__cuda_array_interface__, (array, source)), name)

    expected = scene.track(lambda frame: kcf.Frame(stored(frame), name), backend="cuda")
    with cupy.cuda.Stream(non_blocking=True):
        ballast = cupy.empty(1 << 28, np.float32)
        np.testing.assert_allclose(scene.track(on_device, backend="cuda"), expected, atol=0.05)


def test_reversed_channels_read_as_their_copy_does():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 50, 4), np.uint8)
    seen = []

    def network(pictures):
        seen.append(pictures)
        return np.zeros((1, 5, 21))

    detector = kcf.Detector(network, layout="ultralytics", size=32)
    packed = pixels[..., :3].copy()
    for view in (
        packed[..., ::-1],
        packed[3:, 5:, ::-1],
        packed[::-1, :, ::-1],
        pixels[..., 2::-1],
    ):
        for wrap in (lambda array: array, lambda array: kcf.Frame(array, "rgb8")):
            detector(wrap(view))
            detector(wrap(view.copy()))
            assert (seen[-1] == seen[-2]).all()
