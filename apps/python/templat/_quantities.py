"""What the columns of a run mean, for the figures, the summaries and the comparisons alike."""

import re

import numpy as np

from ._files import Array
from ._run import Run, Series, Spectrum

_KINDS = {"kinetic, electric": "E^kin", "gradient, magnetic": "E^grad", "potential": "Vpot", "rhoNMC": "rhoNMC"}
_MOST_PARTS = 14


def spread_over(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced indices below `count`, the last always among them."""
    return sorted({round(index) for index in np.linspace(count - 1, 0, most).tolist()})


def is_constraint(name: str) -> bool:
    return name == "energy_conservation" or name.startswith("gauss_")


def is_diagnostic(name: str) -> bool:
    """A series whose columns are not curves each."""
    return name.startswith(("histogram_", "extremes_", "covariance"))


def is_gauge_dependent(name: str) -> bool:
    """The parts of a charged field. Its norm has a series of its own."""
    return name.startswith(("Re_", "Im_", "SU2Doublet_"))


def violation(constraint: Series) -> Array:
    return np.abs(next(values for name, values in constraint.columns.items() if constraint.units[name] == "1"))


def energy_parts(energies: Series) -> dict[str, Array]:
    """The terms that add up to the total; summed by kind if there are many."""
    parts = {name: values for name, values in energies.columns.items() if name not in ("E_tot", "rhoNMC1", "rhoNMC2")}
    if len(parts) <= _MOST_PARTS:
        return parts
    summed: dict[str, Array] = {}
    for name, values in parts.items():
        kind = next((kind for kind, start in _KINDS.items() if name.startswith(start)), name)
        summed[kind] = summed.get(kind, 0) + values
    return summed


def powers(spectrum: Spectrum) -> list[str]:
    """The columns that are spectra, as against their spread in a bin, or today's frequency."""
    return [name for name in spectrum.columns if name != "f" and not re.search("_(variance|min|max)$", name)]


def key_figures(run: Run) -> dict[str, float]:
    """A few numbers that sum up a run: at its last time, or for a constraint at its worst."""
    found = {}
    if energies := run.series.get("energies"):
        found["t"] = float(energies.t[-1])
    for name, column in (("scale_factor", "a"), ("energies", "E_tot"), ("energies_gws", "rhoGW_over_rho")):
        if name in run.series and column in run.series[name].columns:
            found[column] = float(run.series[name][column][-1])
    if energies and found.get("E_tot"):
        gradients = [values[-1] for name, values in energies.columns.items() if name.startswith("E^grad")]
        found["gradient_share"] = float(sum(gradients)) / found["E_tot"]
    for name, series in run.series.items():
        if is_constraint(name) and "1" in series.units.values():
            found[f"worst_{name}"] = float(violation(series).max())
    return found
