import numpy as np
import pytest

import kcf

OTHER = (40.0, 30.0, 40.0, 40.0)


def corners(box):
    x, y, w, h = box
    return [x, y, x + w, y + h]


def test_reports_all_that_is_known_of_a_track(scene):
    tracker = kcf.mot.Tracker()
    rows = np.array([[*corners(OTHER), 0.02, 1], [*corners(scene.box), 0.9, 7]], np.float32)
    tracks = tracker.update(scene.frame(0), rows)
    assert tracks.xyxy.tolist() == [corners(scene.box)]
    assert (tracks.ids.tolist(), tracks.detection_indices.tolist()) == ([0], [1])
    for index in range(1, 6):
        tracks = tracker.update(scene.frame(index), None)
    assert len(tracks) == 1
    assert tracks.xyxy[0] == pytest.approx(corners(scene.truth(5)), abs=1.5)
    assert (tracks.class_ids[0], tracks.detection_indices[0], tracks.ages[0]) == (7, -1, 5)
    assert tracks.scores[0] == pytest.approx(0.9)
    assert tracks.confidences[0] > 0.5
    assert tracks.velocities[0] == pytest.approx([3, 2], abs=0.7)


@pytest.mark.parametrize("convert", [list, np.array, lambda rows: np.array(rows, np.int32)])
def test_scores_and_classes_may_be_left_out(scene, convert):
    for extra in ([], [80], [80, 0]):
        tracks = kcf.mot.Tracker().update(scene.frame(0), convert([corners(scene.box) + extra]))
        assert (tracks.class_ids.tolist(), tracks.scores.tolist()) == ([0], extra[:1] or [1])


def test_no_rows_are_a_miss_and_none_is_not(scene):
    for nothing, count in ((None, 1), ([], 0), (np.empty((0, 6)), 0)):
        tracker = kcf.mot.Tracker(max_misses=0)
        tracker.update(scene.frame(0), [corners(scene.box)])
        assert tracker.update(scene.frame(1), nothing).xyxy.shape == (count, 4)


def test_unfit_rows_are_skipped_and_counted(scene):
    good = [*corners(scene.box), 0.9, 0]
    unfit = [[9, 9, 9, 30, 1, 0], [30, 30, 9, 9, 1, 0], [np.nan] * 6, [9, 9, 30, 30, 1, np.inf]]
    tracker = kcf.mot.Tracker()
    assert tracker.update(scene.frame(0), [*unfit, good]).detection_indices.tolist() == [4]
    assert tracker.skipped_detections == 4


def test_many_sources_go_through_as_one_batch(scene):
    tracker = kcf.mot.Tracker(threads=1)
    first = (scene.frame(0), [corners(scene.box)])
    tracks = tracker.update_many({3: first, 0: (*first, 0.0), 8: (scene.frame(0), None)})
    assert {source: t.ids.tolist() for source, t in tracks.items()} == {3: [0], 0: [1], 8: []}
    assert list(tracker.update_many({0: (scene.frame(1), None, 0.04)})) == [0]
    tracker.remove_source(3)
    assert tracker.update_many({3: first})[3].ids.tolist() == [2]
    assert tracker.update_many({}) == {}


def test_follows_boxes_without_frames(scene):
    tracker = kcf.mot.Tracker()
    for index in range(12):
        tracks = tracker.update(None, None if index % 2 else [corners(scene.truth(index))])
        assert tracks.ids.tolist() == [0]
    assert tracks.xyxy[0] == pytest.approx(corners(scene.truth(11)), abs=1)


def test_late_boxes_are_brought_to_the_present(scene):
    tracker = kcf.mot.Tracker(max_delay=6)
    for index in range(6):
        tracker.update(scene.frame(index))
    tracks = tracker.update(scene.frame(6), [corners(scene.box)], delay=6)
    assert tracks.xyxy[0] == pytest.approx(corners(scene.truth(6)), abs=2)
    with pytest.raises(ValueError, match="max_delay"):
        tracker.update_many({0: (scene.frame(7), [], None, 7)})


def test_a_data_frame_names_its_columns_as_a_file_does(scene):
    pandas = pytest.importorskip("pandas")
    for names, row in (
        ("score x1 y1 x2 y2", [0.9, 140, 100, 180, 148]),
        ("bb_left bb_top bb_width bb_height conf", [140, 100, 40, 48, 0.9]),
        ("cx cy w h confidence", [160, 124, 40, 48, 0.9]),
    ):
        table = pandas.DataFrame([row], columns=names.split())
        tracks = kcf.mot.Tracker().update(scene.frame(0), table)
        assert (tracks.xyxy.tolist(), *tracks.scores) == ([[140, 100, 180, 148]], np.float32(0.9))
    with pytest.raises(ValueError, match="got cx, cy, w, confidence"):
        kcf.mot.Tracker().update(scene.frame(0), table.drop(columns="h"))


def test_names_what_is_wrong(scene):
    tracker = kcf.mot.Tracker()
    for rows, words in (
        ([1, 2, 3, 4], "shape"),
        ([[1] * 7], "shape"),
        ([[0.1, 0.2, 0.4, 0.5]], "normalised"),
        ([[1, 1, 9, 9, 2, 0.9]], "class"),
    ):
        with pytest.raises(ValueError, match=words):
            tracker.update(scene.frame(0), rows)
    with pytest.raises(TypeError, match="source 0 needs"):
        tracker.update_many({0: scene.frame(0)})
    with pytest.raises(ValueError, match="max_misses"):
        kcf.mot.Tracker(max_misses=-1)


def test_takes_and_gives_what_supervision_does(scene):
    sv = pytest.importorskip("supervision")
    boxes = np.array([corners(scene.box), corners(OTHER)])
    found = sv.Detections(boxes, confidence=np.array([0.9, 0.8]), class_id=np.array([2, 5]))
    tracks = kcf.mot.Tracker().update(scene.frame(0), found)
    assert tracks.to_supervision().tracker_id.tolist() == [0, 1]
    assert tracks[tracks.class_ids == 5].scores == pytest.approx([0.8])
    assert not hasattr(tracks, "tracker_id")
    for name in ("Box", "Label", "Ellipse", "Color", "Dot", "Blur", "Triangle", "HeatMap"):
        annotator = getattr(sv, f"{name}Annotator")()
        drawn = annotator.annotate(scene.frame(0).copy(), tracks.to_supervision())
        assert (drawn != scene.frame(0)).any()
    assert len(kcf.mot.Tracker().update(scene.frame(0), sv.Detections(boxes))) == 2
    assert len(kcf.mot.Tracker().update(scene.frame(0), sv.Detections.empty())) == 0
