import importlib
import os
import shutil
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


def test_survives_a_killed_worker(example, tmp_path, red_clip, red_scene, red_model, monkeypatch):
    for number in range(5):
        shutil.copy(red_clip, tmp_path / f"{number}.mp4")
    listing = tmp_path / "videos.txt"
    listing.write_text("".join(f"{number}.mp4\n" for number in range(5)))
    jobs, model, killed = example.read_jobs(listing, tmp_path), red_model(), tmp_path / "killed"

    class Mortal(example.Worker):
        def track(self, job):
            if job.video.name == "2.mp4" and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            super().track(job)

    monkeypatch.setattr(example, "Worker", Mortal)
    assert example.track_all(jobs, model, on_gpus=False) == []
    assert killed.exists()
    [expected] = {job.output.read_text() for job in jobs}
    last = [float(value) for value in expected.split()[-1].split(",")]
    assert last == pytest.approx([20, 1, *red_scene.corners(19), 0], abs=4)

    # A finished output is left alone, and one bad video does not stop the others.
    jobs[0].output.write_text("finished")
    jobs[1].video.write_text("not a video")
    jobs[1].output.unlink()
    jobs[4].output.unlink()
    [error] = example.track_all(jobs, model, on_gpus=False)
    assert "cannot read" in error and "1.mp4" in error
    assert jobs[0].output.read_text() == "finished"
    assert not jobs[1].output.exists()
    assert jobs[4].output.read_text() == expected
