import os
from pathlib import Path

import pytest

import kcf


@pytest.fixture
def network(root):
    folder = Path(os.environ.get("KCF_DATA", root.parent / "shared/data")) / "models/nanotrack-v3"
    if not folder.is_dir():
        pytest.skip("KCF_DATA does not hold the models")
    return folder


@pytest.mark.parametrize("as_path", [Path, str])
def test_follows_a_target(scene, network, as_path):
    try:
        boxes = scene.track(count=3, preset="hybrid", network=as_path(network), network_interval=2)
    except kcf.Unavailable as error:
        pytest.skip(str(error))
    x, y, w, h = boxes[-1]
    assert (x + w / 2, y + h / 2) == pytest.approx((169, 130), abs=6)


def test_wrong_options_are_named():
    with pytest.raises(ValueError, match=r"needs network.*backbone\.onnx"):
        kcf.Tracker(preset="hybrid")
    with pytest.raises(ValueError, match="network_interval"):
        kcf.MultiTracker(preset="hybrid", network="folder", network_interval=0)
