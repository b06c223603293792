import json
import pickle
import shutil
import subprocess
import threading

import cv2
import numpy as np
import pytest

import kcf

needs_programs = pytest.mark.skipif(not shutil.which("kcf_vot"), reason="kcf_vot is not installed")


def test_pictures_have_their_numbers_times_and_pixels(scene, clip):
    with kcf.Video(clip) as video:
        assert (video.fps, video.frame_count, video.is_live) == (25, 20, False)
        pictures = list(video)
    assert [(p.source, p.index) for p in pictures] == [(0, i) for i in range(20)]
    assert [p.time for p in pictures] == pytest.approx([i / 25 for i in range(20)])
    for picture in pictures:
        grey, truth = (
            cv2.cvtColor(i, cv2.COLOR_BGR2GRAY) for i in (picture.image, scene.frame(picture.index))
        )
        assert cv2.absdiff(grey, truth).mean() < 8
    assert np.array_equal(np.asarray(pictures[3]), pictures[3].image)
    with pytest.raises(ValueError, match="closed"):
        next(video)


def test_drawing_on_an_image_leaves_the_frame_alone(scene, tmp_path):
    for index in range(2):
        cv2.imwrite(str(tmp_path / f"{index + 1}.png"), scene.frame(index))
    first, second = kcf.Video(tmp_path)
    assert np.array_equal(np.from_dlpack(second), scene.frame(1))
    second.image[:] = 0
    tracker = kcf.Tracker()
    tracker.init(first, scene.box)
    assert tracker.update(second).box == pytest.approx(scene.truth(1), abs=1)


@needs_programs
def test_tracks_as_the_program_does_and_writes_a_video_that_plays(scene, clip, tmp_path):
    tracker, boxes = kcf.Tracker(), [scene.box]
    with kcf.VideoWriter(tmp_path / "out.mp4") as writer:
        video = kcf.Video(clip, "cpu")
        tracker.init(next(video), scene.box)
        for picture in video:
            boxes.append((result := tracker.update(picture)).box)
            writer.write(picture, result)
    command = ["kcf_vot", clip, "--box=140,100,40,48", "--format=otb", "-o-"]
    printed = subprocess.check_output(command, text=True).splitlines()
    assert np.loadtxt(printed, delimiter=",") == pytest.approx(np.array(boxes), abs=1e-3)
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json"]
    (stream,) = json.loads(subprocess.check_output([*command, tmp_path / "out.mp4"]))["streams"]
    assert (stream["codec_name"], stream["nb_read_frames"]) == ("h264", "19")


def test_a_picture_may_change_its_size_but_an_array_may_not(scene, tmp_path):
    for name, scale in (("small", 1), ("large", 2)):
        (tmp_path / name).mkdir()
        cv2.imwrite(
            str(tmp_path / name / "1.jpg"), cv2.resize(scene.frame(scale), None, fx=scale, fy=scale)
        )
    (small,), (large,) = kcf.Video(tmp_path / "small"), kcf.Video(tmp_path / "large")
    for options in ({}, {"long_term": True}):
        tracker = kcf.Tracker(**options)
        tracker.init(small, scene.truth(1))
        with pytest.raises(ValueError, match="640x480"):
            tracker.update(large.image)
        assert tracker.update(large).box == pytest.approx(2 * np.array(scene.truth(2)), abs=3)


def test_draws_tracks_and_results(scene):
    frame, (x, y, w, h) = scene.frame(0), map(int, scene.box)
    many = kcf.MultiTracker()
    many.add(frame, scene.box)
    for marks in (kcf.mot.Tracker().update(frame, [[x, y, x + w, y + h]]), many.update(frame)):
        changed = (kcf.draw(frame, marks) != frame).any(axis=2)
        assert changed[y + h // 2, x - 1 : x + 1].any() and not changed[y + h // 2, x + w // 2]
    with pytest.raises(TypeError, match="Tracks"):
        kcf.draw(frame, "boxes")


def test_faults_are_raised_and_nothing_is_printed(clip, tmp_path, capfd):
    with pytest.raises(FileNotFoundError, match="none.mp4"):
        kcf.Video(tmp_path / "none.mp4")
    (tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 4])
    with pytest.raises(OSError, match="cut.mp4"):
        list(kcf.Video(tmp_path / "cut.mp4"))
    with pytest.raises(OSError, match="out.xyz"):
        kcf.VideoWriter(tmp_path / "out.xyz").write(next(kcf.Video(clip)))
    with pytest.raises(ValueError, match="decoder"):
        kcf.Video(clip, "nvdec")
    with pytest.raises(TypeError):
        pickle.dumps(next(kcf.Video(clip)))
    assert capfd.readouterr() == ("", "")


def test_a_stray_image_is_a_warning(scene, tmp_path):
    for name in ("1", "2", "3", "4", "2 (copy)"):
        cv2.imwrite(str(tmp_path / f"{name}.jpg"), scene.frame(0))
    with pytest.warns(RuntimeWarning, match="copy"):
        assert len(list(kcf.Video(tmp_path))) == 4


def test_threads_that_share_a_video_get_each_picture_once(clip):
    video, seen = kcf.Video(clip), []
    threads = [threading.Thread(target=lambda: seen.extend(p.index for p in video)) for _ in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(seen) == list(range(20))


@needs_programs
def test_fills_as_the_program_does(scene, clip, tmp_path):
    keyframes = [(index + 1, 4, *scene.truth(index)) for index in (0, 19)]
    rows = kcf.fill(clip, keyframes)
    assert rows[:, :2].tolist() == [[frame, 4] for frame in range(1, 21)]
    assert kcf.score([scene.truth(index) for index in range(20)], rows[:, 2:6]).auc > 0.9
    np.savetxt(tmp_path / "keys.txt", keyframes, delimiter=",")
    command = ["kcf", "fill", clip, "--keyframes", tmp_path / "keys.txt", "-o-", "--review=0"]
    printed = subprocess.check_output(command, text=True).splitlines()
    assert np.loadtxt(printed, delimiter=",")[:, :7] == pytest.approx(rows, abs=0.006)
    for wrong, words in (([(30, 1, 1, 1, 9, 9)], "only 20"), ([(0, 1, 1, 1, 9, 9)], "from 1")):
        with pytest.raises(ValueError, match=words):
            kcf.fill(clip, wrong)


def test_scores_by_the_one_pass_rule():
    labels = [(0, 0, 10, 10), (0, 0, 10, 10), (np.nan,) * 4, (0, 0, 10, 10)]
    score = kcf.score(labels, [(5, 5, 1, 1), (0, 0, 10, 10), (0, 0, 1, 1), (50, 0, 10, 10)])
    assert (score.auc, score.precision) == pytest.approx((2 / 3 * 20 / 21, 2 / 3))


def test_a_picture_stays_on_the_gpu_for_pytorch_and_any_tracker(gpu, scene, clip):
    torch = pytest.importorskip("torch")
    pictures = list(kcf.Video(clip, "cuda"))
    tensor = torch.from_dlpack(pictures[5])
    assert (pictures[5].device, tensor.device.type, tensor.shape) == (0, "cuda", (240, 320, 3))
    on_host = list(kcf.Video(clip, "cpu"))[5].image
    assert np.abs(tensor.cpu().numpy().astype(int) - on_host).mean() < 3
    for backend in ("cpu", "cuda"):
        tracker = kcf.Tracker(backend=backend)
        tracker.init(pictures[0], scene.box)
        assert [tracker.update(p) for p in pictures[1:]][-1].box == pytest.approx(
            scene.truth(19), abs=2
        )


def test_a_writer_spares_a_video_that_is_being_read(clip, tmp_path):
    own = shutil.copy(clip, tmp_path / "own.mp4")
    before = own.read_bytes()
    with kcf.Video(own) as video, pytest.raises(ValueError, match="will not overwrite"):
        kcf.VideoWriter(own).write(next(video))
    assert own.read_bytes() == before


def test_an_authority_for_tls_reaches_the_reader(clip):
    with pytest.raises(OSError, match=r"none\.pem"):
        kcf.Video(clip, ca_file="none.pem")
    with pytest.raises(OSError, match=r"none\.pem"):
        next(iter(kcf.track(clip, lambda pictures: [[] for _ in pictures], ca_file="none.pem")))
