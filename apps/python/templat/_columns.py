"""The names and units of the columns of text files, which often have no header. They are those of run.h5."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from ._files import Array

Columns = dict[str, str]  # From name to unit, in the order of the file.

TIME_UNIT = "1/omega_star"
_RATE, _RATE_2, _RATE_3, _RATE_4 = "omega_star", "omega_star^2", "omega_star^3", "omega_star^4"
_SPEED, _ENERGY = "f_star omega_star", "f_star^2 omega_star^2"

_SERIES: list[tuple[str, Columns]] = [
    (r"(Re_|Im_|norm_)?(cmplx_)?scalar_\d+|(norm_)?SU2Doublet[_\d]+",
     {"<phi>": "f_star", "<pi>": _SPEED, "<phi^2>": "f_star^2", "<pi^2>": _ENERGY, "rms(phi)": "f_star",
      "rms(pi)": _SPEED}),
    (r"norm_(U1|SU2)_\d+", {"<|E|>": _RATE_2, "<|B|>": _RATE_2, "<|E|^2>": _RATE_4, "<|B|^2>": _RATE_4,
                            "rms(|E|)": _RATE_2, "rms(|B|)": _RATE_2}),
    (r"gauss_.*", {"av|LHS-RHS|_over_av|LHS+RHS|": "1", "av|LHS|": _RATE_3, "av|RHS|": _RATE_3}),
    ("energy_conservation", {"rel_diff_friedmann": "1", "LHS_friedmann": _RATE_2, "RHS_friedmann": _RATE_2}),
    ("energy_conservation", {"energy_cons": "1"}),
    ("scale_factor", {"a": "1", "aDot": _RATE, "H": _RATE}),
    ("energies_gws", {"rhoGW_over_rho": "1", "rhoGW": _ENERGY}),
    ("norm", {"norm(phi)": "f_star", "norm(phi)^2": "f_star^2", "var(norm(phi))": "f_star^2"}),
    ("topological_charges", {"<EB>_U1_0": _RATE_4, "<(EB)^2>_U1_0": "omega_star^8"}),
]
_SPECTRA: list[tuple[str, Columns]] = [
    (r"scalar_\d+|norm|norm_\w+_scalar_\d+", {"phi": "f_star^2", "pi": _ENERGY}),
    (r"scalar_\d+", {"phi": "f_star^2", "pi": _ENERGY, "n": "1"}),  # CosmoLattice 1.3
    (r"ON_.*", {"n": "1"}),
    (r"norm_(U1|SU2)_\d+", {"E": _RATE_4, "B": _RATE_4}),
    ("energy_gws", {"Omega_GW": "1"}),
    ("helicity_gws", {"plus": "1", "minus": "1"}),
    ("today_gws", {"f": "Hz", "h2Omega_GW": "1"}),
    (r"chiral_.*", {"plus": "", "minus": ""}),
]
# The series that shows a field to be present, and that field's name in the energies.
_FIELDS = {"scalar_{}": "scal{}", "norm_cmplx_scalar_{}": "cmplxscal{}", "norm_SU2Doublet_{}": "SU2matter",
           "norm_U1_{}": "U1{}", "norm_SU2_{}": "SU2"}


def _known(layouts: list[tuple[str, Columns]], name: str, count: int) -> Columns | None:
    return next((columns for pattern, columns in layouts if re.fullmatch(pattern, name) and len(columns) == count),
                None)


def _distinct(names: list[str]) -> list[str]:
    return [f"{name}_{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)]


def _energy_names(values: Array, all_series: Collection[str]) -> list[str]:
    names = [f"E^{kind}_{whose.format(i)}" for series, whose in _FIELDS.items() for i in range(len(all_series))
             if series.format(i) in all_series for kind in ("kin", "grad")]
    left = values.shape[1] - len(names) - 1
    if not names or left < 0:
        return []
    # A non-minimal coupling shows as a column that is the sum of the two before it.
    coupled = left > 3 and values[:, -2].any() and np.allclose(values[:, -4] + values[:, -3], values[:, -2], 1e-6, 0)
    ending = ["rhoNMC1", "rhoNMC2", "rhoNMC"] if coupled else []
    return [*names, *(f"Vpot_term_{j}" for j in range(left - len(ending))), *ending, "E_tot"]


def _defect_names(count: int) -> list[str]:
    energies = ["Ekin", "Egrad", "Epot", *(["EE", "EB"] if count > 6 else []), "Etot", "Elag"] if count > 1 else []
    # Without a header nothing says whether the last is the area of walls or the length of strings.
    return energies + ["structure"] * (count - len(energies))


def series_columns(name: str, header: list[str], values: Array, all_series: Collection[str],
                   parameters: Mapping[str, str]) -> Columns:
    """For the columns after t. Those that nothing names are `column_<number in the file>`."""
    name, count = name.removesuffix("_diffusion"), values.shape[1]
    if known := _known(_SERIES, name, count):
        return known
    usual = _known(_SERIES, name, 3) or {}
    also = {"R": _RATE_2, "resolutionPreservingFactor": "1"}
    names = header[1:]
    if len(names) != count and name == "energies":
        names = _energy_names(values, all_series)
    elif len(names) != count and name == "scale_factor":
        names = [*usual, "R" if "xis" in parameters else "resolutionPreservingFactor"]
    elif len(names) != count and name == "defects":
        names = _defect_names(count)
    if len(names) != count:
        names = [f"column_{j + 2}" for j in range(count)]
    return {column: _ENERGY if name == "energies" else (usual | also).get(column, "") for column in _distinct(names)}


def spectrum_columns(name: str, header: list[str], count: int) -> tuple[Columns, Columns]:
    """Those that describe the bins, the multiplicity being the file's last, and those that change with time."""
    bins = {"k": _RATE, "multiplicity": "1"}
    # spectraVerbosity = 2 has five columns of wavenumbers, and four for each spectrum.
    spread = count >= 10 and count % 4 == 2
    if spread:
        bins = {"k": _RATE, "k_mean": _RATE, "k_variance": _RATE_2, "k_min": _RATE, "k_max": _RATE, "multiplicity": "1"}
    places = range(len(bins) - 1, count - 1, 4 if spread else 1)
    names = [header[j].split(":", 1)[-1] if len(header) == count else f"column_{j + 1}" for j in places]
    columns = {}
    for column, unit in (_known(_SPECTRA, name, len(places)) or dict.fromkeys(_distinct(names), "")).items():
        columns[column] = unit
        if spread:
            columns |= {f"{column}_variance": unit and f"({unit})^2", f"{column}_min": unit, f"{column}_max": unit}
    return bins, columns
