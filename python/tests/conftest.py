import os
from pathlib import Path

import numpy as np
import pytest

import kcf

ROOT = Path(__file__).resolve().parents[2]


class Scene:
    """A colour texture that moves by (3, 2) pixels a frame."""

    box = (140.0, 100.0, 40.0, 48.0)

    def __init__(self, seed=0, size=(240, 320)):
        self.size = size
        blocks = np.random.default_rng(seed).integers(0, 256, (120, 160, 3), np.uint8)
        self.texture = blocks.repeat(4, axis=0).repeat(4, axis=1)

    def frame(self, index):
        top, left = 80 - 2 * index, 120 - 3 * index
        return self.texture[top : top + self.size[0], left : left + self.size[1]]

    def truth(self, index, box=box):
        return (box[0] + 3 * index, box[1] + 2 * index, *box[2:])

    def track(self, convert=lambda frame: frame, count=5, **options):
        tracker = kcf.Tracker(**options)
        tracker.init(convert(self.frame(0)), self.box)
        return [tracker.update(convert(self.frame(i))).box for i in range(1, count + 1)]


@pytest.fixture
def make_scene():
    return Scene


@pytest.fixture
def scene():
    return Scene()


@pytest.fixture
def gpu():
    if "cuda" not in kcf.available_backends():
        assert os.environ.get("KCF_REQUIRE_GPU") != "1", "KCF_REQUIRE_GPU=1, but no GPU works"
        pytest.skip("no GPU works here")


@pytest.fixture
def sequences():
    folder = Path(os.environ.get("KCF_DATA", ROOT.parent / "shared/data")) / "sequences"
    if not folder.is_dir():
        pytest.skip("KCF_DATA does not hold sequences")
    return folder


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def bright_square(tmp_path):
    """A cascade of one tree that asks for a light 16x16 window, and an image that has one."""
    model = tmp_path / "bright.xml"
    model.write_text("""<?xml version="1.0"?>
<opencv_storage><cascade>
  <stageType>BOOST</stageType><featureType>ICF</featureType>
  <width>16</width><height>16</height><shrinkage>4</shrinkage>
  <octaves><_>
    <scale>0</scale>
    <trees><_>
      <treeThreshold>0.</treeThreshold>
      <internalNodes>1 2 0 4000. 0 -1 0 4000. -2 -3 0 4000.</internalNodes>
      <leafValues>-1. -1. -1. 2.</leafValues>
    </_></trees>
    <features><_><channel>7</channel><rect>0 0 4 4</rect></_></features>
  </_></octaves>
</cascade></opencv_storage>
""")
    image = np.zeros((64, 96, 3), np.uint8)
    image[24:40, 40:56] = 255
    return model, image
