"""Tracks a list of videos on a Ray cluster, with one actor per GPU or core.

Each line of JOBS is `VIDEO,x,y,w,h`. A video's boxes go to OUTPUT/<its file name>.txt, which
appears only when it is complete, so a second run does only what is missing. Until then a checkpoint
stands beside it, from which another worker or run goes on. Every machine must see the videos and
OUTPUT at the same paths. RAY_ADDRESS names the cluster, or Ray starts here.
"""

import argparse
import csv
import pickle
import sys
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import ray

import kcf

RETRIES = 3


@dataclass
class Job:
    video: Path
    box: list[float]
    output: Path

    @property
    def checkpoint(self) -> Path:
        return self.output.with_suffix(".checkpoint")


def read_jobs(listing: Path, folder: Path) -> list[Job]:
    """Paths in the list are relative to it."""
    jobs = []
    with listing.open(newline="") as file:
        for row in filter(None, csv.reader(file)):
            video = (listing.parent / row[0]).absolute()
            box = [float(value) for value in row[1:]]
            jobs.append(Job(video, box, folder.absolute() / f"{video.name}.txt"))
    for output, count in Counter(job.output for job in jobs).items():
        if count > 1:
            raise ValueError(f"{count} videos would be written to {output}")
    return jobs


def replace_file(path: Path, content: bytes) -> None:
    """Leaves the old file or the whole new one, whenever the worker dies."""
    partial = path.with_name(f".{uuid.uuid4()}")
    partial.write_bytes(content)
    partial.replace(path)


class Worker:
    """Keeps the GPU's context from one video to the next."""

    checkpoint_frames = 1000

    def __init__(self, preset: str, backend: str) -> None:
        self.preset, self.backend = preset, backend

    def start(self, job: Job, video: cv2.VideoCapture) -> tuple[kcf.Tracker, list[Sequence[float]]]:
        """The tracker and its boxes so far, with `video` at the next frame."""
        opened, frame = video.read()
        if not opened:
            raise ValueError(f"cannot read {job.video}")
        if job.checkpoint.exists():
            settings, tracker, boxes = pickle.loads(job.checkpoint.read_bytes())
            # Seeking is not exact in every container, so the frames are skipped one by one.
            if settings == self.settings(job) and all(video.grab() for _ in boxes[1:]):
                return tracker, boxes
            job.checkpoint.unlink()
            video.open(str(job.video))
            return self.start(job, video)
        tracker = kcf.Tracker(self.preset, self.backend, threads=1)
        tracker.init(frame, job.box)
        return tracker, [job.box]

    def settings(self, job: Job) -> tuple[object, ...]:
        """What a checkpoint must have been made with."""
        return self.preset, self.backend, job.box, job.video.stat().st_mtime_ns

    def save(self, job: Job, tracker: kcf.Tracker, boxes: list[Sequence[float]]) -> None:
        replace_file(job.checkpoint, pickle.dumps((self.settings(job), tracker, boxes)))

    def track(self, job: Job) -> None:
        video = cv2.VideoCapture(str(job.video))
        tracker, boxes = self.start(job, video)
        while (read := video.read())[0]:
            boxes.append(tracker.update(read[1]).box)
            if len(boxes) % self.checkpoint_frames == 0:
                self.save(job, tracker, boxes)
        rows = "".join("{:.2f},{:.2f},{:.2f},{:.2f}\n".format(*box) for box in boxes)
        replace_file(job.output, rows.encode())
        job.checkpoint.unlink(missing_ok=True)


def track_all(jobs: list[Job], preset: str, on_gpus: bool) -> list[str]:
    """Does the jobs that have no output yet, and returns a message for each one that failed."""
    missing = [job for job in jobs if not job.output.exists()]
    if not missing:
        return []
    resource = "GPU" if on_gpus else "CPU"
    slots = int(ray.cluster_resources().get(resource, 0))
    if slots == 0:
        return [f"the cluster has no {resource}"]

    # Ray restarts an actor that died, and gives it the same video again.
    actor = ray.remote(num_cpus=1, num_gpus=int(on_gpus), max_restarts=-1, max_task_retries=RETRIES)
    start = actor(Worker).remote
    backend = "cuda" if on_gpus else "cpu"
    pool = ray.util.ActorPool([start(preset, backend) for _ in range(min(slots, len(missing)))])
    for job in missing:
        pool.submit(lambda worker, job: worker.track.remote(job), job)

    errors = []
    while pool.has_next():
        try:
            pool.get_next_unordered()
        except ray.exceptions.RayError as error:
            errors.append(str(error))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=Path, metavar="JOBS")
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    parser.add_argument("--preset", default="standard")
    parser.add_argument("--gpu", action="store_true", help="one actor per GPU, not per core")
    arguments = parser.parse_args()

    jobs = read_jobs(arguments.jobs, arguments.output)
    arguments.output.mkdir(parents=True, exist_ok=True)
    ray.init()
    errors = track_all(jobs, arguments.preset, arguments.gpu)
    print(f"{sum(job.output.exists() for job in jobs)} of {len(jobs)} videos are done")
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
