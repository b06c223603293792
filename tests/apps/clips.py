"""Small videos with known boxes, encoded by the ffmpeg program."""

import functools
import json
import random
import subprocess

WIDTH, HEIGHT, SIDE, FPS = 160, 120, 32, 25
PATH = tuple((20 + 2 * i, 30 + i, SIDE, SIDE) for i in range(40))
H264 = "-c:v libx264 -crf 16 -pix_fmt yuv420p"
# For frames with times of their own. FFmpeg 7 gives them no length, and an MP4 then hides the last.
OWN_TIMES = f"-vsync vfr -bsf:v setts=pts=PTS:dts=DTS:duration=1/({FPS}*TB)"


def texture(width, height, contrast):
    """Rows of RGB in random blocks of 4x4 pixels."""
    draw = random.Random(contrast)

    def row():
        blocks = [
            [128 + draw.randint(-contrast, contrast) for _ in "rgb"] for _ in range(width // 4)
        ]
        return b"".join(bytes(block) * 4 for block in blocks)

    return [line for _ in range(height // 4) for line in [row()] * 4]


@functools.cache
def pixels(path):
    background, target = texture(WIDTH, HEIGHT, 20), texture(SIDE, SIDE, 110)
    frames = []
    for x, y, _, _ in path:
        lines = list(background)
        for i, line in enumerate(target):
            lines[y + i] = lines[y + i][: 3 * x] + line + lines[y + i][3 * (x + SIDE) :]
        frames += lines
    return b"".join(frames)


def encode(file, flags=H264, path=PATH):
    raw = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
    command = ["ffmpeg", "-v", "error", "-y", *raw.split(), *flags.split(), "-threads", "1", file]
    subprocess.run(command, input=pixels(path), check=True)
    return file


def probe(file, section):
    """ffprobe's "streams", "packets" or "frames" of the video."""
    command = ["ffprobe", "-v", "error", "-select_streams", "v", "-of", "json", f"-show_{section}"]
    return json.loads(subprocess.check_output([*command, file]))[section]


def joined_rows(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
