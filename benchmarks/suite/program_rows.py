"""Whole programs and the GStreamer element, beside decoding alone or each other."""

import os
import shutil
import subprocess
from pathlib import Path

import python_rows
from table import Table, Timer, decoding, program

TARGETS = 20
FRAMES = 100


def rows_of(path: Path) -> list[list[str]]:
    return [line.split(",") for line in path.read_text().splitlines()]


def whole_videos(table: Table, name: str, sequence: Path) -> None:
    kcf, output = table.build / "bin/kcf", f"-o{table.scratch}/out.txt"
    video, labels = sequence / "video.mp4", rows_of(sequence / "gt/gt.txt")
    box = next(",".join(row[2:6]) for row in labels if row[0] == "1")
    vot = program(table.build / "bin/kcf_vot", video, f"-b{box}", output)
    table.row(f"kcf_vot, {name}", vot, "decoding", decoding(video))
    listed = (kcf, "mot", video, "--detections", sequence / "det/det.txt", output)
    mot = program(*listed)
    table.row(f"kcf mot, {name}", mot, "decoding", decoding(video))
    table.row(f"kcf mot --offline, {name}", program(*listed, "--offline"), "kcf mot", mot)
    copy = table.scratch / "out.mp4"
    x264 = ("-c:v", "libx264", "-preset", "veryfast", "-crf", "20")  # as kcf sets it
    encoding = program("ffmpeg", "-nostdin", "-v", "error", "-y", "-i", video, *x264, copy)
    drawn = program(*listed, f"--video_out={copy}")
    table.row(f"kcf mot --video_out, {name}", drawn, "encoding it again", encoding)
    scoring = program(kcf, "eval", sequence, "--mot")
    table.row(f"kcf eval --mot, {name}", scoring, "kcf mot", mot)

    # The last object that is labelled in the last frame and nine frames before it.
    end = max(int(row[0]) for row in labels)
    keys = [row for row in labels if int(row[0]) in (end - 9, end)]
    ids = [row[1] for row in keys]
    chosen = next(id for id in reversed(ids) if ids.count(id) == 2)
    keyframes = table.scratch / "keys.txt"
    keyframes.write_text("".join(",".join(row[:6]) + "\n" for row in keys if row[1] == chosen))
    fill = program(kcf, "fill", video, "--keyframes", keyframes, output)
    table.row(f"kcf fill, last 10 frames, {name}", fill, "decoding all", decoding(video))


def many_targets(table: Table) -> None:
    """On the street's first frames as JPEG files, with the people who are in all of them."""
    name = f"kcf eval, {TARGETS} targets, 1080p images"
    if not table.wants(name):
        return
    folder = table.scratch / "street"
    for part in ("img1", "gt"):
        (folder / part).mkdir(parents=True)
    unpack = ["-i", f"{table.street}/video.mp4", "-frames", str(FRAMES), "-q", "2"]
    subprocess.run(["ffmpeg", "-v", "error", *unpack, folder / "img1/%06d.jpg"], check=True)
    people: dict[str, list[list[str]]] = {}
    for row in rows_of(table.street / "gt/gt.txt"):
        if int(row[0]) <= FRAMES and row[6] != "0":
            people.setdefault(row[1], []).append(row)
    staying = [rows for rows in people.values() if len(rows) == FRAMES]
    (folder / "gt/gt.txt").write_text(
        "".join(
            f"{row[0]},{id + 1},{','.join(row[2:6])},1,1,1\n"
            for id in range(TARGETS)
            for row in staying[id % len(staying)]
        )
    )
    vot = program(table.build / "bin/kcf_vot", folder, "--format=mot", f"-o{folder}.txt")
    table.row(name, program(table.build / "bin/kcf", "eval", folder), "kcf_vot", vot)


def element(table: Table, name: str, sequence: Path, size: tuple[int, int]) -> None:
    """Its share is a pipeline's time less that of the same without it. Frames come decoded."""
    name = f"GStreamer, {name}"
    plugins = table.build / "lib/gstreamer-1.0"
    if not table.wants(name):
        return
    if not shutil.which("gst-launch-1.0") or not (plugins / "libgstkcftest.so").exists():
        print(f"{name}: skipped, as it needs gst-launch-1.0 and a build with the tests")
        return
    os.environ.update(GST_PLUGIN_PATH=str(plugins), GST_REGISTRY=f"{table.scratch}/registry.bin")
    raw = table.scratch / "frames.yuv"
    unpack = ["-i", f"{sequence}/video.mp4", "-frames", str(FRAMES), "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *unpack, raw], check=True)
    frame_bytes = size[0] * size[1] * 3 // 2
    frames = raw.stat().st_size // frame_bytes

    # The test element takes whole pixels.
    found, tracks = table.scratch / "det.txt", table.scratch / "tracks.txt"
    found.write_text(
        "".join(
            f"{','.join(str(round(float(cell))) for cell in row[:6])},{row[6]}\n"
            for row in rows_of(sequence / "det/det.txt")
        )
    )

    def pipeline(tracker: str) -> Timer:
        return program(
            *("gst-launch-1.0", "-q", "filesrc", f"location={raw}", f"blocksize={frame_bytes}"),
            *f"! rawvideoparse format=i420 width={size[0]} height={size[1]} ! kcftestfile".split(),
            f"detections={found}",
            *f"! {tracker} ! fakesink".split(),
        )

    tracked, bare = pipeline("kcftrack threads=1"), pipeline("identity")
    pipeline(f"kcftrack ! kcftestfile tracks={tracks}")()  # which also makes the registry
    if len(rows_of(tracks)) < frames:
        raise SystemExit(f"{name}: the element gave hardly any tracks")
    in_python = python_rows.mot_update(sequence, frames, as_pictures=True)
    table.row(name, lambda: (tracked() - bare()) / frames, "Python's update", in_python)


def measure(table: Table) -> None:
    whole_videos(table, "640x480", table.campus)
    whole_videos(table, "1080p", table.street)
    many_targets(table)
    element(table, "640x480", table.campus, (640, 480))
    element(table, "1080p", table.street, (1920, 1080))
