"""Where saved trackers go to and come from. The extension calls these."""

import io
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

File = str | os.PathLike[str] | BinaryIO


def write(file: File, save: Callable[[BinaryIO], None]) -> None:
    """A file at a path is replaced only by a whole new one, even if the program is killed."""
    if not isinstance(file, str | os.PathLike):
        save(file)
        return
    path = Path(file).resolve()
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as out:
            save(out)
        return
    partial = path.with_name(f".{uuid.uuid4()}")
    try:
        with partial.open("xb") as out:
            save(out)
            out.flush()
            os.fsync(out.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(file)) from None
    finally:
        partial.unlink(missing_ok=True)


def read(file: File, load: Callable[[BinaryIO, str], None]) -> None:
    """`load` also gets what an error about the file starts with."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as opened:
            load(opened, f"{os.fspath(file)!r}: ")
    else:
        load(file, "")


def write_all(file: BinaryIO, content: bytes) -> None:
    """A file without a buffer may take only a part."""
    while (taken := file.write(content)) != len(content) and isinstance(file, io.RawIOBase):
        content = content[taken:]


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """A socket gives only what has come."""
    parts = []
    while size > 0 and (part := file.read(size)):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
