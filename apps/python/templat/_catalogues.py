"""The lists of objects and of loops, which a run writes only as text."""

import itertools
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ._columns import length_unit
from ._errors import InputError
from ._files import Array
from ._run import Catalogue, Named, Run

_LENGTHS = ("length", "x", "y", "z", "radius")
_COUNTS = ("id", "parent", "sites", "wraps", "windings", "junctions")
_COLUMNS = {"objects": ("id", "parent", "sites", "volume", "wraps", "x", "y", "z", "radius"),
            "loops": ("windings", "length", "wraps", "junctions", "x", "y", "z", "radius")}
_TIME_TOLERANCE = 1e-6  # The text series of a run in single precision have 8 digits.


def _formulas_in(text: str) -> int:
    """Commas separate them, except within brackets."""
    depths = itertools.accumulate((letter in "([") - (letter in ")]") for letter in text)
    return bool(text) + sum(letter == "," and depth == 0 for letter, depth in zip(text, depths))


def _units_of(name: str, parameters: Mapping[str, str], rows: Array) -> Named[str]:
    """Of the columns after t, in the order of the file."""
    kind, _, own_name = name.partition("_")
    known = {**dict.fromkeys(_COUNTS, "1"), **dict.fromkeys(_LENGTHS, length_unit(1)),
             "volume": length_unit(int(parameters.get("dimensions", 3)))}
    integrals = _formulas_in(parameters.get(f"objectIntegrals.{own_name}", "")) if kind == "objects" else 0
    if len(rows):
        integrals = rows.shape[1] - 1 - len(_COLUMNS[kind])
    return Named({column: known[column] for column in _COLUMNS[kind]} | {f"integral_{j}": "" for j in range(integrals)})


def _first_rows(path: Path, count: int) -> Array:
    """Up to `count` of them. What follows the last line break is a row that a running job has half written."""
    try:
        with open(path, encoding="latin-1") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of a file without rows.
            lines = (line for line in file if line[-1] == "\n" and line[0] != "#")
            rows: Array = np.loadtxt(itertools.islice(lines, count), ndmin=2)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Restore it, or load the run again.") from error
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {str(error).split(';')[0].rstrip('.')}. Repair that row.") from None
    return rows


def _read(path: Path, name: str, run: Run) -> Catalogue:
    """The series of the same name says how many rows each time has. The file may be ahead of it."""
    series = run.series[name]
    counts = series["number"].astype(np.int64)
    rows = _first_rows(path, int(counts.sum()))
    units = _units_of(name, run.parameters, rows)
    if len(rows) and rows.shape[1] <= len(units):
        raise InputError(f"{path} has {rows.shape[1]} columns, and needs {1 + len(units)}. Restore the file.")
    rows = rows.reshape(-1, 1 + len(units))
    occasions = np.repeat(np.arange(len(counts)), counts)
    fitting = int(np.cumprod(np.isclose(rows[:, 0], series.t[occasions[:len(rows)]], _TIME_TOLERANCE, 0)).sum())
    times = series.t
    if fitting < len(occasions):
        times = series.t[:occasions[fitting]]
        if fitting < len(rows) or run.status == "finished":
            warnings.warn(f"{path} does not have the rows that the series {name} counts at t = "
                          f"{series.t[len(times)]:g}, so the catalogue ends before that time. The file was changed, "
                          "or another run has written to it.")
    kept = int(counts[:len(times)].sum())
    columns = Named({column: values[:kept].astype(np.int64) if column in _COUNTS else values[:kept]
                     for column, values in zip(units, rows.T[1:])})
    return Catalogue(t=times[occasions[:kept]], times=times, columns=columns,
                     units=Named({"t": series.units["t"], **units}), _occasions=occasions[:kept])


class Catalogues(Mapping[str, Catalogue]):
    """Those of one run. Each is read when it is first asked for, since it can be as large as the lattice."""

    def __init__(self, run: Run, files: Mapping[str, Path]) -> None:
        self._run = run
        self._paths = Named({name: files[f"{name}.txt"] for name, series in run.series.items()
                             if re.match("objects_|loops_", name) and "number" in series.columns
                             and f"{name}.txt" in files})
        self._loaded: dict[str, Catalogue] = {}

    def __getitem__(self, name: str) -> Catalogue:
        if name not in self._loaded:
            self._loaded[name] = _read(self._paths[name], name, self._run)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<Catalogues: {', '.join(self) or 'none'}>"
