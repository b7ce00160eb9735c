"""Reading and writing files so that neither a running job nor a reader is disturbed."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Array = NDArray[np.float64]
PathLike = str | os.PathLike[str]

FORMAT_VERSION = 1


def require_known_version(path: Path, version: float, newest: int = FORMAT_VERSION) -> None:
    if version > newest:
        raise InputError(f"{path} has format version {version:g}, and this templat reads up to {newest}. "
                         "Use a newer templat.")


@contextmanager
def reading_hdf5(path: Path, stream: io.FileIO | None = None) -> Iterator[Any]:
    """Through `stream`, if the caller has opened one."""
    try:
        # Given a name, HDF5 locks the file whenever HDF5_USE_FILE_LOCKING says so, which stops the job that writes
        # it, and shares its state with any other handle in this process. Given an open file, it does neither.
        with stream or io.FileIO(path) as opened, h5py.File(opened, "r") as file:
            require_known_version(path, float(file.attrs.get("format_version", 0)))
            yield file
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, ValueError, OverflowError) as error:
        raise InputError(f"{path} cannot be read: {error}. If it is being written, try again; "
                         "if it is damaged, restore it or move it away.") from error


def attribute_text(value: object) -> str:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    return (value if isinstance(value, bytes) else str(value).encode(errors="surrogateescape")).decode(errors="replace")


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields the path of a draft, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape")


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
