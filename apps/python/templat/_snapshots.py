"""Fields on the lattice, left on disk until asked for."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ._errors import InputError
from ._files import Array, reading_hdf5

_FILE_NAME = re.compile(r"((kinetic|gradient|electric|magnetic|potential|total)_energy_)?snapshot(_\w+)?\.h5")


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """One field at the times `t`. Site n of an axis lies at `origin + n * spacing`, in program units."""

    path: Path
    t: Array
    shape: tuple[int, ...]
    origin: tuple[float, ...]
    spacing: tuple[float, ...]
    _datasets: tuple[str, ...]
    _real_bytes: int

    def read(self, index: int = -1, where: tuple[int | slice, ...] = ()) -> Array:
        """The field at `t[index]`. Only the part `where` is read: `(0,)` is the first plane."""
        with reading_hdf5(self.path) as file:
            return np.asarray(file[self._datasets[index]][where], dtype=np.float64)


def _per_axis(parameters: Mapping[str, str], key: str, default: int, axes: int) -> list[float]:
    given = [float(word) for word in re.findall(r"\d+", parameters.get(key, ""))]
    return (given + [default] * axes)[:axes]


def _read_file(path: Path, parameters: Mapping[str, str], dx: float) -> dict[str, Snapshot]:
    found = {}
    with reading_hdf5(path) as file:
        for name, group in file.items():
            times = sorted((time for time in group or () if re.fullmatch(r"-?\d+\.?\d*", time)), key=float)
            if not times:
                continue
            last = group[times[-1]]
            # An appended run may have used another sub-box; the parameters are those of the latest.
            times = [time for time in times if group[time].shape == last.shape]
            found[name + "_diffusion" * path.stem.endswith("_diffusion")] = Snapshot(
                path=path, t=np.array(times, dtype=np.float64), shape=last.shape,
                origin=tuple(dx * n for n in _per_axis(parameters, "snap_lowercoord", 0, last.ndim)),
                spacing=tuple(dx * n for n in _per_axis(parameters, "snap_stepcoord", 1, last.ndim)),
                _datasets=tuple(f"/{name}/{time}" for time in times), _real_bytes=last.dtype.itemsize)
    return found


def were_asked_for(snapshots: Mapping[str, Snapshot], parameters: Mapping[str, str]) -> dict[str, Snapshot]:
    """Without those that an earlier run has left in the directory."""
    labels = tuple(label + "_" for label in re.findall(r"\w+", parameters.get("snapshots", "")))
    return {name: each for name, each in snapshots.items()
            if (name + "_").startswith(labels) or name.endswith("_diffusion") or f"snapshot.{name}" in parameters}


def find_snapshots(files: Mapping[str, Path], parameters: Mapping[str, str], dx: float) -> dict[str, Snapshot]:
    found: dict[str, Snapshot] = {}
    for name, path in files.items():
        if _FILE_NAME.fullmatch(name):
            try:
                found |= _read_file(path, parameters, dx)
            except InputError as error:  # Unlike run.h5, these are written in place.
                warnings.warn(str(error))
    return found
