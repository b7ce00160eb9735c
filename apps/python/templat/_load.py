"""Finds the runs at a path, and reads each from the best files that it has."""

import os
import re
from dataclasses import replace
from pathlib import Path

from . import _hdf5, _text
from ._errors import InputError
from ._files import PathLike
from ._run import Named, Run
from ._snapshots import find_snapshots, were_asked_for

# The first group is the start of the run's file names.
_RUN_FILE = re.compile(r"(|.*[_-])(?:run|ensemble)\.h5|(.*)average_energies\.txt")
_ANY_TEXT_FILE = re.compile(r"(.*?)(?:average|spectra)_.+\.txt")


def _files_of(prefix: str) -> dict[str, Path]:
    directory, start = os.path.split(prefix)
    return {path.name[len(start):]: path for path in sorted(Path(directory).iterdir())
            if path.name.startswith(start) and not path.name.startswith(".")}


def find_prefixes(path: PathLike) -> list[str]:
    """Of the runs in a directory, of those whose files start with `path`, or of the one whose run.h5 it is."""
    path = os.fspath(path)
    if os.path.isfile(path):
        directory, name = os.path.split(path)
        if match := _RUN_FILE.fullmatch(name):
            return [os.path.join(directory or ".", match[1] or match[2] or "")]
        raise InputError(f"{path} is not the run.h5 of a run. Name the directory that holds the results.")
    prefix = os.path.join(path, "") if os.path.isdir(path) else path
    if not os.path.isdir(os.path.dirname(prefix) or "."):
        raise InputError(f"{path} does not exist. Name the outputfile of a run.")
    names = _files_of(prefix)
    for pattern in (_RUN_FILE, _ANY_TEXT_FILE):
        starts = {"".join(match.groups("")) for name in names if (match := pattern.fullmatch(name))}
        # Without this, the missing directory "out/a" would match the run "out/another_".
        if starts and prefix.endswith(("/", "_", "-")) or "" in starts:
            return [prefix + start for start in sorted(starts)]
    raise InputError(f"{path} has no results: no run.h5, average_*.txt or spectra_*.txt. Name the outputfile of a "
                     "run; if the run has only just started, try again.")


def load_prefix(prefix: str) -> Run:
    files = _files_of(prefix)
    whole = files.get(_hdf5.RUN_FILE) or files.get(_hdf5.ENSEMBLE_FILE)
    run = _hdf5.read_run(whole, prefix) if whole else _text.read_run(files, prefix)
    snapshots = find_snapshots(files, run.parameters, run.units.get("dx", 1.0))
    overwritten = whole and run.parameters.get("overwriteFiles") == "true"
    return replace(run, snapshots=Named(were_asked_for(snapshots, run.parameters) if overwritten else snapshots))


def load(path: PathLike) -> Run:
    """Reads a run of templat or CosmoLattice, finished or not, or an ensemble of a scan.

    `path` is its directory, the start of its file names, or its run.h5. Raises InputError if it cannot be read.
    """
    prefixes = find_prefixes(path)
    if len(prefixes) > 1 and os.path.normpath(prefixes[0]) != os.path.normpath(path):
        raise InputError(f"{os.fspath(path)} holds several runs. Name one of: {', '.join(prefixes)}")
    return load_prefix(prefixes[0])
