import importlib
import os
import signal

import pytest

pytestmark = pytest.mark.cluster


@pytest.fixture
def example(root, tmp_path, monkeypatch):
    """examples/ray_cluster.py, with a Ray of two cores that talks only to this machine."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Despite its name, this is what keeps a node on the loopback address, on Linux too.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # Without this file, Ray asks the clouds' metadata services where it runs, even with the
    # statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.syspath_prepend(root / "examples")
    monkeypatch.setenv("PYTHONPATH", str(root / "examples"), prepend=os.pathsep)

    module = importlib.import_module("ray_cluster")
    module.ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=100 << 20)
    assert module.ray.util.get_node_ip_address() == "127.0.0.1"
    yield module
    module.ray.shutdown()


def write_videos(folder, make_scene, count):
    import cv2

    for seed in range(count):
        scene = make_scene(seed)
        video = cv2.VideoWriter(
            str(folder / f"{seed}.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 25, scene.size[::-1]
        )
        for index in range(20):
            video.write(scene.frame(index).copy())
        video.release()
    listing = folder / "jobs.csv"
    listing.write_text("".join(f"{seed}.avi,140,100,40,48\n" for seed in range(count)))
    return listing


def test_survives_a_killed_worker_and_resumes(example, tmp_path, make_scene, monkeypatch):
    listing = write_videos(tmp_path, make_scene, 5)
    serial, spread = (example.read_jobs(listing, tmp_path / name) for name in ("serial", "spread"))
    for jobs in (serial, spread):
        jobs[0].output.parent.mkdir()
    worker = example.Worker("standard", "cpu")
    for job in serial:
        worker.track(job)
    expected = [job.output.read_text() for job in serial]
    last_box = [float(value) for value in expected[0].split()[19].split(",")]
    assert last_box == pytest.approx(make_scene().truth(19), abs=3)

    checkpoints = tmp_path / "checkpoints"

    class Mortal(example.Worker):
        checkpoint_frames = 6

        def save(self, job, tracker, boxes):
            super().save(job, tracker, boxes)
            if job.video.name == "2.avi":
                with checkpoints.open("a") as log:
                    print(len(boxes), os.getpid(), file=log)
                if len(boxes) == 12:
                    os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(example, "Worker", Mortal)
    assert example.track_all(spread, "standard", on_gpus=False) == []
    frames, workers = zip(*map(str.split, checkpoints.read_text().splitlines()), strict=True)
    assert frames == ("6", "12", "18") and workers[1] != workers[2]
    assert not spread[2].checkpoint.exists()
    assert [job.output.read_text() for job in spread] == expected

    # A finished output is left alone, and one bad video does not stop the others.
    spread[0].output.write_text("finished")
    spread[1].video.write_text("not a video")
    spread[1].output.unlink()
    spread[4].output.unlink()
    [error] = example.track_all(spread, "standard", on_gpus=False)
    assert "cannot read" in error and "1.avi" in error
    assert spread[0].output.read_text() == "finished"
    assert not spread[1].output.exists()
    assert spread[4].output.read_text() == expected[4]
