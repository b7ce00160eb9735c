"""What every call into the compiled part needs: a session, a model, and a way to pass on warnings."""

import os
import sys
import warnings
from typing import TYPE_CHECKING, Protocol

from ._errors import InputError, RunWarning
from ._files import PathLike
from ._keys import encoded

if TYPE_CHECKING:
    from ._core import Session


class Communicator(Protocol):
    """A communicator of mpi4py."""

    def py2f(self) -> int: ...


def new_session(comm: Communicator | None) -> "Session":
    try:
        from ._core import Session
    except ModuleNotFoundError as error:
        raise ImportError(
            f"the package in {os.path.dirname(__file__)} reads results, but has no compiled part for Python "
            f"{sys.version_info[0]}.{sys.version_info[1]}. Run `pip install .` at the root of templat's source, or "
            "put build/python on PYTHONPATH after scripts/build.") from error
    if comm is not None and not hasattr(comm, "py2f"):
        raise InputError(f"comm has the type {type(comm).__name__}. Give a communicator of mpi4py, or leave it out.")
    return Session(None if comm is None else comm.py2f())


def model_word(session: "Session", model: PathLike) -> bytes:
    """The name or the file of a model. Text goes into a file first."""
    if not isinstance(model, str) or "\n" not in model:
        return encoded(model)
    is_cpp = any(line.lstrip().startswith(("#include <", '#include "')) for line in model.splitlines())
    return session.store_model(encoded(model), ".cpp" if is_cpp else ".model")


def give_warning(line: str) -> None:
    """Points it at the user's line."""
    frame, depth = sys._getframe(), 1
    while frame.f_back is not None and str(frame.f_globals.get("__name__")).startswith(("templat._", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(line, RunWarning, stacklevel=depth)
