"""Against the real package, with random weights. scripts/test --full installs it."""

import numpy as np
import pytest

import kcf

ultralytics = pytest.importorskip("ultralytics")
torch = pytest.importorskip("torch")

SIDE = 160


def lively(config, kind=ultralytics.YOLO):
    """A model whose outputs depend on the picture, which those of a new one hardly do."""
    torch.manual_seed(0)
    model = kind(config)
    for layer in model.model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    if kind is ultralytics.YOLO:
        with torch.no_grad():
            model.model.train()(torch.rand(4, 3, SIDE, SIDE))
            for name, values in model.model.named_parameters():
                if (
                    "pose" not in config
                    and ("cv2" in name or "one2one" in name)
                    and name.endswith(".2.weight")
                ):
                    values.mul_(0.001)
                if "cv2" in name and name.endswith(".2.bias"):
                    values.fill_(3)
                # Scores that reach 1 would tie, and suppression may keep either box of a tie.
                if "cv3" in name and "one2one" not in name and name.endswith(".2.weight"):
                    values.mul_(0.02)
                if "cv3" in name and name.endswith(".2.bias"):
                    values.fill_(-1)
    model.model.eval()
    return model


def assert_same_boxes(ours, results):
    theirs = results.boxes.data.numpy()
    theirs[:, :4] = theirs[:, :4].clip(0, results.orig_shape[::-1] * 2)
    theirs = theirs[(theirs[:, 2] > theirs[:, 0]) & (theirs[:, 3] > theirs[:, 1])][:20]
    assert len(theirs) >= 5 and theirs[:, 4].max() < 1
    for row in theirs:
        assert (abs(ours - row) <= [0.1] * 4 + [1e-3, 0]).all(axis=1).any(), row


@pytest.mark.parametrize(
    ("config", "options"),
    [
        ("yolo11n.yaml", {}),
        ("yolo11n.yaml", {"dynamic": True}),
        ("yolo11n.yaml", {"batch": 2}),
        ("yolo26n.yaml", {"nms": False}),
        ("yolo11n.yaml", {"nms": True, "conf": 0.1}),
        ("yolo11n-seg.yaml", {}),
        ("yolo11n-pose.yaml", {}),
        ("rtdetr-l.yaml", {}),
    ],
)
def test_an_export_gives_the_boxes_of_predict(config, options, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kind = ultralytics.RTDETR if "detr" in config else ultralytics.YOLO
    path = lively(config, kind).export(format="onnx", imgsz=SIDE, simplify=False, **options)
    # Random weights answer to a change in the last bit, so the picture needs no resizing.
    image = np.ascontiguousarray(scene.frame(0)[: 96 if "11n" in config else SIDE, :SIDE])
    least = 0.001 if "detr" in config else 0.1
    images = [image] * options.get("batch", 1)
    results = kind(path).predict(images, imgsz=SIDE, conf=least, verbose=False)[0]
    detector = kcf.Detector(path, min_score=least)
    assert detector.names == results.names
    assert_same_boxes(detector(image), results)


@pytest.mark.parametrize("config", ["yolo11n.yaml", "yolo26n.yaml", "yolo11n-seg.yaml"])
def test_track_takes_a_model(config, clip):
    model = lively(config)
    model.overrides["imgsz"] = SIDE
    picture, tracks = next(kcf.track(clip, model, backend="cpu", start_score=0.1, smooth=False))
    results = model.predict(picture.image, conf=0.1, verbose=False, device="cpu")[0]
    best = results.boxes.xyxy.numpy()[:10]
    assert (abs(tracks.xyxy[:, None] - best).max(axis=2) < 3).any()
    assert set(tracks.class_names) <= set(model.names.values())
    assert (tracks.to_supervision().mask is not None) == ("seg" in config)


@pytest.mark.parametrize("config", ["yolo11n-seg.yaml", "yolo11n-pose.yaml", "yolo11n-obb.yaml"])
def test_is_a_tracker_of_model_track(config, scene, tmp_path):
    import kcf.ultralytics

    (tmp_path / "own.yaml").write_text("tracker_type: kcf\nstart_score: 0.1\ntrack_buffer: 30\n")
    model, frame = lively(config), np.ascontiguousarray(scene.frame(0))
    options = {"imgsz": SIDE, "conf": 0.1, "max_det": 5, "verbose": False, "device": "cpu"}
    plain = model.predict(frame, **options)[0]
    first, second = (
        model.track(frame, tracker=tmp_path / "own.yaml", persist=True, **options)[0]
        for _ in range(2)
    )
    boxes = "obb" if "obb" in config else "boxes"
    ids = getattr(second, boxes).id.tolist()
    assert ids[0] == 1 and ids[: len(first)] == getattr(first, boxes).id.tolist()
    if "seg" in config:
        assert (second.masks.data[0] == plain.masks.data[0]).all()
    # Its tracks go on without their detections, and must then pick nobody's mask.
    fewer = model.track(
        frame, tracker=tmp_path / "own.yaml", persist=True, **options | {"max_det": 1}
    )
    assert len(fewer[0]) == 1
    lively(config).track(frame, tracker=kcf.ultralytics.CONFIG, **options)


def test_update_takes_results(scene):
    frame = np.ascontiguousarray(scene.frame(0))
    results = lively("yolo11n-seg.yaml").predict(frame, imgsz=SIDE, max_det=4, verbose=False)
    for given in (results, results[0], results[0].boxes):
        tracks = kcf.mot.Tracker(start_score=0.1).update(frame, given)
        assert tracks.xyxy[0] == pytest.approx(results[0].boxes.xyxy[0].tolist(), abs=0.01)
    shown = kcf.mot.Tracker(start_score=0.1).update(frame, results).to_supervision()
    assert shown.mask.shape[1:] == frame.shape[:2]
    assert shown["class_name"][0] == results[0].names[int(results[0].boxes.cls[0])]


@pytest.mark.parametrize("config", ["yolo11n-seg.yaml", "yolo11n-pose.yaml"])
def test_a_bare_module_gives_only_its_boxes(config, scene):
    model, image = lively(config), np.ascontiguousarray(scene.frame(0)[:96, :SIDE])
    found = kcf.Detector(model.model, size=SIDE)(image)
    assert_same_boxes(
        found, model.predict(image, imgsz=SIDE, conf=0.1, verbose=False, device="cpu")[0]
    )
