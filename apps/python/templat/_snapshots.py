"""Fields on the lattice, left on disk until asked for."""

import math
import re
import time
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from ._errors import InputError
from ._files import Array, reading_hdf5
from ._regridding import is_regridded, side_at
from ._steady import SteadyFile

_FILE_NAME = re.compile(r"((kinetic|gradient|electric|magnetic|mass|potential|total)_energy_)?snapshot(_\w+)?\.h5")
TIME_NAME = re.compile(r"-?\d+\.?\d*(e[-+]?\d+)?")
_OBSERVABLE = "snapshot_observable_"
_KINDS = {"S": "scalar", "CS": "complex_scalar", "SU2D": "SU2_doublet"}
# The file of each label of the key `snapshots`.
_FILES = {"S": "snapshot_scalar_singlet", "Snorm": "snapshot_scalar_singlet_norm", "CS": "snapshot_complex_scalar",
          "E_V": "potential_energy_snapshot", "E": "total_energy_snapshot",
          **{f"E_{kind}_K": f"kinetic_energy_snapshot_{name}" for kind, name in _KINDS.items()},
          **{f"E_{kind}_G": f"gradient_energy_snapshot_{name}" for kind, name in _KINDS.items()},
          "E_A_K": "electric_energy_snapshot_U1", "E_A_G": "magnetic_energy_snapshot_U1",
          "E_A_M": "mass_energy_snapshot_U1",
          "E_B_K": "electric_energy_snapshot_SU2", "E_B_G": "magnetic_energy_snapshot_SU2"}
_ATTEMPTS, _PAUSE_SECONDS = 10, 0.002

T = TypeVar("T")


@dataclass(frozen=True)
class Grid:
    """The saved sites of one time."""

    shape: tuple[int, ...]
    origin: tuple[float, ...]
    spacing: tuple[float, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """One field on the lattice at a number of times, such as `run.snapshots["S_1"]`. `read` fetches it from disk.

    Site n of an axis lies at `origin + n * spacing`. Values, times and comoving lengths are in program units. If the
    run moved to another lattice, `shape`, `origin` and `spacing` are those of the last time, and `coordinates` places
    the sites of any time.
    """

    path: Path
    """The file that holds it."""
    t: Array
    """The times at which it was saved."""
    shape: tuple[int, ...]
    """The number of saved sites along each axis."""
    origin: tuple[float, ...]
    """The position of the first saved site."""
    spacing: tuple[float, ...]
    """The distance between saved sites along each axis."""
    _datasets: tuple[str, ...]
    _grids: tuple[Grid, ...]
    _real_bytes: int

    def coordinates(self, index: int = -1) -> tuple[Array, ...]:
        """Returns the positions of the saved sites along each axis, at the time `t[index]`."""
        grid = self._grids[index]
        return tuple(first + step * np.arange(count, dtype=np.float64)
                     for count, first, step in zip(grid.shape, grid.origin, grid.spacing))

    def read(self, index: int = -1, where: tuple[int | slice, ...] = ()) -> Array:
        """Returns the field at the time `t[index]`, which by default is the last.

        `where` selects a part as an index of a NumPy array would, and only that part is read. For example, `(0,)` is
        the first plane, and `(0, 0, slice(8))` the first eight sites of its first row.
        """
        def read_from(stream: SteadyFile) -> Array:
            with reading_hdf5(self.path, stream) as file:
                dataset = file[self._datasets[index]]
                stream.is_watched = False
                return np.asarray(_read_part(dataset, where), dtype=np.float64)

        return _with_retries(self.path, read_from)


def _with_retries(path: Path, read: Callable[[SteadyFile], T]) -> T:
    """Unlike run.h5, a snapshot file is written in place, and a whole change can pass between two reads."""
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * _PAUSE_SECONDS)
        try:
            with SteadyFile(path) as stream:
                return read(stream)
        except InputError as error:
            problem = error
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Restore it, or load the run again.") from error
    raise problem


def _read_part(dataset: Any, where: tuple[int | slice, ...]) -> Any:
    """A selection within rows is made here, a plane at a time: HDF5 would read the file once for each site."""
    if not isinstance(where, tuple) or len(where) != dataset.ndim or dataset.ndim == 1:
        return dataset[where]
    if isinstance(where[0], slice) and (planes := range(len(dataset))[where[0]]):
        return [np.array(dataset[plane][where[1:]]) for plane in planes]
    return dataset[where[0]][where[1:]] if isinstance(where[0], int) else dataset[where]


def _per_axis(parameters: Mapping[str, str], key: str, default: int, axes: int) -> list[float]:
    given = [float(word) for word in re.findall(r"\d+", parameters.get(key, ""))]
    return (given + [default] * axes)[:axes]


def _given_grid(shape: tuple[int, ...], parameters: Mapping[str, str], dx: float) -> Grid:
    return Grid(shape, tuple(dx * n for n in _per_axis(parameters, "snap_lowercoord", 0, len(shape))),
                tuple(dx * n for n in _per_axis(parameters, "snap_stepcoord", 1, len(shape))))


def _grid_after_moves(t: float, parameters: Mapping[str, str], first_dx: float) -> Grid:
    """The keys count the sites of the first lattice. A later one saves the same part of the box at the same stride."""
    first, side, axes = int(parameters["N"]), side_at(parameters, t), int(parameters["dimensions"])
    begins = [lower * side // first for lower in _per_axis(parameters, "snap_lowercoord", 0, axes)]
    extents = [math.ceil(upper * side / first) - begin
               for upper, begin in zip(_per_axis(parameters, "snap_uppercoord", first, axes), begins)]
    steps = [min(step, extent) for step, extent in zip(_per_axis(parameters, "snap_stepcoord", 1, axes), extents)]
    dx = first_dx * first / side
    return Grid(tuple(int(extent // step) for extent, step in zip(extents, steps)),
                tuple(dx * begin for begin in begins), tuple(dx * step for step in steps))


def _whole_arrays(group: Any, length: int) -> dict[str, Any]:
    """The shape and the bytes of a number, by the name of the time, in the order of time."""
    arrays = {}
    for name in sorted(filter(TIME_NAME.fullmatch, group), key=float):
        array = h5py.h5d.open(group.id, name.encode())
        size = array.get_storage_size()
        if size and (array.get_offset() or 0) + size <= length:
            arrays[name] = array.shape, array.dtype.itemsize
    return arrays


def _read_file(path: Path, stream: SteadyFile, parameters: Mapping[str, str], dx: float) -> dict[str, Snapshot]:
    found: dict[str, Snapshot] = {}
    if not (length := stream.whole_length):
        return found
    with reading_hdf5(path, stream) as file:
        for name in file:
            if not isinstance(group := file[name], h5py.Group) or not (arrays := _whole_arrays(group, length)):
                continue
            shape, real_bytes = next(reversed(arrays.values()))
            # A diffusion comes before any move.
            if is_regridded(parameters) and not path.name.endswith("_diffusion.h5"):
                grids = {time: _grid_after_moves(float(time), parameters, dx) for time in arrays}
            else:
                grids = dict.fromkeys(arrays, _given_grid(shape, parameters, dx))
            # An appended run may have used another sub-box; the parameters are those of the latest.
            if times := [time for time, (its_shape, _) in arrays.items() if its_shape == grids[time].shape]:
                last = grids[times[-1]]
                found[name] = Snapshot(
                    path=path, t=np.array(times, dtype=np.float64), shape=last.shape, origin=last.origin,
                    spacing=last.spacing, _datasets=tuple(f"/{name}/{time}" for time in times),
                    _grids=tuple(grids[time] for time in times), _real_bytes=real_bytes)
    return found


def _snapshots_in(path: Path, parameters: Mapping[str, str], dx: float) -> dict[str, Snapshot]:
    try:
        return _with_retries(path, lambda stream: _read_file(path, stream, parameters, dx))
    except InputError as error:  # The averages and spectra are still of use.
        warnings.warn(str(error))
        return {}


def were_asked_for(files: Mapping[str, Path], settings: list[tuple[str, str]]) -> dict[str, Path]:
    """Without the snapshot files of labels that these settings do not list: an earlier run has left those."""
    endings = {"snapshots": ".h5", "energy_snapshot": ".h5", "snapshots_diffusion": "_diffusion.h5"}
    asked = {_FILES.get(label, "") + endings[key] for key, value in settings if key in endings
             for label in re.findall(r"\w+", value)}
    asked |= {f"{_OBSERVABLE}{key.removeprefix('snapshot.')}.h5" for key, _ in settings if key.startswith("snapshot.")}
    known = {stem + ending for stem in _FILES.values() for ending in endings.values()}
    return {name: path for name, path in files.items()
            if name in asked or not (name in known or name.startswith(_OBSERVABLE))}


def find_snapshots(files: Mapping[str, Path], own: Collection[str], parameters: Mapping[str, str],
                   dx: float) -> dict[str, Snapshot]:
    """Those in the run's `own` files. A damaged snapshot file is reported whether or not the run lists it."""
    found: dict[str, Snapshot] = {}
    # Observables come last, since a user may have given one the name of a field's snapshot.
    for file_name in sorted(filter(_FILE_NAME.fullmatch, files), key=lambda name: name.startswith(_OBSERVABLE)):
        snapshots = _snapshots_in(files[file_name], parameters, dx)
        for name, snapshot in snapshots.items() if file_name in own else ():
            if file_name.startswith(_OBSERVABLE):
                found["observable_" * (name in found) + name] = snapshot
            else:
                found[name + "_diffusion" * file_name.endswith("_diffusion.h5")] = snapshot
    return found
