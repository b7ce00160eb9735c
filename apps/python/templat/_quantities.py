"""What the columns of a run mean, for the figures, the summaries and the comparisons alike."""

import re
from dataclasses import replace

import numpy as np

from ._files import Array
from ._inflation import is_final
from ._run import Named, Run, Series, Spectrum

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


def is_regrid_log(name: str, series: Series) -> bool:
    """The series with a row for each move to another lattice."""
    return name == "regrid" and "N_after" in series.columns


def is_gauge_dependent(name: str) -> bool:
    """The parts of a charged field. Its norm has a series of its own."""
    return name.startswith(("Re_", "Im_", "SU2Doublet_"))


def has_violation(constraint: Series) -> bool:
    return any(constraint.units[name] == "1" for name in constraint.columns)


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


def has_frequency(spectrum: Spectrum) -> bool:
    return "f" in spectrum.columns and spectrum.units.get("f") == "Hz"


def powers(spectrum: Spectrum) -> list[str]:
    """The columns that are spectra, as against their spread in a bin, or today's frequency."""
    return [name for name in spectrum.columns if not (name == "f" and has_frequency(spectrum))
            and not ((spread := re.fullmatch("(.*)_(variance|min|max)", name)) and spread[1] in spectrum.columns)]


def without_late_measurements(run: Run) -> Run:
    """Without those that were added when the run was resumed: other runs have them at other times."""
    def from_the_start(name: str, series: Series) -> bool:
        return name.endswith("_diffusion") or is_final(name, series) or series.t[0] <= run.series["energies"].t[0]

    return replace(run, series=Named({name: each for name, each in run.series.items() if from_the_start(name, each)}),
                   spectra=Named({name: each for name, each in run.spectra.items() if from_the_start(name, each)}))


def key_figures(run: Run) -> dict[str, float]:
    """A few numbers that sum up a run: at its last time, or for a constraint at its worst."""
    found = {}
    if energies := run.series.get("energies"):
        found["t"] = float(energies.t[-1])
    for name, column in (("scale_factor", "a"), ("energies", "E_tot"), ("energies_gws", "rhoGW_over_rho"),
                         ("fluid", "K"), ("fluid", "repairs"), ("wave_efficiency", "Omega_tilde")):
        if name in run.series and column in run.series[name].columns:
            found[column] = float(run.series[name][column][-1])
    if energies and found.get("E_tot"):
        gradients = [values[-1] for name, values in energies.columns.items() if name.startswith("E^grad")]
        found["gradient_share"] = float(sum(gradients)) / found["E_tot"]
    for name, series in run.series.items():
        if is_constraint(name) and has_violation(series):
            found[f"worst_{name}"] = float(violation(series).max())
    return found
