"""PyTorch and CuPy arrays, through DLPack."""

import numpy as np
import pytest

import kcf

# A fiftieth of a second. Work that ignored the stream's order would be done long before.
DELAY_CYCLES = 40_000_000


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")

    def upload(self, array):
        return self.module.from_numpy(array.copy()).cuda()

    def download(self, array):
        return array.cpu().numpy()

    def side_stream(self):
        self.module.cuda.synchronize()
        return self.module.cuda.stream(self.module.cuda.Stream())

    def delay(self):
        self.module.cuda._sleep(DELAY_CYCLES)


class Cupy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.spin = self.module.RawKernel(
            'extern "C" __global__ void spin() {'
            f"for (long long end = clock64() + {DELAY_CYCLES}; clock64() < end;) {{}} }}",
            "spin",
        )

    def upload(self, array):
        return self.module.asarray(array.copy())

    def download(self, array):
        return array.get()

    def side_stream(self):
        self.module.cuda.Device().synchronize()
        return self.module.cuda.Stream(non_blocking=True)

    def delay(self):
        self.spin((1,), (1,), ())


@pytest.fixture(params=[Torch, Cupy])
def library(request, gpu):
    return request.param()


def test_frames_in_any_layout_give_the_hosts_boxes(scene, library):
    def region(frame):
        return library.upload(np.pad(frame, [(3, 0), (5, 2), (0, 0)]))[3:, 5:-2]

    def planar(frame):
        return library.module.moveaxis(library.upload(frame.transpose(2, 0, 1)), 0, 2)

    expected = scene.track(backend="cuda")
    assert expected[-1] == pytest.approx(scene.truth(5), abs=2)
    for convert in (library.upload, region, planar):
        np.testing.assert_allclose(scene.track(convert, backend="cuda"), expected, atol=0.05)


@pytest.mark.parametrize("backend", ["cuda", "cufft"])
def test_a_frame_is_read_after_its_stream_has_written_it(scene, library, backend):
    frames = [library.upload(scene.frame(index)) for index in range(6)]
    buffer = library.upload(np.zeros_like(scene.frame(0)))
    tracker = kcf.Tracker(backend=backend)
    boxes = []
    with library.side_stream():
        for index, frame in enumerate(frames):
            library.delay()
            buffer[...] = frame
            if index == 0:
                tracker.init(buffer, scene.box)
            else:
                boxes.append(tracker.update(buffer).box)
    np.testing.assert_allclose(boxes, scene.track(backend=backend), atol=0.05)


def test_many_sources_on_the_gpu(make_scene, library):
    scenes = [make_scene(1), make_scene(2, (200, 260))]
    many = kcf.MultiTracker(backend="cuda")
    for source, scene in enumerate(scenes):
        many.add(library.upload(scene.frame(0)), scene.box, source)
    results = many.update([library.upload(scene.frame(1)) for scene in scenes])
    np.testing.assert_allclose(results.boxes, [scene.truth(1) for scene in scenes], atol=1.5)


def test_wrong_frames_are_named(scene, library):
    with pytest.raises(ValueError, match="device|GPU"):
        scene.track(library.upload, backend="cpu")
    with pytest.raises(TypeError, match="uint8.*float32"):
        scene.track(lambda frame: library.upload(frame.astype(np.float32)), backend="cuda")


def test_pytorch_tensors_on_the_host(scene, gpu):
    torch = pytest.importorskip("torch")
    assert scene.track(lambda frame: torch.from_numpy(frame.copy())) == scene.track()
    assert scene.track(lambda frame: torch.from_numpy(frame.copy()).pin_memory()) == scene.track()


def test_an_operator_sits_between_the_work_on_its_stream(library):
    images = np.random.default_rng(0).integers(0, 256, (3, 2000, 3001), np.uint8)
    sources = library.upload(images)
    buffer = library.upload(np.zeros_like(images[0]))
    results = []
    with library.side_stream():
        for source in sources:
            library.delay()
            buffer[...] = source
            sums = kcf.integral(buffer.T)
            assert type(sums) is type(buffer)
            results.append(sums + 0)
            buffer[...] = 0
        for image, sums in zip(images, results, strict=True):
            np.testing.assert_array_equal(library.download(sums), kcf.integral(image.T))


def test_operators_give_the_cpus_results(scene, bright_square, library):
    query, train = np.random.default_rng(0).integers(0, 256, (2, 300, 32), np.uint8)
    first, second = scene.frame(0), scene.frame(1)
    model, image = bright_square
    cascade = kcf.SoftCascade(model, min_scale=1, max_scale=1, scales=1, backend="cuda")
    with library.side_stream():
        matcher = kcf.Matcher("hamming", backend="cuda")
        matches = matcher.knn(library.upload(query), library.upload(train), 2)
        matches = [library.download(array) for array in matches]
        flow = kcf.BroxFlow(backend="cuda").compute(library.upload(first), library.upload(second))
        flow = library.download(flow)
        boxes, _ = cascade.detect(library.upload(image))
    np.testing.assert_array_equal(matches, kcf.Matcher("hamming").knn(query, train, 2))
    assert np.abs(flow - kcf.BroxFlow().compute(first, second)).mean() < 0.01
    assert boxes.tolist() == [[40, 24, 16, 16]]


def test_mot_takes_frames_and_detections_from_the_gpu(scene, library):
    x, y, w, h = scene.box
    rows = library.upload(np.array([[x, y, x + w, y + h, 0.9, 3]], np.float16))
    tracker = kcf.mot.Tracker(backend="cuda")
    for index in range(4):
        tracks = tracker.update(library.upload(scene.frame(index)), rows if index == 0 else None)
    assert tracks.class_ids.tolist() == [3]
    assert tracks.xyxy[0, :2] == pytest.approx(scene.truth(3)[:2], abs=1.5)
