"""A script written against the Python package of release 0203c39.

It must pass, unedited, with every later release.
"""

import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import kcf

MODEL = Path(__file__).resolve().parent / "stored/bright_square.xml"
TRACKERS = (kcf.Tracker, kcf.MultiTracker, kcf.DetectionTracker)


def box(index):
    return (40 + 2 * index, 40 + index, 32, 32)


def grey(index):
    """A textured target at `box(index)`."""
    random = np.random.RandomState(1)
    image = random.randint(0, 16, (120, 160)).astype(np.uint8)
    x, y, w, h = box(index)
    image[y : y + h, x : x + w] = np.kron(random.randint(70, 256, (8, 8)), np.ones((4, 4)))
    return image


def colour(index, channels=3):
    return np.dstack([grey(index)] * channels)


def deep(index):
    return grey(index).astype(np.uint16) * 257


def nv12(index):
    luma = (grey(index) * (219 / 255) + 16).astype(np.uint8)
    return np.vstack([luma, np.full((60, 160), 128, np.uint8)])


class Case(unittest.TestCase):
    def assert_on(self, found, index):
        x, y, w, h = found
        left, top, width, height = box(index)
        assert_allclose((x + w / 2, y + h / 2), (left + width / 2, top + height / 2), atol=3)
        assert_allclose((w, h), (width, height), atol=8)

    def assert_follows(self, tracker, frame=colour):
        tracker.init(frame(0), box(0))
        tracker.update(frame(1))
        result = tracker.update(frame(2))
        self.assert_on(result.box, 2)
        self.assertEqual(result.status, kcf.Status.tracking)
        return result


class Package(Case):
    def test_names(self):
        names = (
            "BroxFlow DetectionTracker Frame Matcher MultiTracker Result Results SoftCascade "
            "Status Tracker Unavailable available_backends integral"
        )
        for name in names.split():
            self.assertIn(name, kcf.__all__)
            self.assertTrue(hasattr(kcf, name), name)
        self.assertRegex(kcf.__version__, r"^\d+\.\d+\.\d+")
        self.assertTrue(issubclass(kcf.Unavailable, RuntimeError))

    def test_status_is_a_string(self):
        for status, name in ((kcf.Status.tracking, "tracking"), (kcf.Status.lost, "lost")):
            self.assertIsInstance(status, str)
            self.assertEqual((status, status.name, status.value), (name, name, name))
            self.assertIs(kcf.Status(name), status)

    def test_backends(self):
        available = kcf.available_backends()
        self.assertIsInstance(available, list)
        self.assertIn("cpu", available)
        self.assertNotIn("automatic", available)
        for backend in ("cpu", "opencv", "fftw", "cufft", "cuda", "automatic"):
            with self.subTest(backend):
                if backend in [*available, "automatic"]:
                    self.assert_follows(kcf.Tracker(backend=backend))
                else:
                    self.assertRaises(kcf.Unavailable, kcf.Tracker, backend=backend)

    def test_got10k(self):
        try:
            import got10k.trackers
            from PIL import Image
        except ImportError:
            self.skipTest("got10k is not installed")
        from kcf.got10k import Tracker

        self.assertEqual(Tracker().name, "kcf")
        self.assertEqual(Tracker("mine").name, "mine")
        tracker = Tracker(name="mine", preset="accurate")
        self.assertIsInstance(tracker, got10k.trackers.Tracker)
        self.assertTrue(tracker.is_deterministic)
        tracker.init(image=Image.fromarray(colour(0)), box=np.array(box(0), float))
        self.assert_on(tracker.update(image=Image.fromarray(grey(1))), 1)


class Tracking(Case):
    def test_options(self):
        for preset in ("classic", "standard", "accurate"):
            self.assert_follows(kcf.Tracker(preset))
        options = {
            "preset": "standard",
            "backend": "cpu",
            "long_term": True,
            "follow_camera": True,
            "threads": 2,
            "device": 0,
            "kernel": "gaussian",
            "patch_size": (96, 64),
            "learning_rate": 0.05,
            "rotation": True,
            "lost_threshold": 0,
        }
        self.assert_follows(kcf.Tracker(**options))
        for kind in TRACKERS:
            kind(**options)
            kind("classic", "opencv", False, kernel="linear", patch_size=[64, 64])
            kind(
                kernel=None, patch_size=None, learning_rate=None, rotation=None, lost_threshold=None
            )
            for name in ("preset", "backend", "kernel"):
                self.assertRaises(ValueError, kind, **{name: "no such name"})
            self.assertRaises(ValueError, kind, learning_rate=1.5)

    def test_result(self):
        result = self.assert_follows(kcf.Tracker())
        self.assertIsInstance(result, kcf.Result)
        self.assertIsInstance(result.box, tuple)
        self.assertEqual((result.id, result.angle), (0, 0))
        self.assertTrue(0 < result.confidence <= 1)

    def test_frames(self):
        frames = {
            "grey": grey,
            "16 bits": deep,
            "with alpha": lambda i: colour(i, 4),
            "region": lambda i: colour(i)[:110, :150],
            "not packed": lambda i: colour(i)[..., ::-1],
            "gray8": lambda i: kcf.Frame(array=grey(i), format="gray8"),
            "gray16": lambda i: kcf.Frame(deep(i), "gray16"),
            "bgr8": lambda i: kcf.Frame(colour(i), "bgr8"),
            "rgb8": lambda i: kcf.Frame(colour(i), "rgb8"),
            "bgra8": lambda i: kcf.Frame(colour(i, 4), "bgra8"),
            "rgba8": lambda i: kcf.Frame(colour(i, 4), "rgba8"),
            "nv12": lambda i: kcf.Frame(nv12(i), "nv12"),
        }
        for name, frame in frames.items():
            with self.subTest(name):
                self.assert_follows(kcf.Tracker(), frame)
        self.assertRaises(ValueError, kcf.Frame, grey(0), "no such name")

    def test_tracker(self):
        tracker = kcf.Tracker()
        self.assertRaises(ValueError, tracker.update, colour(0))
        tracker.init(frame=colour(0), box=np.array(box(0)))
        self.assertRaises(TypeError, tracker.update, None)
        self.assertRaises(TypeError, tracker.update, colour(1).astype(np.complex64))
        self.assertRaises(ValueError, tracker.update, colour(1, 5))
        self.assertRaises(ValueError, tracker.update, colour(1)[:100])
        self.assertRaises(ValueError, tracker.init, colour(0), (1, 1, 0, 0))
        self.assert_on(tracker.update(frame=colour(1)).box, 1)
        tracker.correct(box=list(box(30)))
        self.assert_on(tracker.update(colour(30)).box, 30)

    def test_losing_is_a_result(self):
        tracker = kcf.MultiTracker(lost_threshold=0.9)
        tracker.add(grey(0), box(0))
        for _ in range(20):
            results = tracker.update(np.zeros_like(grey(0)))
        self.assertEqual(results[0].status, kcf.Status.lost)
        self.assertEqual(results.boxes[~results.lost].shape, (0, 4))

    def test_multi_tracker(self):
        many = kcf.MultiTracker()
        self.assertEqual(many.add(colour(0), box(0)), 0)
        self.assertEqual(many.add(frame=grey(10), box=box(10), source=1), 1)
        self.assertEqual(len(many), 2)
        results = many.update([colour(1), grey(11)])
        many.update(frames=(colour(2), kcf.Frame(grey(12), "gray8")))

        self.assertIsInstance(results, kcf.Results)
        self.assertEqual([result.id for result in results], [0, 1])
        self.assertEqual((len(results), results[-1].id), (2, 1))
        self.assertRaises(IndexError, lambda: results[2])
        self.assert_on(results.boxes[0], 1)
        self.assert_on(results.boxes[1], 11)
        assert_array_equal(results.ids, [0, 1])
        assert_array_equal(results.lost, [False, False])
        assert_allclose(results.angles, [result.angle for result in results])
        assert_allclose(results.confidences, [result.confidence for result in results])
        self.assertEqual(results.ids.dtype, np.int64)
        self.assertEqual(results.boxes.dtype, np.float32)
        self.assertEqual(results.lost.dtype, bool)

        many.remove(id=1)
        self.assertRaises(ValueError, many.remove, 1)
        self.assertRaises(ValueError, many.correct, 1, box(0))
        many.correct(id=0, box=box(30))
        self.assertEqual(many.add(colour(29), box(29), 0), 2)
        self.assert_on(many.update(colour(30))[0].box, 30)

    def test_detection_tracker(self):
        tracker = kcf.DetectionTracker()
        self.assertEqual(tracker.update(colour(0)).boxes.shape, (0, 4))
        for index in range(5):
            tracker.update(colour(index), np.array([box(index)], np.float32))
        self.assert_on(tracker.update(colour(5), None).boxes[0], 5)

        tracker.reset()
        self.assertRaises(ValueError, tracker.reset, min_detections=0)
        tracker.reset(min_detections=2, max_misses=0, max_lost_frames=10)
        self.assertEqual(len(tracker.update(colour(0), [box(0)])), 0)
        tracks = tracker.update(frame=colour(1), detections=np.array([box(1)]))
        assert_array_equal(tracks.ids, [0])
        self.assert_on(tracks[0].box, 1)
        self.assertEqual(len(tracker.update(colour(2))), 1)
        self.assertEqual(len(tracker.update(colour(3), [])), 0)
        self.assertEqual(len(tracker.update(colour(4), np.empty((0, 4)))), 0)


class Vision(Case):
    def test_integral(self):
        expected = np.pad(grey(0).astype(int).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        sums = kcf.integral(grey(0))
        fractions = kcf.integral(image=grey(0).astype(np.float32))
        self.assertEqual((sums.dtype, fractions.dtype), (np.int32, np.float32))
        assert_array_equal(sums, expected)
        assert_allclose(fractions, expected, rtol=1e-4)
        self.assertRaises(TypeError, kcf.integral, grey(0).astype(np.complex64))

    def test_flow(self):
        y, x = np.mgrid[:32, :40].astype(np.float32)
        first, second = (0.5 + 0.2 * np.sin((x - s) / 3) + 0.2 * np.cos(y / 2.5) for s in (0, 1))
        named = kcf.BroxFlow(
            alpha=0.03,
            gamma=2,
            scale_factor=0.7,
            inner_iterations=3,
            outer_iterations=20,
            solver_iterations=8,
            backend="cpu",
        )
        flow = named.compute(first=first, second=second)
        self.assertEqual((flow.shape, flow.dtype), ((32, 40, 2), np.float32))
        assert_allclose(flow[8:24, 8:32].mean((0, 1)), (1, 0), atol=0.3)
        assert_allclose(kcf.BroxFlow(0.03, 2, 0.7, 3, 20, 8).compute(first, second), flow)

        images = [np.dstack([(255 * image).astype(np.uint8)] * 3) for image in (first, second)]
        assert_allclose(kcf.BroxFlow().compute(*images)[8:24, 8:32].mean((0, 1)), (1, 0), atol=0.3)
        self.assertRaises(ValueError, kcf.BroxFlow, scale_factor=2)
        self.assertRaises(ValueError, named.compute, first, second[:20])

    def test_matcher(self):
        query = np.array([[0, 0], [30, 41]], np.float32)
        train = np.array([[3, 4], [30, 40], [6, 8]], np.float32)
        indices, distances = kcf.Matcher().knn(query, train, 2)
        self.assertEqual((indices.dtype, distances.dtype), (np.int32, np.float32))
        assert_array_equal(indices, [[0, 2], [1, 2]])
        assert_allclose(distances[0], [5, 10], rtol=1e-4)
        assert_allclose(kcf.Matcher("l1").knn(query, train, 1)[1], [[7], [1]])
        sevens, ones = (np.full((1, 4), value, np.uint8) for value in (7, 1))
        assert_allclose(kcf.Matcher("hamming").knn(sevens, ones, 1)[1], [[8]])

        matcher = kcf.Matcher(norm="l2", backend="cpu", threads=1)
        indices, distances = matcher.knn(query=query, train=train, k=1, mask=None, radius=2)
        assert_array_equal(indices, [[-1], [1]])
        self.assertEqual(distances[0, 0], np.inf)
        mask = np.array([[0, 1, 1], [1, 1, 1]], np.uint8)
        assert_array_equal(matcher.knn(query, train, 1, mask=mask)[0], [[2], [1]])
        assert_array_equal(matcher.knn(query, train, 1, ratio=0.4)[0], [[-1], [1]])
        assert_array_equal(matcher.knn(train, query, 1, cross_check=True)[0], [[0], [1], [-1]])
        self.assertRaises(ValueError, matcher.knn, query, train, 0)
        self.assertRaises(ValueError, kcf.Matcher, "no such name")

    def test_cascade(self):
        image = np.zeros((48, 64, 3), np.uint8)
        image[16:32, 24:40] = 255
        self.assertGreater(len(kcf.SoftCascade(str(MODEL)).detect(image)[0]), 0)
        cascade = kcf.SoftCascade(
            model=MODEL,
            min_scale=1,
            max_scale=1.01,
            scales=1,
            max_overlap=0.3,
            backend="cpu",
            threads=1,
        )
        boxes, scores = cascade.detect(image=image, regions=[(24, 16, 16, 16)])
        assert_allclose(boxes, [[24, 16, 16, 16]], atol=1)
        assert_allclose(scores, [2])
        boxes, scores = cascade.detect(image, [(0, 0, 12, 12)])
        self.assertEqual((boxes.shape, scores.shape), ((0, 4), (0,)))
        self.assertRaises(ValueError, kcf.SoftCascade, "no such model.xml")


if __name__ == "__main__":
    unittest.main()
