"""Tracks a list of videos on a Ray cluster, with one actor per GPU or core.

Each line of VIDEOS is a video's path. Its tracks go to OUTPUT/<its file name>.csv, which appears
only when it is complete, so a second run does only what is missing. Every machine must see the
model, the videos and OUTPUT at the same paths. RAY_ADDRESS names the cluster, or Ray starts here.
"""

import argparse
import csv
import sys
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import ray

import kcf

RETRIES = 3


@dataclass
class Job:
    video: Path
    output: Path


def read_jobs(listing: Path, folder: Path) -> list[Job]:
    """Paths in the list are relative to it."""
    names = filter(None, listing.read_text("utf-8-sig").splitlines())
    videos = [(listing.parent / name).absolute() for name in names]
    jobs = [Job(video, folder.absolute() / f"{video.name}.csv") for video in videos]
    for output, count in Counter(job.output for job in jobs).items():
        if count > 1:
            raise ValueError(f"{count} videos would be written to {output}")
    return jobs


class Worker:
    """Keeps the model from one video to the next."""

    def __init__(self, model: Path, backend: str) -> None:
        self.detector = kcf.Detector(model, threads=1)
        self.backend = backend

    def track(self, job: Job) -> None:
        frames = kcf.track(job.video, self.detector, backend=self.backend, threads=1)
        partial = job.output.with_name(f".{uuid.uuid4()}")
        try:
            with partial.open("w", newline="") as file:
                table = csv.writer(file)
                table.writerow(["frame", "id", "x1", "y1", "x2", "y2", "class"])
                for picture, tracks in frames:
                    for i, box, kind in zip(tracks.ids, tracks.xyxy, tracks.class_ids, strict=True):
                        table.writerow([picture.index + 1, i + 1, *box.round(2), kind])
            partial.replace(job.output)
        finally:
            partial.unlink(missing_ok=True)


def track_all(jobs: list[Job], model: Path, on_gpus: bool) -> list[str]:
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
    pool = ray.util.ActorPool([start(model, backend) for _ in range(min(slots, len(missing)))])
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
    parser.add_argument("model", type=Path, metavar="MODEL", help="a detector in ONNX")
    parser.add_argument("videos", type=Path, metavar="VIDEOS")
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    parser.add_argument("--gpu", action="store_true", help="one actor per GPU, not per core")
    arguments = parser.parse_args()

    jobs = read_jobs(arguments.videos, arguments.output)
    arguments.output.mkdir(parents=True, exist_ok=True)
    ray.init()
    errors = track_all(jobs, arguments.model.absolute(), arguments.gpu)
    print(f"{sum(job.output.exists() for job in jobs)} of {len(jobs)} videos are done")
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
