"""Where a run agrees with a refined one.

Fields oscillate and their phases drift apart long before the physics differs, so the runs are compared as means over
windows of time. A difference is |ln(x / y)|, and two values agree if it is at most ln(1 + tolerance).
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._files import Array
from ._inflation import is_final, output_of
from ._quantities import energy_parts, is_constraint, is_diagnostic, is_gauge_dependent, is_regrid_log, powers
from ._run import Run, Series, Spectrum
from ._shells import inner_edge, shells_of

Mask = NDArray[np.bool_]

ENERGY_FLOOR = 0.01
"""An energy below this share of the total counts as that share: it does not drive the evolution."""
CORE = ("energies", "scale_factor")
# The series that hold totals over the box, and those of their columns that do not grow with it.
_OF_WHOLE_BOX = re.compile(r"defects(_.+)?|(objects|loops|winding_SU2Doublet|helicity_U1)_.+|chern_simons")
_INTENSIVE = ("zeta", "velocity_squared", "volume_share")


@dataclass(frozen=True)
class Comparison:
    """Differences for each window of time. For spectra, for each window and bin, beyond the sampling noise."""

    core: Array
    series: dict[str, Array]
    spectra: dict[str, Array]


def window_means(t: Array, values: Array, edges: Array) -> Array:
    """Window i is (edges[i], edges[i + 1]]. A window without a measurement is nan."""
    window = np.searchsorted(edges + 1e-9 * (edges[-1] - edges[0]), t) - 1
    return np.array([values[window == i].sum(axis=0) / (window == i).sum() for i in range(len(edges) - 1)])


def _difference(x: Array, y: Array) -> Array:
    difference: Array = np.where(x == y, 0, np.abs(np.log(x / y)))
    return difference


def _sizes(name: str, series: Series, edges: Array) -> dict[str, Array]:
    columns = {column: values for column, values in series.columns.items()
               if values.ndim == 1 and not (name.startswith("axion_") and column == "fitted_bins")}
    # The mean of a field without a condensate is only noise; of the moments, the spreads say what matters.
    columns = {column: values for column, values in columns.items() if column.startswith("rms(")} or columns
    if name == "energies":
        columns = energy_parts(series) | {"E_tot": series["E_tot"]}
    if name == "fluid" and "U_f" in columns:  # The mean momentum is often only rounding, and counts are no physics.
        columns = {column: series[column] for column in ("e", "K", "v_rms", "U_f")}
    if name == "transition" and "wall_speed" in columns:  # The speed means nothing once the walls have met.
        columns = {"broken": np.maximum(series["broken"], ENERGY_FLOOR)}
    if name == "wave_efficiency" and "Omega_tilde" in columns:
        columns = {"Omega_tilde": series["Omega_tilde"]}
    if is_final(name, series):  # The odd moments and the extremes of zeta are mostly noise.
        columns = {column: series[column] for column in ("efolds", "<zeta^2>", "trapped")}
    sizes = {column: np.sqrt(window_means(series.t, values**2, edges)) for column, values in columns.items()}
    if name == "energies":
        return {column: np.maximum(size, ENERGY_FLOOR * sizes["E_tot"]) for column, size in sizes.items()}
    return sizes


def _compare_series(name: str, base: Run, refined: Run, edges: Array) -> Array:
    first, second = (_sizes(name, run.series[name], edges) for run in (base, refined))
    if _OF_WHOLE_BOX.fullmatch(name):
        volume = (base.units["kIR"] / refined.units["kIR"])**int(base.parameters["dimensions"])
        second = {column: sizes if column in _INTENSIVE else sizes / volume for column, sizes in second.items()}
    # A masked mean is nan while its mask holds no site, and two runs can agree on that.
    worst: Array = np.max([np.where(np.isnan(first[column]) & np.isnan(second[column]) & (name not in CORE), 0,
                                    _difference(first[column], second[column]))
                           for column in first if column in second], axis=0)
    if is_final(name, base.series[name]):
        worst[:-1] = np.nan
    return worst


def _centres(run: Run, name: str, width: float) -> Array:
    """Of the bins. The k of a spectrum of inflation is the mean over a bin's modes."""
    spectrum, k_ir = run.spectra[name], run.units["kIR"]
    if not output_of(name, spectrum):
        return spectrum.k
    centres: Array = k_ir * (inner_edge(width) + width * (shells_of(spectrum.k / k_ir, width) + 0.5))
    return centres


def _overlaps(base: Array, base_width: float, refined: Array, refined_width: float) -> Array:
    """The weight of each refined bin in each bin of the base, from their centres."""
    upper = np.minimum.outer(base + base_width / 2, refined + refined_width / 2)
    lower = np.maximum.outer(base - base_width / 2, refined - refined_width / 2)
    overlap = np.where(upper - lower > 1e-6 * refined_width, upper - lower, 0)
    weights: Array = overlap / overlap.sum(axis=1, keepdims=True)
    return weights


def _compare_spectra(name: str, base: Run, refined: Run, edges: Array) -> Array:
    first, second = base.spectra[name], refined.spectra[name]
    width = 1 if name.startswith("ON_") else float(base.parameters["deltaKBin"])
    weights = _overlaps(_centres(base, name, width), width * base.units["kIR"],
                        _centres(refined, name, width), width * refined.units["kIR"])
    differences = []
    for column in powers(first):
        values = window_means(second.t, second[column], edges)
        # A bin that is nan, as an occupation number can be, must spoil only the bins that it overlaps.
        rebinned = np.where(np.isnan(values) @ (weights.T > 0), np.nan, np.nan_to_num(values) @ weights.T)
        own = window_means(first.t, first[column], edges)
        # A correlator is nan until its time has come, and two runs can agree on that.
        is_early = np.isnan(own).all(axis=1) & np.isnan(values).all(axis=1) & name.startswith("correlator_")
        differences.append(np.where(is_early[:, None], 0, _difference(own, rebinned)))
    # A bin holds multiplicity / 2 independent complex Gaussians.
    noise = np.sqrt(2 / first.bins["multiplicity"])
    beyond_noise: Array = np.maximum(np.max(differences, axis=0) - 2 * noise, 0)
    return beyond_noise


def measured_spectra(run: Run) -> dict[str, Spectrum]:
    """Without the prediction of linear theory."""
    return {name: each for name, each in run.spectra.items() if not (name == "linear" and output_of(name, each))}


def compare(base: Run, refined: Run, edges: Array) -> Comparison:
    names = [name for name, series in base.series.items() if not is_constraint(name) and not is_diagnostic(name)
             and not name.endswith("_diffusion") and not is_gauge_dependent(name) and not is_regrid_log(name, series)]
    with np.errstate(all="ignore"):
        series = {name: _compare_series(name, base, refined, edges) for name in names}
        spectra = {name: _compare_spectra(name, base, refined, edges) for name in measured_spectra(base)}
    return Comparison(np.max([series[name] for name in CORE if name in series], axis=0), series, spectra)


def agrees(difference: Array, tolerance: float) -> Mask:
    mask: Mask = difference <= np.log1p(tolerance)
    return mask


def stretches(mask: Mask) -> list[tuple[int, int]]:
    """The [begin, end) of each unbroken stretch of true values."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2]))
