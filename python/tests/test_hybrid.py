from pathlib import Path

import pytest

import kcf


@pytest.mark.parametrize("as_path", [Path, str])
def test_follows_a_target(scene, data, as_path):
    network = data("models/nanotrack-v3")
    try:
        boxes = scene.track(count=3, preset="hybrid", network=as_path(network), network_interval=2)
    except kcf.Unavailable as error:
        if "this build of kcf cannot run a network" not in str(error):
            raise
        pytest.skip(str(error))
    x, y, w, h = boxes[-1]
    assert (x + w / 2, y + h / 2) == pytest.approx((169, 130), abs=6)


def test_wrong_options_are_named():
    with pytest.raises(ValueError, match=r"needs network.*backbone\.onnx"):
        kcf.Tracker(preset="hybrid")
    with pytest.raises(ValueError, match="network_interval"):
        kcf.MultiTracker(preset="hybrid", network="folder", network_interval=0)
