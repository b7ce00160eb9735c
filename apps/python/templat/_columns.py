"""The names and units of the columns of CosmoLattice's tables, which often have no header. They are those of run.h5."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import _inflation
from ._description import Description
from ._files import Array
from ._relations import can_be_tested, relations_hold
from ._run import Series

Columns = dict[str, str]  # From name to unit, in the order of the file.

TIME_UNIT = "1/omega_star"
_RATE, _RATE_2, _RATE_3, _RATE_4 = "omega_star", "omega_star^2", "omega_star^3", "omega_star^4"
_SPEED, _ENERGY = "f_star omega_star", "f_star^2 omega_star^2"
_CORE_ENERGIES = ("Ekin", "Egrad", "Epot", "EE", "EB")
_CODIMENSIONS = {"walls": 1, "strings": 2, "monopoles": 3}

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
# A fork of CosmoLattice or a user's sector may have other tables with the names of ours.
_SERIES_OF_OURS: list[tuple[str, Columns]] = [
    ("defects_.+", {"size": "", "zeta": "1", "velocity_squared": "1", **dict.fromkeys(_CORE_ENERGIES, "")}),
    ("axion_.+", {"rho_axion": _ENERGY, "q": "1", "fitted_bins": "1"}),
    ("objects_.+", {"number": "1", "volume_share": "1"}),
    ("loops_.+", {"number": "1", "length_closed": TIME_UNIT, "length_wrapping": TIME_UNIT}),
    ("chern_simons", {"rate": _RATE, "rate_improved": _RATE, "N_CS": "1", "N_CS_improved": "1"}),
    (r"winding_SU2Doublet_\d+", {"N_W": "1"}),
    (r"helicity_U1_\d+", {"helicity": "1"}),
    ("regrid", {"N_before": "1", "N_after": "1", "rho_before": _ENERGY, "rho_after": _ENERGY}),
]
_SPECTRA: list[tuple[str, Columns]] = [
    (r"scalar_\d+|norm|masked(?!_U1(_|$))(_.+)?|norm_\w+_scalar_\d+", {"phi": "f_star^2", "pi": _ENERGY}),
    (r"scalar_\d+", {"phi": "f_star^2", "pi": _ENERGY, "n": "1"}),  # CosmoLattice 1.3
    (r"ON_.*", {"n": "1"}),
    (r"norm_(U1|SU2)_\d+|masked_U1(_.+)?", {"E": _RATE_4, "B": _RATE_4}),
    ("energy_gws", {"Omega_GW": "1"}),
    ("helicity_gws", {"plus": "1", "minus": "1"}),
    ("today_gws", {"f": "Hz", "h2Omega_GW": "1"}),
    ("rho_gws", {"drho_GW": _ENERGY}),
    (r"chiral_Elec_.*", {"plus": _RATE_4, "minus": _RATE_4}),
    (r"chiral_U1_.*", {"plus": _RATE_2, "minus": _RATE_2}),
    (r"observable_.*", {"power": ""}),
]
_SPECTRA_OF_OURS: list[tuple[str, Columns]] = [
    ("axion_.+", {"masked": _ENERGY, "corrected": _ENERGY, "emission": "f_star^2 omega_star^3"}),
    (r"correlator_.+_\d+", {"cross": "", "coherence": "1"}),
]
_OTHER_UNITS = {("scale_factor", "R"): _RATE_2, ("scale_factor", "resolutionPreservingFactor"): "1",
                ("defects", "areaDW"): "1/omega_star^2", ("defects", "winfindLengthStrings"): TIME_UNIT}
BIN_UNITS = {"k": _RATE, "k_mean": _RATE, "k_variance": _RATE_2, "k_min": _RATE, "k_max": _RATE, "multiplicity": "1"}
_VALUE = "valuesAverage"  # CosmoLattice's headers call every spectrum this.
_SPREADS = {"valuesSampleVariance": "_variance", "valuesMinimum": "_min", "valuesMaximum": "_max"}
_BIN_NAMES = {"binCentralValue": "k", "binAverage": "k_mean", "binSampleVariance": "k_variance", "binMinimum": "k_min",
              "binMaximum": "k_max"}
# The series that shows a field to be present, and that field's name in the energies.
_FIELDS = {"scalar_{}": "scal{}", "norm_cmplx_scalar_{}": "cmplxscal{}", "norm_SU2Doublet_{}": "SU2matter",
           "norm_U1_{}": "U1{}", "norm_SU2_{}": "SU2"}


def _layouts(layouts: list[tuple[str, Columns]], name: str) -> list[Columns]:
    return [columns for pattern, columns in layouts if re.fullmatch(pattern, name)]


def _of_inflation(outputs: Mapping[str, _inflation.Output], name: str, description: Description) -> list[Columns]:
    output = _inflation.turned_on(outputs, name, description.parameters)
    return [dict(output.columns)] if output else []


def time_unit(description: Description, name: str = "") -> str:
    is_in_efolds = _inflation.counts_efolds(description.parameters) and not name.endswith("_diffusion")
    return _inflation.EFOLDS if is_in_efolds else TIME_UNIT


def _distinct(names: list[str]) -> list[str]:
    seen = Counter(["t"])
    distinct = []
    for name in names:
        distinct.append(f"{name}_{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return distinct


def _warn_of_numbered_columns(path: Path, reason: str) -> None:
    warnings.warn(f"{path}: {reason}, so columns are named by their numbers. To name them, make the first line a # "
                  "and the name of each column.")


def length_unit(power: int) -> str:
    return {0: "1", 1: TIME_UNIT}.get(power, f"{TIME_UNIT}^{power}")


def _units_of_declared(name: str, parameters: Mapping[str, str]) -> Columns:
    """Those columns of the defects of this name whose units depend on their kind and on the dimensions."""
    for kind, codimension in _CODIMENSIONS.items():
        if f"{kind}.{name}" in parameters:
            dimensions = int(parameters.get("dimensions", 3))
            return {"size": length_unit(dimensions - codimension),
                    **dict.fromkeys(_CORE_ENERGIES, f"f_star^2 omega_star^{2 - dimensions}")}
    return {}


def series_units(name: str, columns: Collection[str], description: Description) -> Columns:
    name = name.removesuffix("_diffusion")
    layouts = _layouts(_SERIES + _SERIES_OF_OURS, name) + _of_inflation(_inflation.SERIES, name, description)
    usual = {column: unit for layout in layouts for column, unit in layout.items()}
    if name.startswith("defects_"):
        usual |= _units_of_declared(name.removeprefix("defects_"), description.parameters)
    if name == "energies":
        usual = {column: _ENERGY for column in columns if re.match(r"E[_^]|Vpot_|rhoNMC", column)}
    return {column: usual.get(column, _OTHER_UNITS.get((name, column), "")) for column in columns}


def _energy_names(values: Array, all_series: Collection[str], description: Description) -> list[str]:
    names = [f"E^{kind}_{whose.format(i)}" for series, whose in _FIELDS.items() for i in range(len(all_series))
             if series.format(i) in all_series for kind in ("kin", "grad")]
    left = values.shape[1] - len(names) - 1
    # A non-minimal coupling shows as a column that is the sum of the two before it.
    last = np.nan_to_num(values[:, -4:-1])
    coupled = left > 3 and ("xis" in description.parameters or last[:, 2].any()) and np.all(
        abs(last[:, 0] + last[:, 1] - last[:, 2]) <= 1e-6 * abs(last).max(axis=1))
    ending = ["E_bath"] * description.is_on("bath") + ["rhoNMC1", "rhoNMC2", "rhoNMC"] * bool(coupled)
    terms = left - len(ending)
    if not names or terms < 0 or (description.known_model and terms != description.known_model.potential_terms):
        return []
    return [*names, *(f"Vpot_term_{j}" for j in range(terms)), *ending, "E_tot"]


def _defect_names(count: int) -> list[str]:
    energies = ["Ekin", "Egrad", "Epot", *(["EE", "EB"] if count > 6 else []), "Etot", "Elag"] if count > 1 else []
    # Without a header nothing says whether the last is the area of walls or the length of strings.
    return energies + ["structure"] * (count - len(energies)) if count - len(energies) in (0, 1) else []


def _usual_names(name: str, values: Array, all_series: Collection[str], description: Description) -> list[str] | None:
    """What the columns after t are in an unchanged program, or None for a series that it does not have."""
    count, parameters = values.shape[1], description.parameters
    if name == "energies":
        return _energy_names(values, all_series, description)
    if name == "defects":
        return _defect_names(count)
    if re.fullmatch(r"observables(_\d+)?", name) and description.is_ours:
        means = sorted(key.removeprefix("mean.") for key in parameters if key.startswith("mean."))
        means = [mean for mean in means if parameters.get(f"meanSeries.{mean}", "observables") == name]
        return means if len(means) == count else []
    if not (layouts := _layouts(_SERIES, name)):
        ours = _layouts(_SERIES_OF_OURS, name) if description.is_ours else []
        ours += _of_inflation(_inflation.SERIES, name, description)
        return next((list(layout) for layout in ours if len(layout) == count), None)
    names = list(next((layout for layout in layouts if len(layout) == count), layouts[0]))
    if name == "scale_factor" and count == 4 and "xis" in parameters:
        return [*names, "R"]
    if name == "scale_factor" and count == 4 and (description.model.startswith("defects_") or "defects" in all_series
                                                  or description.is_on("doResolutionPreserving")):
        return [*names, "resolutionPreservingFactor"]
    return names


def _time_column(header: list[str]) -> int | None:
    words = [word.lower() for word in header]
    return next((words.index(word) for word in ("t", "time", "eta", "tau") if word in words), None)


@dataclass(frozen=True)
class SeriesContext:
    """What helps to tell the columns of one series."""

    description: Description
    all_series: Collection[str]
    read_so_far: Mapping[str, Series]


def _names_by_place(path: Path, usual: list[str] | None, rows: Array, context: SeriesContext) -> list[str]:
    count = rows.shape[1] - 1
    numbered = [f"column_{j + 2}" for j in range(count)]
    if usual is None:
        return numbered
    # Columns may follow the usual ones, if those show themselves to be in their places.
    fits = len(usual) == count or (len(usual) < count and can_be_tested(usual))
    if not (fits and (context.description.is_ours or relations_hold(usual, rows, context.read_so_far))):
        usual = []
    if len(usual) < count:
        _warn_of_numbered_columns(path, "this table has no header, and not the usual columns")
    return usual + numbered[len(usual):]


def series_columns(path: Path, name: str, comments: list[list[str]], rows: Array,
                   context: SeriesContext) -> dict[str, int]:
    """The place of t and of each other column; nothing if there is no time. `comments` stand above the rows."""
    count = rows.shape[1]
    usual = _usual_names(name.removesuffix("_diffusion"), rows[:, 1:], context.all_series, context.description)
    # A title is no header: that names the time, or a column that this series is known to have.
    headers = [words for words in comments if _time_column(words) is not None
               or any(series_units(name, words, context.description).values())
               or (usual is None and len(words) == count)]
    header = next((words for words in reversed(headers) if len(words) == count), None)
    if header is None and headers:
        _warn_of_numbered_columns(path, f"the header has {len(headers[-1])} names for {count} columns")
        usual = None
    if header is None:
        header = ["t", *_names_by_place(path, usual, rows, context)]
    if (time := _time_column(header)) is None:
        if series_units(name, header[:1], context.description)[header[0]]:
            warnings.warn(f"{path} is left out, since its header names no time. Call that column t.")
            return {}
        warnings.warn(f"{path}: the first column, {header[0]}, is taken as the time. Call the column of times t.")
    places = [j for j in range(count) if j != (time or 0)]
    return {"t": time or 0, **dict(zip(_distinct([header[j] for j in places]), places))}


def _spectrum_layouts(name: str, description: Description) -> list[Columns]:
    return (_layouts(_SPECTRA + _SPECTRA_OF_OURS * description.is_ours, name)
            + _of_inflation(_inflation.SPECTRA, name, description))


def spectrum_values(name: str, count: int, description: Description) -> Columns | None:
    """The spectra that a file of this name holds in an unchanged program, if they are that many."""
    parameters = description.parameters
    # Only CosmoLattice 1 puts the occupation number beside the field's spectra.
    if count == 3 and name.startswith("scalar_") and ("flagON" in parameters or parameters.get("OccNumb") == "false"):
        return None
    return next((columns for columns in _spectrum_layouts(name, description) if len(columns) == count), None)


def with_spreads(units: Columns) -> Columns:
    return units | {column + ending: unit and (f"({unit})^2" if ending == "_variance" else unit)
                    for column, unit in units.items() for ending in _SPREADS.values()}


def _usual_header(blocks: Array) -> list[str] | None:
    """CosmoLattice's header for these columns, if the last one counts modes."""
    count, last = blocks.shape[2], 2 * blocks[:, :, -1]  # A mode on the edge of the half lattice may count as half.
    if count < 3 or not (np.all(last == np.round(last[0])) and last.min() >= 0 and last.any()):
        return None
    # spectraVerbosity = 2 has five columns of wavenumbers, and four for each spectrum.
    if count >= 10 and count % 4 == 2 and np.array_equiv(np.nan_to_num(blocks[0, :, :5]),
                                                         np.nan_to_num(blocks[:, :, :5])):
        return [*_BIN_NAMES, *[_VALUE, *_SPREADS] * ((count - 6) // 4), "multiplicity"]
    return ["k", *[_VALUE] * (count - 2), "multiplicity"]


def _spectrum_header(path: Path, comments: list[list[str]], blocks: Array) -> list[str]:
    count = blocks.shape[2]
    # An entry is "2:name", or in CosmoLattice 1.3 "2: name,".
    lines = [[_BIN_NAMES.get(word, word) for word in re.sub(r"\b\d+:|[#,]", " ", " ".join(words)).split()]
             for words in comments]
    headers = [words for words in lines if BIN_UNITS.keys() & set(words)]
    if header := next((words for words in reversed(headers) if len(words) == count), None):
        return header if "k" in header else ["k" if word == "k_mean" else word for word in header]
    if not headers and (header := _usual_header(blocks)):
        return [_BIN_NAMES.get(word, word) for word in header]
    _warn_of_numbered_columns(path, f"the header has {len(headers[-1])} names for {count} columns" if headers else
                              "this table has no header, and its last column does not count modes")
    return ["k", *(f"column_{j + 1}" for j in range(1, count))]


def spectrum_columns(path: Path, name: str, comments: list[list[str]], blocks: Array,
                     description: Description) -> Columns:
    """For each column of `blocks`, which are times x bins x columns."""
    header = _spectrum_header(path, comments, blocks)
    layouts = _spectrum_layouts(name, description)
    usual = spectrum_values(name, header.count(_VALUE), description)
    if _VALUE in header and not usual and layouts:
        _warn_of_numbered_columns(path, "this table does not have the usual number of spectra")
    unused, names, latest = iter(usual or ()), [], ""
    for j, word in enumerate(header):
        if word == _VALUE:
            word = latest = next(unused, f"column_{j + 1}")
        names.append(latest + _SPREADS[word] if word in _SPREADS else word)
    units = with_spreads({column: unit for layout in layouts for column, unit in layout.items()})
    return {column: (units | BIN_UNITS).get(column, "") for column in _distinct(names)}
