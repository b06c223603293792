import numpy as np
import pytest

import kcf


@pytest.mark.parametrize("convert", [list, np.array, np.float32, np.int64])
def test_carries_detections_under_their_ids(scene, convert):
    other = (40.0, 30.0, 44.0, 40.0)
    tracker = kcf.DetectionTracker(threads=1)
    assert list(tracker.update(scene.frame(0), convert([scene.box, other])).ids) == [0, 1]
    for index in range(1, 6):
        results = tracker.update(scene.frame(index))
    np.testing.assert_allclose(results.boxes, [scene.truth(5), scene.truth(5, other)], atol=2)
    results = tracker.update(scene.frame(6), convert([scene.truth(6, other), scene.truth(6)]))
    assert list(results.ids) == [0, 1]
    assert results[0].box == scene.truth(6)


@pytest.mark.parametrize("nothing", [[], np.empty((0, 4))])
def test_an_empty_list_is_a_miss_and_none_is_not(scene, nothing):
    tracker = kcf.DetectionTracker()
    tracker.reset(max_misses=0)
    tracker.update(scene.frame(0), [scene.box])
    assert len(tracker.update(scene.frame(1), None)) == 1
    assert len(tracker.update(scene.frame(2), nothing)) == 0


def test_a_refused_call_changes_nothing(scene):
    tracker = kcf.DetectionTracker()
    tracker.update(scene.frame(0), [scene.box])
    with pytest.raises(ValueError, match="x,y,w,h"):
        tracker.update(scene.frame(1), [(5, 5, 0, 9)])
    with pytest.raises(TypeError):
        tracker.update(scene.frame(1), [(5, 5, 9)])
    with pytest.raises(ValueError, match="min_detections"):
        tracker.reset(min_detections=0)
    assert list(tracker.update(scene.frame(1)).ids) == [0]
