"""The job that every installed kcf must do: a video and a detector in, tracks and a video out."""

import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

DATA = Path(os.environ.get("KCF_DATA", "/nonexistent"))
VIDEO = DATA / "mot/TUD-Campus/video.mp4"
MODEL = DATA / "models/yolox-nano/yolox_nano.onnx"
FRAMES = 71
ARGUMENTS = ["mot", VIDEO, "--model", MODEL, "--every=10", "-o", "tracks.txt", "-Oshown.mp4"]

needs_data = pytest.mark.skipif(not VIDEO.exists() or not MODEL.exists(), reason="needs KCF_DATA")


def top_boxes(mp4):
    data, start = mp4.read_bytes(), 0
    while start < len(data):
        size, name = struct.unpack_from(">I4s", data, start)
        yield name.decode()
        start += max(size, 8)


def check_outputs(folder):
    rows = [line.split(",") for line in (folder / "tracks.txt").read_text().splitlines()]
    assert {int(row[0]) for row in rows} == set(range(1, FRAMES + 1))
    assert len(rows) > 3 * FRAMES  # Four to six people are in each frame.

    video = folder / "shown.mp4"
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", video]
    probed = subprocess.run(command, capture_output=True, check=True)
    assert not probed.stderr
    (stream,) = json.loads(probed.stdout)["streams"]
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert int(stream["nb_read_frames"]) == FRAMES
    # A browser starts to play at once only if the index comes first.
    assert [name for name in top_boxes(video) if name != "free"] == ["ftyp", "moov", "mdat"]
