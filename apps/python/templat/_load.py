"""Finds the runs at a path, and reads each from the best files that it has."""

import os
import re
from dataclasses import replace
from pathlib import Path

from . import _cosmolattice, _hdf5
from ._catalogues import Catalogues
from ._description import Description, describe, shipped_field_names
from ._errors import InputError
from ._files import PathLike
from ._job import RECORD_FILE, about_the_run, is_record
from ._linear import LINEAR_FILE, read_linear
from ._run import Named, Run
from ._snapshots import find_snapshots, were_asked_for

# The first group is the start of the run's file names.
_RUN_FILE = re.compile(r"(|.*[_-])(?:run|ensemble)\.h5|(.*)average(?:_energies\.txt|\.h5)", re.DOTALL)
_ANY_TABLE = re.compile(r"(.*?)(?:(?:average|spectra)_.+\.txt|(?:unbinned_)?spectra(?:_.+)?\.h5)", re.DOTALL)


def _files_of(prefix: str) -> dict[str, Path]:
    """By their names after the prefix. Hidden files are drafts and locks."""
    directory, start = os.path.split(prefix)
    names = sorted(name for name in os.listdir(directory or ".") if name.startswith(start))
    return {name[len(start):]: Path(directory, name) for name in names if not name.startswith(".", len(start))}


def _without_other_runs(files: dict[str, Path]) -> dict[str, Path]:
    """Another run's prefix may begin with this one's, as out/a_b_ begins with out/a_."""
    starts = {"".join(match.groups("")) for name in files if (match := _RUN_FILE.fullmatch(name))} - {""}
    return {name: path for name, path in files.items() if not (
        name.endswith((".infos", ".in")) and any(name[:length] in starts for length in range(len(name))))}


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
    for pattern in (_RUN_FILE, _ANY_TABLE, LINEAR_FILE):
        starts = {"".join(match.groups("")) for name in names if (match := pattern.fullmatch(name))}
        # Without this, the missing directory "out/a" would match the run "out/another_".
        if starts and prefix.endswith(("/", "_", "-")) or "" in starts:
            return [prefix + start for start in sorted(starts)]
    raise InputError(f"{path} has no results: no run.h5, and no files of averages or spectra. Name the outputfile "
                     "of a run; if the run has only just started, try again.")


def _own_files(files: dict[str, Path], run: Run, description: Description) -> dict[str, Path]:
    """For a run that kept no list of them. Our .infos file has the parameters of each run that was appended."""
    settings = list(run.parameters.items())
    if description.is_ours:
        return were_asked_for(files, settings + re.findall(r"^(snapshot\S*) = (.*)", description.infos, re.MULTILINE))
    is_recorded = run.status or (description.infos and {"snapshots", "energy_snapshot"} & run.parameters.keys())
    return were_asked_for(files, settings) if is_recorded and run.parameters.get("appendToFiles") != "true" else files


def load_prefix(prefix: str) -> Run:
    files = _files_of(prefix)
    if whole := files.get(_hdf5.RUN_FILE) or files.get(_hdf5.ENSEMBLE_FILE):
        run, heading = _hdf5.read_run(whole, prefix)
        description, listed = describe(files, run.model), heading.files
        if heading.warnings is None:
            run = replace(run, warnings=description.warnings())
    else:
        description, listed = describe(_without_other_runs(files)), None
        run = _cosmolattice.read_run(files, prefix, description)
    if run.warnings and RECORD_FILE in files and is_record(files[RECORD_FILE]):
        run = replace(run, warnings=about_the_run(run.warnings))
    if not run.labels and "modelFile" not in run.parameters:  # A user's model may have the name of a shipped one.
        run = replace(run, labels=shipped_field_names(run.model))
    own = set(_own_files(files, run, description) if listed is None else listed)
    return replace(run, snapshots=Named(find_snapshots(files, own, run.parameters, run.units.get("dx", 1.0))),
                   catalogues=Catalogues(run, files), linear=read_linear(files))


def load(path: PathLike) -> Run:
    """Reads a run of templat or CosmoLattice, finished or not, a scan's ensemble, or the files of `templat linear`.

    `path` is the run's directory, the start of its file names such as "out/lphi4_", or its run.h5. The series and
    spectra are read at once, and the snapshots and catalogues only when they are asked for. Reading never disturbs a
    run that is still going. Raises `InputError` if there is no run, if there are several, or if a file cannot be read.
    """
    prefixes = find_prefixes(path)
    if len(prefixes) > 1 and os.path.normpath(prefixes[0]) != os.path.normpath(path):
        raise InputError(f"{os.fspath(path)} holds several runs. Name one of: {', '.join(prefixes)}")
    return load_prefix(prefixes[0])
