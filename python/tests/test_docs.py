"""Runs every example of the README and the docs as it is printed, and follows every link.

A page's blocks run in order, in a new folder with those of docs_files.FILES that they name.
Its Python blocks share their names. Its C or C++ blocks without a `main` are joined into one.
$CAMERA is the URL of a live stream that ends. These comments may stand right above a fence:

    <!-- needs: gpu -->      The block is skipped without that: gpu, gstreamer, PACKAGES or NEVER.
    <!-- prints: REGEX -->   Its output must match.
    <!-- file: NAME -->      It is not run, but saved for a later block.

Besides, a block that says `print` must print, the files that it writes must not be empty, and
its videos must play.
"""

import functools
import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
from docs_files import FILES, ROOT, place
from docs_pages import RUN, Block, anchors_of, blocks_of, links_of

import kcf

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PACKAGES = ("got10k", "ray", "supervision", "torch", "ultralytics")
NEVER = ("camera", "cluster", "dataset", "display", "download", "install")


def succeeds(command: str) -> bool:
    return subprocess.run(command, shell=True, capture_output=True).returncode == 0


def has(need: str) -> bool:
    if need in NEVER:
        return False
    if need in PACKAGES:
        return find_spec(need) is not None
    if need == "gstreamer":
        return succeeds("gst-inspect-1.0 kcftrack")
    assert need == "gpu", f"{need} is no known need"
    return "cuda" in kcf.available_backends()


def name_of(page: Path) -> str:
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Installs the build that holds the package. Without one, the environment's kcf serves."""
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        build = Path(kcf.__file__).parents[2]
        if (build / "CMakeCache.txt").exists():
            prefix = tmp_path_factory.mktemp("prefix")
            subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)
            for variable, folder in {
                "PATH": "bin",
                "CMAKE_PREFIX_PATH": "",
                "PKG_CONFIG_PATH": "lib/pkgconfig",
                "GST_PLUGIN_PATH": "lib/gstreamer-1.0",
            }.items():
                patch.setenv(variable, str(prefix / folder), prepend=os.pathsep)
            patch.setenv("GST_REGISTRY", str(prefix / "gstreamer-registry.bin"))
        yield


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Gives the path of one of FILES, which it makes once."""

    @functools.cache
    def path_of(name: str) -> Path:
        path = tmp_path_factory.mktemp("file") / name
        FILES[name](path)
        return path

    return path_of


@pytest.fixture
def camera(made, monkeypatch):
    """Sets $CAMERA to a server that plays street.mp4 four times, at its own pace."""
    command = ["ffmpeg", "-v", "error", "-re", "-stream_loop", "3", "-i", made("street.mp4")]
    command += ["-c", "copy", "-f", "mpegts", "-"]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            with subprocess.Popen(command, stdout=subprocess.PIPE) as player:
                while chunk := player.stdout.read1():
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
            self.close_connection = True

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("CAMERA", f"http://127.0.0.1:{server.server_port}/live.ts")
        yield
        server.shutdown()


def is_statements(block: Block) -> bool:
    is_whole = "main(" in block.code or block.marked("file")
    return block.language in ("c", "cpp") and not is_whole


def joined(blocks: list[Block]) -> Block:
    """One program. Each block opens a scope, so that it may declare a name again."""
    include = re.compile(r"^#include .*", re.M)
    head = "".join(f"{line}\n" for block in blocks for line in include.findall(block.code))
    body = "".join(
        f'{{\n#line {block.line + 1} "{block.page}"\n{include.sub("", block.code)}'
        for block in blocks
    )
    markers = [marker for block in blocks for marker in block.markers]
    return replace(
        blocks[-1], code=f"{head}int main() {body}{'}' * len(blocks)}\n", markers=markers
    )


def examples_of(page: Path) -> list[Block]:
    """The blocks to run or save. Statements run at the last of them, or at one that needs more."""
    blocks = [block for block in blocks_of(page) if block.language in RUN or block.marked("file")]
    plain = [block for block in blocks if is_statements(block) and not block.marked("needs")]
    examples = []
    for block in blocks:
        parts = [part for part in plain if part.language == block.language]
        if not is_statements(block):
            examples.append(block)
        elif block not in parts[:-1]:
            examples.append(joined([part for part in parts if part.line < block.line] + [block]))
    return examples


def lack_of(block: Block) -> str | None:
    for need in block.marked("needs"):
        if not has(need):
            return need
    builds = block.language in ("c", "cpp") or re.search(r"\b(cmake|pkg-config) ", block.code)
    return "kcf's headers" if builds and not succeeds("pkg-config kcf") else None


def run(block: Block, names: dict[str, object]) -> None:
    if block.language == "python":
        exec(compile("\n" * block.line + block.code, block.page, "exec"), names)
        return
    script = block.code
    if block.language != "sh":
        Path(f".example.{block.language}").write_text(block.code)
        compiler = {"c": "cc -std=c99", "cpp": "c++ -std=c++17"}[block.language]
        script = f"{compiler} .example.{block.language} $(pkg-config --cflags --libs kcf) "
        script += "-o .example\n./.example"
    command = ["bash", "-euo", "pipefail", "-c", script]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=300)


def files_here() -> set[tuple[Path, int]]:
    files = [path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "build"]
    return {(path, path.stat().st_mtime_ns) for path in files}


def check_written(path: Path) -> None:
    assert path.stat().st_size > 0, f"{path} is empty"
    if path.suffix in (".avi", ".mkv", ".mp4", ".webm"):
        command = ["ffprobe", "-v", "error", "-count_frames", "-of", "csv=p=0", path]
        command += ["-show_entries", "stream=nb_read_frames"]
        probe = subprocess.run(command, capture_output=True, text=True)
        assert not probe.stderr and int(probe.stdout) > 1, f"{path} does not play"


def check_block(block: Block, names: dict[str, object], capfd) -> None:
    before = files_here()
    capfd.readouterr()
    run(block, names)
    output = "".join(capfd.readouterr())
    print(output)  # for the report
    for pattern in block.marked("prints"):
        if not re.search(pattern, output):
            pytest.fail(f"the output of line {block.line} does not match {pattern}")
    if block.language != "sh" and re.search(r"\b(print|printf|cout)\b", block.code):
        assert output.strip(), "it printed nothing"
    for path, _ in files_here() - before:
        check_written(path)


@pytest.fixture(scope="module")
def reader_of(installed, made, tmp_path_factory):
    """Gives a page's folder, its Python names, and the blocks that its reader has yet to run."""

    @functools.cache
    def start(page: Path) -> tuple[Path, dict[str, object], list[Block]]:
        blocks = [block for block in examples_of(page) if not lack_of(block)]
        folder = tmp_path_factory.mktemp(page.stem)
        for name in FILES:
            if any(re.search(rf"(?<![\w-]){re.escape(name)}", block.code) for block in blocks):
                place(made(name), folder / name)
        return folder, {"__name__": "__main__"}, blocks

    return start


@pytest.mark.parametrize(
    "example",
    [block for page in PAGES for block in examples_of(page) if not block.marked("file")],
    ids=lambda block: f"{name_of(block.page)}:{block.line}",
)
def test_example(example, reader_of, monkeypatch, request, capfd):
    if lack := lack_of(example):
        pytest.skip(f"the example needs: {lack}")
    folder, names, pending = reader_of(example.page)
    if "CAMERA" in example.page.read_text():
        request.getfixturevalue("camera")
    monkeypatch.chdir(folder)
    assert example in pending, "a page's examples must run in their order"
    while example in pending:
        block = pending.pop(0)
        if block.marked("file"):
            Path(*block.marked("file")).write_text(block.code)
        else:
            check_block(block, names, capfd)


@pytest.mark.parametrize("page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=name_of)
def test_links_resolve(page):
    def resolves(link: str) -> bool:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [link for link in links_of(page) if not resolves(link)] == []
