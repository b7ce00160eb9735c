"""Reading and writing files so that neither a running job nor a reader is disturbed."""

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


def require_known_version(path: Path, version: float) -> None:
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version:g}, and this templat reads up to {FORMAT_VERSION}. "
                         "Use a newer templat.")


@contextmanager
def reading_hdf5(path: Path) -> Iterator[Any]:
    try:
        # A lock would stop the job that writes the file.
        with h5py.File(path, "r", locking=False) as file:
            require_known_version(path, float(file.attrs.get("format_version", 0)))
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} cannot be read: {error}. If it is being written, try again; "
                         "if it is damaged, restore it or move it away.") from error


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
