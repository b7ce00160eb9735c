"""A run in the files of CosmoLattice 1.3 or 2.0, as text or HDF5. It may also be ours, without its run.h5."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from . import _hdf5_tables, _text
from ._description import PLANCK_MASS, Description
from ._files import Array
from ._inflation import SPECTRA, TABLES, turned_on
from ._relations import obeys_friedmann
from ._run import Named, Run, Series, Spectrum

_OLD_NAMES = {"energy_gws.txt": "average_energies_gws.txt", "spectra_gws.txt": "spectra_energy_gws.txt"}
_TIMES = "average_spectra_times.txt"


def _matching(files: Mapping[str, Path], pattern: str) -> dict[str, Path]:
    """By the pattern's group."""
    return {match[1]: path for name, path in files.items()
            if name != _TIMES and (match := re.fullmatch(pattern, _OLD_NAMES.get(name, name)))}


def _in_chosen_form(files: Mapping[str, Path], description: Description) -> dict[str, Path]:
    """Where an earlier run has left the same tables in another form, only the form that this run chose."""
    unbinned = description.is_on("saveUnbinnedSpectra")
    averages, spectra = description.is_on("hdf5Averages"), description.is_on("hdf5Spectra")
    forms = [{r"average_.+\.txt": not averages, r"average\.h5": averages},
             {r"spectra_(?!gws).+\.txt": not (spectra or unbinned), r"spectra(_.+)?\.h5": spectra and not unbinned,
              r"unbinned_spectra\.h5": unbinned}]
    kept, tables = dict(files), files.keys() - {_TIMES}
    for form in forms:
        if any(chosen and re.fullmatch(pattern, name) for pattern, chosen in form.items() for name in tables):
            others = "|".join(pattern for pattern, chosen in form.items() if not chosen)
            kept = {name: path for name, path in kept.items() if name == _TIMES or not re.fullmatch(others, name)}
    if unbinned:  # The spectra of inflation stay binned.
        binned = ["spectra.h5" if spectra else f"spectra_{name}.txt" for name in SPECTRA
                  if turned_on(SPECTRA, name, description.parameters)]
        kept |= {name: files[name] for name in binned if name in files}
    # With HDF5 averages no list of times is written, so one that lies beside text averages is theirs.
    if "average.h5" in kept and "average_energies.txt" in files:
        kept.pop(_TIMES, None)
    return kept


def _schedule(files: Mapping[str, Path], series: Mapping[str, Series], description: Description) -> Array | None:
    if "average.h5" in files and description.was_continued:
        first = Description(parameters=_hdf5_tables.read_parameters(files["average.h5"]))
        if any(first.number(key) != description.number(key) for key in ("dt", "tOutputInfreq")):
            return None
    return _hdf5_tables.scheduled_times(series["energies"].t, description) if "energies" in series else None


def _read_spectra(files: Mapping[str, Path], prefix: str, times: Array | None, series: Mapping[str, Series],
                  description: Description) -> Named[Spectrum]:
    texts = _matching(files, r"spectra_(.+)\.txt")
    are_listed = times is not None
    if not are_listed and ("average.h5" in files or not texts):
        times = _schedule(files, series, description)
    if texts and times is None:
        warnings.warn(f"{prefix}{_TIMES} is missing, so the spectra are numbered in place of timed.")
    found = {name: _text.read_spectrum(name, path, times, description) for name, path in texts.items()}
    found |= {name: _hdf5_tables.read_old_spectrum(name, path, description)
              for name, path in _matching(files, r"spectra_(.+)\.h5").items()}
    for path in _matching(files, r"(|unbinned_)spectra\.h5").values():
        found |= _hdf5_tables.read_spectra(path, times, are_listed, description)
    return Named({name: spectrum for name, spectrum in found.items() if spectrum and len(spectrum.t)})


def _read_tables(files: Mapping[str, Path], series: Mapping[str, Series], description: Description) -> Named[Series]:
    """They are written together with the series zeta."""
    times = series["zeta"].t if "zeta" in series else None
    found = {name: _text.read_final_table(files[f"{name}.txt"], output.columns, times, description)
             for name, output in TABLES.items()
             if f"{name}.txt" in files and turned_on(TABLES, name, description.parameters)}
    return Named({name: table for name, table in found.items() if table})


def _units(prefix: str, series: Mapping[str, Series], description: Description) -> Named[float]:
    units = description.program_units()
    # While an axion is in its linear regime, the expansion leaves out part of the energy.
    if units and description.known_model and not description.number("tNonLinearAxionU1") > 0 and not obeys_friedmann(
            series, units["alpha"], units["f_star_GeV"] / PLANCK_MASS):
        warnings.warn(f"{prefix}: the run does not obey the Friedmann equation in the units "
                      f"of CosmoLattice's {description.model}, so alpha, f_star and omega_star are left out.")
        units = {}
    return Named(units | description.lattice_units())


def read_run(files: Mapping[str, Path], prefix: str, description: Description) -> Run:
    """`files` are the run's, by their names after the prefix."""
    if "average.h5" in files and not description.infos:
        description = replace(description, parameters=_hdf5_tables.read_parameters(files["average.h5"])
                              or description.parameters)
    files = _in_chosen_form(files, description)
    # A running job lists a time after its spectra, so the list is read first.
    times = _text.read_times(files[_TIMES], description) if _TIMES in files else None
    series = _text.read_series(_matching(files, r"average_(.+)\.txt"), description)
    if "average.h5" in files:
        series.update(_hdf5_tables.read_series(files["average.h5"], description))
    return Run(prefix=prefix, model=description.model, status="", parameters=description.parameters,
               units=_units(prefix, series, description), series=series,
               spectra=_read_spectra(files, prefix, times, series, description),
               tables=_read_tables(files, series, description), warnings=description.warnings())
