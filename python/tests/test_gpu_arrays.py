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
