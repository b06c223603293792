import subprocess
import sys

import numpy as np
import pytest

import kcf
import kcf.cv2 as cv2

BOX = (140, 100, 40, 48)


@pytest.mark.parametrize(
    ("create", "preset"),
    [
        (cv2.TrackerCSRT_create, "accurate"),
        (cv2.TrackerKCF_create, "standard"),
        (lambda: cv2.TrackerCSRT.create(cv2.TrackerCSRT_Params()), "accurate"),
        (lambda: cv2.TrackerKCF_create(preset="classic"), "classic"),
    ],
)
def test_a_tracker_gives_whole_pixels(scene, create, preset):
    tracker = create()
    assert tracker.init(scene.frame(0), BOX) is None
    for index, expected in enumerate(scene.track(preset=preset), 1):
        ok, box = tracker.update(scene.frame(index))
        assert ok is True
        assert box == tuple(map(round, expected)) == pytest.approx(scene.truth(index), abs=2)
    cv2.rectangle(scene.frame(0).copy(), box, (0, 255, 0))  # which refuses floats
    assert tracker.update(np.zeros_like(scene.frame(0)))[0] is False


def test_a_legacy_tracker_gives_floats(scene):
    tracker = cv2.legacy.TrackerKCF_create()
    assert tracker.init(scene.frame(0), BOX) is True
    assert tracker.update(scene.frame(1)) == (True, scene.track(count=1)[0])


def test_a_multi_tracker_gives_a_row_for_each_target(scene):
    other = (40, 60, 50, 30)
    many = cv2.legacy.MultiTracker_create()
    assert many.add(cv2.legacy.TrackerCSRT_create(), scene.frame(0), BOX) is True
    assert many.add(cv2.TrackerKCF_create(), scene.frame(0), np.array(other)) is True
    assert many.getObjects().tolist() == [list(BOX), list(other)]
    ok, boxes = many.update(scene.frame(1))
    assert ok is True and boxes.dtype == np.float64
    assert boxes == pytest.approx(np.array([scene.truth(1), scene.truth(1, other)]), abs=1)
    assert many.update(np.zeros_like(scene.frame(0)))[0] is False
    assert cv2.MultiTracker_create().update(scene.frame(0))[1].shape == (0, 4)


@pytest.mark.parametrize("create", [cv2.TrackerKCF_create, cv2.legacy.TrackerKCF_create])
def test_bad_input_raises_opencvs_error(scene, create):
    tracker = create()
    with pytest.raises(cv2.error, match="box"):
        tracker.init(scene.frame(0), (0, 0, 0, 0))
    tracker.init(scene.frame(0), BOX)
    with pytest.raises(cv2.error):
        tracker.update(None)


def test_a_star_imports_the_names_of_both():
    names = {}
    exec("from kcf.cv2 import *", names)
    assert names["imread"] is cv2.imread and names["TrackerKCF"] is cv2.TrackerKCF


def test_other_names_are_opencvs_and_only_they_need_it():
    import cv2 as real

    assert cv2.VideoCapture is real.VideoCapture and cv2.__version__ == real.__version__
    assert not hasattr(cv2, "TrackerOfMyOwn")
    assert kcf.cv2 is cv2
    script = "import kcf, sys; kcf.cv2.legacy.TrackerKCF_create(); sys.exit('cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
