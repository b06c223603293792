"""Where saved trackers go to and come from. The extension calls these."""

import os
import shutil
import uuid
from pathlib import Path
from typing import BinaryIO

File = str | os.PathLike[str] | BinaryIO

_HEADER_BYTES = 24


def write(file: File, content: bytes) -> None:
    """A file at a path is replaced only by a whole new one, even if the program is killed."""
    if not isinstance(file, str | os.PathLike):
        file.write(content)
        return
    path = Path(file).resolve()
    if path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
        return
    partial = path.with_name(f".{uuid.uuid4()}")
    try:
        with partial.open("xb") as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, os.fspath(file)) from None


def read(file: File) -> tuple[bytes, str]:
    """The content, and what an error about it starts with."""
    if isinstance(file, str | os.PathLike):
        return Path(file).read_bytes(), f"{os.fspath(file)!r}: "
    # No further than the length in the header, since something else may follow in the stream.
    header = _read_up_to(file, _HEADER_BYTES)
    length = int.from_bytes(header[8:16], "little") if header.startswith(b"\x89kcf") else 0
    return header + _read_up_to(file, length), ""


def _read_up_to(file: BinaryIO, size: int) -> bytes:
    """In parts, since a damaged length may be huge, and a socket gives only what has come."""
    parts = []
    while size > 0 and (part := file.read(min(size, 1 << 20))):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
