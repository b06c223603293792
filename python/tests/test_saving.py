import copy
import gzip
import io
import multiprocessing
import os
import pickle
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import kcf

CLASSES = (kcf.Tracker, kcf.MultiTracker, kcf.mot.Tracker)


def started(kind, scene, **options):
    tracker = kind(**options)
    x, y, w, h = scene.box
    if kind is kcf.mot.Tracker:
        tracker.update(scene.frame(0), [[x, y, x + w, y + h]])
    else:
        (tracker.init if kind is kcf.Tracker else tracker.add)(scene.frame(0), scene.box)
    tracker.update(scene.frame(1))
    return tracker


def follow(tracker, frames):
    return [tracker.update(frame) for frame in frames]


def numbers(results):
    """Everything that some updates of one target gave."""
    if isinstance(results[0], kcf.mot.Tracks):
        return [(*r.xyxy[0], r.confidences[0], r.ids[0], r.ages[0]) for r in results]
    singles = [r if isinstance(r, kcf.Result) else r[0] for r in results]
    return [(*r.box, r.confidence, r.id, r.angle, r.status) for r in singles]


def test_a_tracker_goes_on_in_another_process(scene, data):
    network = data("models/nanotrack-v2")
    frames = [scene.frame(2), np.zeros_like(scene.frame(0)), scene.frame(3), scene.frame(4)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for preset in ("classic", "standard", "accurate", "hybrid"):
            for kind, long_term in ((kind, on) for kind in CLASSES[:2] for on in (False, True)):
                tracker = started(kind, scene, preset=preset, long_term=long_term, network=network)
                there = pool.submit(follow, tracker, frames).result()
                assert numbers(there) == numbers(follow(tracker, frames))
            tracker = started(kcf.mot.Tracker, scene, preset=preset, network=network)
            there = pool.submit(follow, tracker, frames[::2]).result()
            assert numbers(there) == numbers(follow(tracker, frames[::2]))


@pytest.mark.parametrize("kind", CLASSES)
def test_copies_are_equal_and_independent(kind, scene, tmp_path):
    tracker = started(kind, scene)
    tracker.save(tmp_path / "state")
    tracker.save(buffer := io.BytesIO())
    assert buffer.getvalue() == (tmp_path / "state").read_bytes()
    copies = [
        copy.deepcopy(tracker),
        pickle.loads(pickle.dumps(tracker)),
        kind.load(str(tmp_path / "state"), threads=1),
        kind.load(io.BytesIO(buffer.getvalue())),
    ]
    frames = [scene.frame(2), scene.frame(3)]
    expected = numbers(follow(tracker, frames))
    assert expected[1][:2] == pytest.approx(scene.truth(3)[:2], abs=2)
    for other in copies:
        assert type(other) is kind
        assert numbers(follow(other, frames)) == expected


@pytest.mark.parametrize("kind", CLASSES)
def test_a_gpus_state_loads_on_the_cpu(gpu, kind, scene, tmp_path):
    tracker = started(kind, scene, backend="cuda")
    tracker.save(tmp_path / "state")
    twin, moved = copy.deepcopy(tracker), kind.load(tmp_path / "state", backend="cpu")
    [expected] = numbers(follow(tracker, [scene.frame(2)]))
    assert numbers(follow(twin, [scene.frame(2)])) == [expected]
    assert numbers(follow(moved, [scene.frame(2)]))[0][:4] == pytest.approx(expected[:4], abs=0.5)


def test_errors_name_the_file(scene, tmp_path):
    path = tmp_path / "state.kcf"
    started(kcf.Tracker, scene).save(path)
    with pytest.raises(ValueError, match=r"state\.kcf.*a Tracker, not a MultiTracker"):
        kcf.MultiTracker.load(path)
    with pytest.raises(kcf.Unavailable):
        kcf.Tracker.load(path, backend="cuda", device=999)
    os.truncate(path, 5000)
    with pytest.raises(ValueError, match=r"state\.kcf.*cut short"):
        kcf.Tracker.load(path)
    with pytest.raises(FileNotFoundError, match="nowhere/state"):
        kcf.Tracker().save(tmp_path / "nowhere/state")


def test_a_failed_save_keeps_the_earlier_file(scene, tmp_path):
    path = tmp_path / "state"
    kcf.Tracker().save(path)
    earlier, tracker = path.read_bytes(), started(kcf.Tracker, scene)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            tracker.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == earlier


def test_the_pickles_of_the_last_release_go_on(scene, root):
    stored = (root / "tests/released/1fc83cd/stored/trackers.pickle.gz").read_bytes()
    one, many, mot, result, results, tracks = pickle.loads(gzip.decompress(stored))
    for box in (result.box, results.boxes[0]):
        assert box == pytest.approx(scene.truth(7), abs=3)
    assert (tracks.ids.tolist(), tracks[0].class_ids.tolist()) == ([0], [7])
    for index in range(8, 12):
        frame = scene.frame(index)
        result, results = one.update(frame), many.update(frame)
        tracks = mot.update(frame, None, index / 25)
    for box in (result.box, results.boxes[0]):
        assert box == pytest.approx(scene.truth(11), abs=3)
    assert (tracks.ids.tolist(), tracks.ages.tolist()) == ([0], [11])
    assert tracks.xyxy[0, :2] == pytest.approx(scene.truth(11)[:2], abs=6)


def test_trackers_follow_each_other_in_one_stream(scene):
    stream = io.BytesIO()
    for kind in CLASSES:
        started(kind, scene).save(stream)
    stream.write(b"more")
    stream.seek(0)
    assert [type(kind.load(stream)) for kind in CLASSES] == list(CLASSES)
    assert stream.read() == b"more"


def test_a_file_may_take_and_give_a_little_at_a_time(scene):
    class Narrow(io.RawIOBase):
        def write(self, content):
            return behind.write(content[:5000])

        def read(self, size):
            return behind.read(min(size, 5000))

    tracker, behind = started(kcf.Tracker, scene), io.BytesIO()
    tracker.save(Narrow())
    behind.seek(0)
    frames = [scene.frame(2)]
    assert numbers(follow(kcf.Tracker.load(Narrow()), frames)) == numbers(follow(tracker, frames))


def test_a_tracker_refuses_calls_from_within_its_saving(scene):
    class Meddling(io.BytesIO):
        def write(self, _):
            tracker.update(scene.frame(2))

    tracker = started(kcf.Tracker, scene)
    with pytest.raises(RuntimeError, match="within its own call"):
        tracker.save(Meddling())
    assert tracker.update(scene.frame(2)).box == pytest.approx(scene.truth(2), abs=3)
