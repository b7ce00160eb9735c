"""The HDF5 averages and spectra of CosmoLattice 1.3 and 2.0. templat can write those of 2.0 too."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from ._columns import BIN_UNITS, series_units, spectrum_values, time_unit, with_spreads
from ._description import Description, as_recorded
from ._errors import InputError
from ._files import Array, attribute_text, reading_hdf5
from ._hdf5 import arrays_in, with_a_row_for_each_time
from ._run import Named, Series, Spectrum
from ._snapshots import TIME_NAME

_BINS = {"momBinCentralValues": "k", "momBinAverage": "k_mean", "momBinVariance": "k_variance", "momBinMin": "k_min",
         "momBinMax": "k_max", "momMultiplicity": "multiplicity"}
_SPREADS_OF_THE_FIRST = {"spectVariance": "_variance", "spectMin": "_min", "spectMax": "_max"}


def read_parameters(path: Path) -> Named[str]:
    """Those of the run that made this average.h5."""
    with reading_hdf5(path) as file:
        attributes = file["Parameters"].attrs if "Parameters" in file else {}
        return Named({key: as_recorded(attribute_text(value)) for key, value in attributes.items()})


def _nonzero_rows(columns: Mapping[str, Array]) -> NDArray[np.bool_]:
    rows: NDArray[np.bool_] = np.any([values.any(axis=tuple(range(1, values.ndim))) for values in columns.values()], 0)
    return rows


def _without_padding(columns: Mapping[str, Array], starts_at_zero: bool) -> Named[Array]:
    """CosmoLattice makes room for a whole run from t0, and rows that it never reaches stay zero, time included."""
    written, t = _nonzero_rows(columns), columns["t"]
    # A true row can be all zero as well, but only at t = 0.
    written[:1] |= starts_at_zero
    written[1:-1] |= (t[:-2] < 0) & (t[2:] > 0)
    return Named({name: values[written] for name, values in columns.items()})


def read_series(path: Path, description: Description) -> Named[Series]:
    with reading_hdf5(path) as file:
        tables = {name.removeprefix("average_"): arrays_in(group) for name, group in file.items()
                  if isinstance(group, h5py.Group) and "t" in group}
    tables = {name: with_a_row_for_each_time(table, table["t"], f"{path}:/{name}") for name, table in tables.items()}
    starts_at_zero = any(table["t"][0] == 0 and _nonzero_rows(table)[0] for name, table in tables.items()
                         if len(table["t"]) and not name.endswith("_diffusion"))
    found: Named[Series] = Named()
    for name, table in tables.items():
        columns = _without_padding(table, starts_at_zero)
        if len(t := columns.pop("t")) and columns:
            units = {"t": time_unit(description, name), **series_units(name, columns, description)}
            found[name] = Series(t=t, columns=columns, units=Named(units))
    return found


def _interval(description: Description, key: str, default_steps: int) -> float:
    """Rounded to whole steps, as the program does."""
    dt = description.number("dt") or math.nan
    steps = description.number(key) / dt if key in description.parameters else default_steps
    return float(np.floor(steps + 0.5)) * dt


def scheduled_times(averaged: Array, description: Description) -> Array | None:
    """When the spectra were measured, which spectra.h5 does not say, from the times of the averages.

    Both are measured at the first step of a run, and then at their intervals. An appended run begins that anew.
    """
    between_averages = _interval(description, "tOutputFreq", 10)
    between = _interval(description, "tOutputInfreq", 100)
    if not (len(averaged) and between > 0 and between_averages > 0):
        return None
    half_step, last = description.number("dt") / 2, averaged[-1]
    # templat also measures everything at its last step.
    closing = [last] if description.is_ours and description.has_ended else []
    regular = averaged[:len(averaged) - len(closing)] if len(averaged) > 1 else averaged
    runs = np.split(regular, np.flatnonzero(abs(np.diff(regular) - between_averages) > half_step) + 1)
    if len(runs) > 1 and not description.was_continued:
        return None  # These are not the run's parameters.
    ends = [run[-1] + between_averages for run in runs]
    if closing:
        ends[-1] = last
    elif description.number("tMax") > last:
        # The file of averages may lag behind that of the spectra.
        ends[-1] = min(ends[-1], description.number("tMax")) if description.was_continued else min(
            description.number("tMax"), last + 10**6 * between)
    times: Array = np.concatenate([*(np.arange(run[0], end - half_step, between) for run, end in zip(runs, ends)),
                                   closing])
    return times


def _spectrum(where: str, name: str, t: Array, arrays: Mapping[str, Array], description: Description) -> Spectrum:
    """`arrays` have CosmoLattice's names, and time as their first axis."""
    bins = Named({ours: arrays[theirs][0] for theirs, ours in _BINS.items() if theirs in arrays})
    theirs = sorted((key for key in arrays if key.startswith("spectAverage_")), key=lambda key: (len(key), key))
    if not theirs or not bins.keys() & {"k", "k_mean"}:
        raise InputError(f"{where} lacks the wavenumbers or the values of a spectrum. Move the file away.")
    units = spectrum_values(name, len(theirs), description) or dict.fromkeys(theirs, "")
    columns = Named({column: arrays[key] for column, key in zip(units, theirs)})
    columns.update({next(iter(units)) + ending: arrays[key] for key, ending in _SPREADS_OF_THE_FIRST.items()
                    if key in arrays})
    k = bins.pop("k" if "k" in bins else "k_mean")
    units = with_spreads(units) | BIN_UNITS | {"t": time_unit(description)}
    return Spectrum(t=t, k=k, bins=bins, columns=columns,
                    units=Named({column: units[column] for column in ("t", "k", *bins, *columns)}))


def _measured(spectrum: Spectrum, most: int | None) -> Named[Array]:
    """Without the rows of zeros that CosmoLattice never reached. Zeros before any power are true: waves start so."""
    count = min(map(len, spectrum.columns.values()))
    columns = {name: values[:count] for name, values in spectrum.columns.items()}
    written = _nonzero_rows(columns)
    written[:int(written.argmax()) if written.any() else most] = True
    return Named({name: values[written] for name, values in columns.items()})


def read_spectra(path: Path, times: Array | None, are_listed: bool, description: Description) -> Named[Spectrum]:
    """Of spectra.h5 or unbinned_spectra.h5. The `times` are either listed in a file, or scheduled."""
    with reading_hdf5(path) as file:
        groups = {name: arrays_in(group) for name, group in file.items() if isinstance(group, h5py.Group)}
    found: Named[Spectrum] = Named()
    for group, arrays in groups.items():
        if not all(values.size for values in arrays.values()) or not np.any(arrays.get("momMultiplicity", 1)):
            continue  # Nothing of it has been written yet.
        name = group.removeprefix("unbinned").removeprefix("spectra_")
        spectrum = _spectrum(f"{path}:/{group}", name, np.zeros(0), arrays, description)
        columns = _measured(spectrum, None if times is None else len(times))
        count = len(next(iter(columns.values())))
        # Runs that were joined may have had other intervals, so their count must come out exactly.
        if times is None or not (are_listed or count == len(times) or description.is_final_spectrum(name) or (
                count < len(times) and not description.was_continued)):
            t, unit = np.arange(count, dtype=np.float64), "block"
        else:
            t, unit = description.times_of_spectrum(name, count, times), time_unit(description)
        found[name] = replace(spectrum, t=t, columns=Named({key: values[:len(t)] for key, values in columns.items()}),
                              units=Named({**spectrum.units, "t": unit}))
    if untimed := [name for name, spectrum in found.items() if spectrum.units["t"] == "block"]:
        warnings.warn(f"{path} holds no times, and they do not follow from the averages and the parameters, so the "
                      f"spectra {', '.join(untimed)} are numbered in place of timed. List the times, one a line, in "
                      "average_spectra_times.txt.")
    return found


def read_old_spectrum(name: str, path: Path, description: Description) -> Spectrum | None:
    """Of CosmoLattice 1.3's spectra_<name>.h5, which has a group for each time."""
    with reading_hdf5(path) as file:
        groups = {float(time): arrays_in(file[time]) for time in sorted(filter(TIME_NAME.fullmatch, file), key=float)}
    first: Mapping[str, Array] = next(iter(groups.values()), Named())
    groups = {t: arrays for t, arrays in groups.items() if arrays.keys() >= first.keys()}  # The last may be unfinished.
    if not first:
        return None
    for t, arrays in groups.items():
        if any(arrays[key].shape != values.shape or (key in _BINS and not np.allclose(
                arrays[key], values, equal_nan=True)) for key, values in first.items()):
            raise InputError(f"{path}: the bins at t = {t:g} differ from the first. If runs on different lattices were "
                             "appended, split the file.")
    stacked = {key: np.array([arrays[key] for arrays in groups.values()]) for key in first}
    return _spectrum(str(path), name, np.array(list(groups)), stacked, description)
