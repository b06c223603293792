"""What the wheel and a build by pip must both give. `check_python` runs this."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from whole_job import ARGUMENTS, FRAMES, VIDEO, check_outputs, needs_data

import kcf

BIN = Path(sys.executable).parent

# Each reads the video with its own FFmpeg, or computes with its own threads.
USES = {
    "kcf": "import kcf\nwith kcf.VideoWriter('a.mp4') as out:\n"
    "    count = len([out.write(picture) for picture in kcf.Video(video)])",
    "cv2": "import cv2\nclip = cv2.VideoCapture(video)\n"
    "count = sum(clip.read()[0] for _ in range(1000))",
    "av": "import av\ncount = len(list(av.open(video).decode(video=0)))",
    "torch": f"import torch\ncount = int(torch.ones(1, {FRAMES}) @ torch.ones({FRAMES}))",
}


def test_it_has_every_module():
    modules = {path.name for path in Path(kcf.__file__).with_name("lib").glob("kcf/*")}
    assert modules >= {
        f"libkcf_{name}.so" for name in ("camera", "images", "network", "video", "windows")
    }
    assert ("libkcf_cuda.so" in modules) == ("libkcf_nvjpeg.so" in modules)
    info = subprocess.check_output([BIN / "kcf", "info"], text=True)
    assert "JPEG and TIFF;" in info and "Video: files, URLs and cameras" in info


@pytest.mark.parametrize("command", ["kcf", "kcf_vot"])
def test_a_command_imports_neither_the_package_nor_numpy(command):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [BIN / command, "--version"], env=environment, capture_output=True, text=True, check=True
    )
    assert kcf.__version__ in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "_kcf_commands" in imported and not imported & {"kcf", "numpy"}


def test_the_command_searches_nvidias_packages_only_for_onnxruntime_gpu(tmp_path):
    runtime, cudnn = tmp_path / "onnxruntime/capi", tmp_path / "nvidia/cudnn/lib"
    for folder in (runtime, cudnn):
        folder.mkdir(parents=True)
    (runtime.parent / "__init__.py").touch()

    def searches():
        environment = {"PYTHONPATH": tmp_path, "LD_DEBUG": "libs"}
        done = subprocess.run([BIN / "kcf", "--version"], env=environment, capture_output=True)
        return bytes(cudnn) in done.stderr

    assert not searches()
    (runtime / "libonnxruntime_providers_cuda.so").touch()
    assert searches()


@needs_data
def test_the_command_finds_onnx_runtime_though_its_environment_is_not_active(tmp_path):
    subprocess.run([BIN / "kcf", *ARGUMENTS], cwd=tmp_path, env={}, check=True)
    check_outputs(tmp_path)


@needs_data
@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("other", ["cv2", "av", "torch"])
def test_it_works_beside(other, is_first, scope, tmp_path):
    if not importlib.util.find_spec(other):
        pytest.skip(f"{other} is not installed")
    if other == "torch" and scope == "RTLD_GLOBAL":
        pytest.skip("PyTorch chooses the scope of its libraries itself")
    order = ["kcf", other] if is_first else [other, "kcf"]
    lines = [
        "import os, sys",
        f"sys.setdlopenflags(os.RTLD_NOW | os.{scope})",
        "video = sys.argv[1]",
    ]
    lines += [f"{USES[name]}\nassert count == {FRAMES}, count" for name in [*order, order[0]]]
    subprocess.run([sys.executable, "-c", "\n".join(lines), VIDEO], cwd=tmp_path, check=True)
