"""What the wheel KCF_WHEEL holds, and that it needs nothing else. `check_python` runs this."""

import ctypes
import functools
import http.server
import os
import re
import ssl
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from whole_job import ARGUMENTS, DATA, VIDEO, check_outputs, needs_data

import kcf

WHEEL = Path(os.environ["KCF_WHEEL"])
PACKAGE = Path(kcf.__file__).parent
BUNDLED = sorted(PACKAGE.with_name("kcf.libs").iterdir())
ROOTS = Path(__file__).parents[2] / "build/wheel/roots"

# Names in the GPL libraries that kcf's dependencies can link, or their own texts.
GPL_MARKS = rb"fftwf?_(plan|codelet)|x26[45]_encoder_|xvid_encore|jbg_dec_|--enable-(gpl|nonfree)"


def test_it_is_at_most_60_mb():
    assert WHEEL.stat().st_size <= 60_000_000


def test_it_holds_no_gpl_code():
    with zipfile.ZipFile(WHEEL) as wheel:
        binaries = [name for name in wheel.namelist() if wheel.open(name).read(4) == b"\x7fELF"]
        assert "kcf/bin/kcf" in binaries
        assert [name for name in binaries if re.search(GPL_MARKS, wheel.read(name))] == []
    for name in ("avcodec", "avdevice", "avformat", "avutil", "swscale"):
        (path,) = (one for one in BUNDLED if one.name.startswith(f"lib{name}-"))
        licence = ctypes.CDLL(path)[f"{name}_license"]
        licence.restype = ctypes.c_char_p
        assert licence() == b"LGPL version 2.1 or later"


def test_each_library_is_one_that_was_chosen_and_has_its_licence():
    contents = (PACKAGE / "licences/CONTENTS").read_text()
    sources = re.findall(r"^(\S+)=\S+ (.*)$", contents, re.MULTILINE)
    assert all((PACKAGE / "licences" / name).stat().st_size > 0 for name, _ in sources)
    listed = {file for _, files in sources for file in files.split()}
    assert {re.sub(r"-\w{8}\.so.*", ".so", path.name) for path in BUNDLED} <= listed


def test_the_gpu_modules_look_for_the_extra_and_else_only_in_the_toolkit():
    for name in ("cuda", "nvjpeg"):
        module = PACKAGE / f"lib/kcf/libkcf_{name}.so"
        if not module.exists():
            pytest.skip("it was built without CUDA")
        headers = subprocess.check_output(["objdump", "-p", module], text=True)
        folders = re.search(r"R(?:UN)?PATH +(.*)", headers)[1].split(":")
        assert "$ORIGIN/../../../nvidia/cu13/lib" in folders
        assert all(folder.startswith(("$ORIGIN", "/usr/")) for folder in folders)


@pytest.mark.parametrize(
    ("size", "written"),
    [((6, 40), (16, 40)), ((7680, 4320), (3840, 2160))]
    + [(size, size) for size in ((640, 96), (4096, 128), (320, 144), (4096, 2304))],
)
def test_a_video_of_any_size_is_written(size, written, tmp_path):
    with kcf.VideoWriter(tmp_path / "a.mp4") as writer:
        writer.write(np.full((*size[::-1], 3), 90, np.uint8))
    (picture,) = kcf.Video(tmp_path / "a.mp4")
    assert picture.image.shape[1::-1] == written
    assert abs(picture.image.mean() - 90) < 4


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def bare(request, tmp_path_factory):
    """Runs `kcf` from a new environment, on a Debian that has only the C and C++ runtimes."""
    root, home = ROOTS / request.param, tmp_path_factory.mktemp("bare")
    if not root.exists():
        partial = root.with_suffix(".partial")
        subprocess.run(["rm", "-rf", partial], check=True)
        ROOTS.mkdir(parents=True, exist_ok=True)
        extract = ["mmdebstrap", "--variant=extract", "--include=libstdc++6,zlib1g"]
        merged = "--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr"
        subprocess.run([*extract, merged, request.param, partial], check=True)
        partial.rename(root)

    def run(*command, files=None, **options):
        visible = {path: path for path in (sys.base_prefix, DATA, WHEEL)} | (files or {})
        visible |= {f"/{name}": root / name for name in ("usr", "lib", "lib64")}
        mounts = [word for to, path in visible.items() for word in ("--ro-bind", path, to)]
        mounts += ["--bind", home, home, "--chdir", home, "--proc", "/proc", "--dev", "/dev"]
        words = ["bwrap", "--clearenv", "--tmpfs", "/tmp", *mounts, *command]
        return subprocess.run(words, **options)

    download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", home]
    subprocess.run([*download, f"{WHEEL}[onnx]"], check=True)
    run(Path(sys.base_prefix) / "bin/python", "-m", "venv", "venv", check=True)
    install = ["venv/bin/pip", "install", "--no-compile", "--no-index", "--find-links=."]
    run(*install, f"{WHEEL}[onnx]", check=True)
    return home, functools.partial(run, "venv/bin/kcf")


@needs_data
def test_the_whole_job_runs_on_a_bare_system(bare):
    home, run_kcf = bare
    run_kcf(*ARGUMENTS, check=True)
    check_outputs(home)


@needs_data
def test_it_trusts_the_authorities_of_each_kind_of_system_and_no_others(bare, tmp_path):
    for name in ("own", "other"):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=a "
            f"-keyout {name}.key -out {name}.pem -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", VIDEO, "-frames", "2", tmp_path / "a.mkv"], check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem", tmp_path / "own.key")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/a.mkv"

        def read(files):
            words = ["mot", url, "--detections=-", "-o-"]
            row = "1,-1,10,10,50,90,0.9\n"
            return bare[1](*words, files=files, input=row, capture_output=True, text=True)

        try:
            assert "certificate" in read({}).stderr
            for store in ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"):
                trusted = read({store: tmp_path / "own.pem"})
                assert trusted.returncode == 0 and trusted.stdout.startswith("1,1,"), trusted.stderr
                assert "certificate" in read({store: tmp_path / "other.pem"}).stderr
        finally:
            server.shutdown()
