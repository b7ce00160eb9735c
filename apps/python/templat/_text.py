"""The text output of CosmoLattice 1.3 and 2.0, which templat writes too."""

import math
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ._columns import TIME_UNIT, series_columns, spectrum_columns
from ._errors import InputError
from ._files import Array, require_known_version
from ._run import Named, Run, Series, Spectrum

_OLD_NAMES = {"energy_gws.txt": "average_energies_gws.txt", "spectra_gws.txt": "spectra_energy_gws.txt"}


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _read_table(path: Path) -> tuple[list[str], Array, list[tuple[int, int]]]:
    """The header's words, the rows, and the line number and row count at the end of each closed block."""
    header: list[str] = []
    rows: list[list[float]] = []
    ends: list[tuple[int, int]] = []
    # What follows the last line break is a row that a running job has half written.
    for number, line in enumerate(_read(path).split("\n")[:-1], 1):
        words = line.split()
        if not words:
            if len(rows) > (ends[-1][1] if ends else 0):
                ends.append((number, len(rows)))
        elif words[0].startswith(("#", "1:")) or words[0] in ("t", "tSpectra"):
            header = header or line.replace("#", " ", 1).split()
        elif rows and len(words) != len(rows[0]):
            raise InputError(f"{path}:{number}: this row has {len(words)} columns, and the first has {len(rows[0])}. "
                             "Remove or repair the row.")
        else:
            try:
                rows.append([float(word) for word in words])
            except ValueError as error:
                raise InputError(f"{path}:{number}: {error}. Remove or repair the row.") from None
    return header, np.array(rows, dtype=np.float64), ends


def _read_spectrum(name: str, path: Path, times: Array | None) -> Spectrum | None:
    header, rows, ends = _read_table(path)
    if not ends:
        return None
    size = ends[0][1]
    for block, (line, end) in enumerate(ends, 1):
        if end != block * size:
            raise InputError(f"{path}:{line}: the block that ends here does not have the {size} rows of the first. "
                             "If runs on different lattices were appended, split the file.")
    if rows.shape[1] < 3:
        raise InputError(f"{path}: a spectrum needs columns of k, values and multiplicity. Move this file away.")
    count = len(rows) // size
    t = np.arange(count, dtype=np.float64) if times is None else times[:count]
    blocks = rows[:len(t) * size].reshape(len(t), size, rows.shape[1])
    bin_units, units = spectrum_columns(name, header, rows.shape[1])
    places = [*range(len(bin_units) - 1), -1]
    bins = Named({column: rows[:size, j] for column, j in zip(bin_units, places)})
    return Spectrum(t=t, k=bins.pop("k"), bins=bins,
                    columns=Named({column: blocks[:, :, j] for j, column in enumerate(units, len(places) - 1)}),
                    units=Named({"t": "block" if times is None else TIME_UNIT, **bin_units, **units}))


def _read_description(files: Mapping[str, Path]) -> tuple[str, str]:
    """The model and the text of `<model>.infos`; failing that, the text of the only parameter file."""
    for suffix in (".infos", ".in"):
        names = [name for name in files if name.endswith(suffix)]
        if names and (suffix == ".infos" or len(names) == 1):
            name = min(names, key=len)
            text = _read(files[name])
            if version := re.match(r"templat \S+, format version (\d+)", text):
                require_known_version(files[name], int(version[1]))
            return name.removesuffix(suffix) if suffix == ".infos" else "", text
    return "", ""


def _parameters(text: str) -> Named[str]:
    """An .infos file is free text, in which either sign may follow a key."""
    sign = ":" if re.search(r"^[ \t]*N[ \t]*:", text, re.MULTILINE) else "="
    settings = re.findall(rf"^[ \t]*([\w.]+)[ \t]*{sign}[ \t]*([^#\n]*[^#\s])", text, re.MULTILINE)
    return Named({key: value for key, value in settings if "fStar = " not in value})


def _units(text: str, parameters: Mapping[str, str]) -> Named[float]:
    def number(key: str) -> float:
        try:
            return float(parameters.get(key, "nan"))
        except ValueError:
            return math.nan

    units: Named[float] = Named()
    if stated := re.search(r"alpha = (\S+), fStar = (\S+) GeV, omegaStar = (\S+) GeV", text):
        units.update(zip(("alpha", "f_star_GeV", "omega_star_GeV"), map(float, stated.groups())))
    sides = [2 * math.pi / (number("kIR") or math.nan), number("lSide"), number("dx") * number("N")]
    if (side := next((side for side in sides if side > 0), 0)) and number("N") > 0:
        units.update(dx=side / number("N"), kIR=2 * math.pi / side)
    return units


def read_run(files: Mapping[str, Path], prefix: str) -> Run:
    """`files` are the run's, by their names after the prefix."""
    model, text = _read_description(files)
    parameters = _parameters(text)
    paths: dict[str, dict[str, Path]] = {"average": {}, "spectra": {}}
    for name, path in files.items():
        if match := re.fullmatch(r"(average|spectra)_(.+)\.txt", _OLD_NAMES.get(name, name)):
            paths[match[1]][match[2]] = path

    times = None
    if "spectra_times" in paths["average"]:
        times = _read_table(paths["average"].pop("spectra_times"))[1].ravel()
    elif paths["spectra"]:
        warnings.warn(f"{prefix}average_spectra_times.txt is missing, so the spectra are numbered in place of timed.")
    series: Named[Series] = Named()
    for name, path in paths["average"].items():
        header, rows, _ = _read_table(path)
        if len(rows):
            units = series_columns(name, header, rows[:, 1:], paths["average"], parameters)
            series[name] = Series(t=rows[:, 0], columns=Named(zip(units, rows.T[1:])),
                                  units=Named({"t": TIME_UNIT, **units}))
    spectra = Named({name: spectrum for name, path in paths["spectra"].items()
                     if (spectrum := _read_spectrum(name, path, times)) and len(spectrum.t)})
    return Run(prefix=prefix, model=model, status="", parameters=parameters, units=_units(text, parameters),
               series=series, spectra=spectra)
