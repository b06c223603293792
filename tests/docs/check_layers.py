"""Fails if an include points up the layers of docs/method/internals.md, or past an interface."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The top layer comes first.
ROWS = re.findall(
    r"^\| `(?:src/)?(\w+)`",
    (ROOT / "docs/method/internals.md").read_text().split("## Layers")[1].split("\n## ")[0],
    re.M,
)
PRIVATE_LIBRARIES = re.compile(r"cuda|cufft|cublas|fftw|hwy/")


def layer_of(path):
    """`path` is below src/. The CUDA module has the same folders as the library."""
    return path.removeprefix("cuda/").split("/")[0]


def may_include(file, header):
    is_ours = (ROOT / "src" / header).exists()
    if file.startswith("include/"):
        return not is_ours and not PRIVATE_LIBRARIES.match(header)
    if not file.startswith("src/cuda/") and re.match(r"cuda|cufft|cublas", header):
        return False
    if not is_ours:
        return not header.startswith("..")
    return layer_of(header) in ROWS[ROWS.index(layer_of(file.removeprefix("src/"))) :]


def faults():
    for folder in ("include", "python/src", "src"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix not in (".h", ".cpp", ".hpp", ".cu", ".cuh"):
                continue
            file = path.relative_to(ROOT).as_posix()
            if folder == "src" and layer_of(file.removeprefix("src/")) not in ROWS:
                yield f"{file} is in no layer of docs/method/internals.md"
                continue
            for header in re.findall(r'^#\s*include [<"](.+?)[>"]', path.read_text(), re.MULTILINE):
                if not may_include(file, header):
                    yield f"{file} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
