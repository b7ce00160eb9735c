"""The results of a run, in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ._files import Array
from ._snapshots import Snapshot

T = TypeVar("T")


class Named(dict[str, T]):
    """A dictionary that answers a wrong name with the right ones."""

    def __missing__(self, name: str) -> T:
        raise KeyError(f"there is no {name!r}; the names are: {', '.join(self) or 'none'}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Series:
    """Columns with time as their first axis: `series["a"][i]` belongs to `series.t[i]`."""

    t: Array
    columns: Mapping[str, Array]
    units: Mapping[str, str]
    """Of `t` and each column, such as "f_star^2"; "1" for a pure number, and empty if unknown."""
    errors: Mapping[str, Array] = field(default_factory=dict)
    """The standard errors of an ensemble's means; empty for one run."""

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {len(self.t)} times: {', '.join(self.columns)}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spectrum(Series):
    """Columns of shape times x bins: `spectrum["phi"][i, j]` belongs to `t[i]` and `k[j]`."""

    k: Array
    bins: Mapping[str, Array]
    """What else is known of each bin: `multiplicity`, and perhaps `k_mean`, `k_variance`, `k_min` and `k_max`."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """Everything that one run wrote. What its files do not say is empty."""

    prefix: str
    """The start of the path of each of its files."""
    model: str
    status: str
    parameters: Mapping[str, str]
    units: Mapping[str, float]
    """`alpha`, `f_star_GeV`, `omega_star_GeV`, `planck_mass_GeV`, `dx` and `kIR`."""
    series: Mapping[str, Series]
    spectra: Mapping[str, Spectrum]
    snapshots: Mapping[str, Snapshot] = field(default_factory=dict)
    warnings: Sequence[str] = field(default_factory=list)
    """What the program warned of while it made these results."""

    def __repr__(self) -> str:
        return (f"<Run {self.prefix!r}; series: {', '.join(self.series)}; spectra: {', '.join(self.spectra)}; "
                f"snapshots: {', '.join(self.snapshots) or 'none'}"
                f"{f'; warnings: {len(self.warnings)}' if self.warnings else ''}>")
