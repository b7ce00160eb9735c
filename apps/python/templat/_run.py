"""The results of a run, in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._files import Array
from ._snapshots import Snapshot

T = TypeVar("T")


class Named(dict[str, T]):
    """A dictionary that answers a wrong name with the right ones."""

    def __missing__(self, name: str) -> T:
        raise KeyError(f"there is no {name!r}; the names are: {', '.join(self) or 'none'}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Series:
    """A table of lattice averages against time, such as `run.series["energies"]`.

    `series[name]` is the column of that name, and `series[name][i]` belongs to the time `series.t[i]`. All values are
    in program units.
    """

    t: Array
    """The times of the rows."""
    columns: Mapping[str, Array]
    """The columns by name. Time is the first axis of each."""
    units: Mapping[str, str]
    """The unit of `t` and of each column, such as "f_star^2". It is "1" for a pure number, and empty if unknown."""
    errors: Mapping[str, Array] = field(default_factory=dict)
    """The standard error of each column, if the columns are the means of an ensemble. It is empty for one run."""

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {len(self.t)} times: {', '.join(self.columns)}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spectrum(Series):
    """Spectra at a number of times, such as `run.spectra["scalar_1"]`.

    It is a `Series` whose columns have a row for each time and an entry for each bin of wavenumbers, so
    `spectrum["phi"][i, j]` belongs to the time `t[i]` and the wavenumber `k[j]`.
    """

    k: Array
    """The comoving wavenumber of each bin, in units of omega_star."""
    bins: Mapping[str, Array]
    """What else is known of each bin: `multiplicity`, which is its number of modes, and perhaps `k_mean`,
    `k_variance`, `k_min` and `k_max`. After a regridding they are those of the run's finest lattice, and the columns
    hold NaN in the bins that a coarser one lacks."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Catalogue:
    """A list of objects or of loops of string, such as `run.catalogues["objects_lumps"]`.

    It has a row for each object at each time. `catalogue[name]` is the column of that name, `catalogue[name][i]`
    belongs to the time `catalogue.t[i]`, and `len(catalogue)` counts the rows. All values are in program units.
    """

    t: Array
    """The time of each row."""
    times: Array
    """The times at which the list was made, including those at which it was empty."""
    columns: Mapping[str, NDArray[Any]]
    """The columns by name. Those that count or label something hold integers."""
    units: Mapping[str, str]
    """The unit of `t` and of each column, as for a `Series`."""
    _occasions: NDArray[np.int64]  # The index into `times` of each row. Appended runs may repeat a time.

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.t)

    def at(self, t: float | None = None) -> "Catalogue":
        """Returns the rows of the one of `times` that is nearest to `t`, or by default the last. There may be none."""
        if not len(self.times):
            return self
        index = len(self.times) - 1 - (0 if t is None else int(abs(self.times[::-1] - t).argmin()))
        found = self._rows(slice(*np.searchsorted(self._occasions, [index, index + 1])))
        return replace(found, times=self.times[index:index + 1], _occasions=found._occasions - index)

    def track(self, id: int) -> "Catalogue":
        """Returns the rows of the object with this `id`, one for each time at which it exists. Loops have no ids."""
        return self._rows(self["id"] == id)

    def _rows(self, chosen: slice | NDArray[np.bool_]) -> "Catalogue":
        return replace(self, t=self.t[chosen], _occasions=self._occasions[chosen],
                       columns=Named({name: values[chosen] for name, values in self.columns.items()}))

    def __repr__(self) -> str:
        return f"<Catalogue of {len(self)} rows at {len(self.times)} times: {', '.join(self.columns)}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearTheory:
    """The results of `linear`, or of the command `templat linear`, in program units.

    The first three tables are empty if the initial values do not inflate.
    """

    background: Mapping[str, Array]
    """The homogeneous fields: `efolds`, which is 0 at the start of a run, `H`, `epsilon`, and NAME and NAME_dot for
    each field. A field whose name is taken gets a final underscore, as in `epsilon_`."""
    spectrum: Mapping[str, Array]
    """`k`, and at each the spectra `P_R`, `P_S` and `P_t` of curvature, isocurvature and tensors, `n_s` and `r`."""
    pivot: Mapping[str, float]
    """The same six numbers for the mode that leaves the horizon `pivotEfolds` before the end of inflation."""
    floquet: Mapping[str, Array]
    """`mu[i, j]` is the Floquet exponent at `amplitude[i]` and `k[j]`, and mu_NAME is that of one field alone. It is
    empty without the key `floquetAmplitudes`."""
    units: Mapping[str, Mapping[str, str]]
    """The unit of each column of each table, as in `units["background"]["H"]`."""
    warnings: Sequence[str]
    """What `linear` warned of. The files do not keep that."""

    def __repr__(self) -> str:
        tables = ", ".join(name for name, units in self.units.items() if units) or "no tables"
        pivot = "".join(f"; {name} = {self.pivot[name]:.5g}" for name in ("P_R", "n_s", "r") if self.pivot)
        return f"<LinearTheory with {tables}{pivot}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """Everything that one run wrote, as `load` returns it.

    Print a run to see the names of its series, spectra, snapshots, catalogues and tables. What its files do not say is
    empty.
    """

    prefix: str
    """The start of the path of each of its files, such as "results/first/"."""
    model: str
    """The name of the model."""
    status: str
    """One of "running", "finished", "stopped" and "failed", or for an ensemble "mean of" and the number of seeds."""
    parameters: Mapping[str, str]
    """The value of each key, as text."""
    units: Mapping[str, float]
    """`alpha`, `f_star_GeV`, `omega_star_GeV` and `planck_mass_GeV`, and in program units `dx` and `kIR`. If the run
    moved to other lattices, `dx` is that of the first, as the key `N` is."""
    series: Mapping[str, Series]
    """The averages against time, by name."""
    spectra: Mapping[str, Spectrum]
    """The spectra, by name."""
    snapshots: Mapping[str, Snapshot] = field(default_factory=dict)
    """The fields on the lattice, by name. They stay on disk until they are read."""
    warnings: Sequence[str] = field(default_factory=list)
    """What the program warned of while it made these results."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What the figures call a field, such as {"scalar_1": "chi"}, or a column, whose key is "SERIES/COLUMN"."""
    catalogues: Mapping[str, Catalogue] = field(default_factory=dict)
    """The lists of objects and loops, under the names of their series. Each is read when it is first asked for."""
    tables: Mapping[str, Series] = field(default_factory=Named)
    """Other results, such as "pdf_zeta". `table[name][i, j]` is the entry of that column in row j at the time t[i]."""
    linear: LinearTheory | None = None
    """What `templat linear` has written with the same `outputfile`, or None."""

    def __repr__(self) -> str:
        more = "".join(f"; {kind}: {', '.join(names)}"
                       for kind, names in (("catalogues", self.catalogues), ("tables", self.tables)) if names)
        return (f"<Run {self.prefix!r}; series: {', '.join(self.series)}; spectra: {', '.join(self.spectra)}; "
                f"snapshots: {', '.join(self.snapshots) or 'none'}{more}{'; linear theory' if self.linear else ''}"
                f"{f'; warnings: {len(self.warnings)}' if self.warnings else ''}>")
