"""The layout of run.h5, which an ensemble's file shares."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ._errors import InputError
from ._files import FORMAT_VERSION, Array, attribute_text, reading_hdf5, replacing
from ._run import Named, Run, Series, Spectrum

RUN_FILE = "run.h5"
ENSEMBLE_FILE = "ensemble.h5"
_OF_BINS = ("multiplicity", "k_mean", "k_variance", "k_min", "k_max")


@dataclass(frozen=True)
class Heading:
    """What a run.h5 says of its run. The first release kept neither warnings nor a list of files."""

    model: str
    status: str
    parameters: Named[str]
    warnings: list[str] | None
    files: list[str] | None


def arrays_in(group: Any) -> Named[Array]:
    return Named({name: np.asarray(item[()], dtype=np.float64) for name, item in group.items()
                  if isinstance(item, h5py.Dataset)})


def with_a_row_for_each_time(columns: Mapping[str, Array], t: Array, where: str) -> Named[Array]:
    """Without the columns that only some of several appended runs wrote: nothing says which times are theirs."""
    if uneven := [name for name, values in columns.items() if len(values) != len(t)]:
        warnings.warn(f"{where}: the columns {', '.join(uneven)} are left out, since they do not have a row for each "
                      f"of the {len(t)} times. Runs that measured different things were appended to one file. Give "
                      "each run an outputfile of its own.")
    return Named({name: values for name, values in columns.items() if len(values) == len(t)})


def _errors_group(columns: Mapping[str, Array]) -> str:
    """A user's mean may be called errors, but its name cannot have a blank."""
    return "standard errors" if "errors" in columns else "errors"


def _read_series(group: Any, path: Path, of_bins: tuple[str, ...] = ()) -> tuple[Series, Named[Array]]:
    columns = arrays_in(group)
    units = Named({name: attribute_text(group[name].attrs.get("unit", "")) for name in columns})
    errors = arrays_in(group.get(_errors_group(columns), {}))
    t, bins = columns.pop("t"), Named({name: columns.pop(name) for name in of_bins if name in columns})
    return Series(t=t, columns=with_a_row_for_each_time(columns, t, f"{path}:{group.name}"), units=units,
                  errors=errors), bins


def _read_spectrum(group: Any, path: Path) -> Spectrum:
    series, bins = _read_series(group, path, ("k", *_OF_BINS))
    return Spectrum(t=series.t, k=bins.pop("k"), bins=bins, columns=series.columns, units=series.units,
                    errors=series.errors)


def _read_heading(file: Any, path: Path) -> Heading:
    def lines(name: str) -> list[str] | None:
        return list(filter(None, attribute_text(file.attrs[name]).split("\n"))) if name in file.attrs else None

    if attribute_text(file.attrs.get("format")) not in ("templat run", "templat ensemble"):
        raise InputError(f"{path} was not written by templat. Name the directory of a run.")
    return Heading(attribute_text(file.attrs["model"]), attribute_text(file.attrs["status"]),
                   Named({key: attribute_text(value) for key, value in file["parameters"].attrs.items()}),
                   lines("warnings"), lines("files"))


def read_heading(path: Path) -> Heading:
    with reading_hdf5(path) as file:
        return _read_heading(file, path)


def read_run(path: Path, prefix: str) -> tuple[Run, Heading]:
    with reading_hdf5(path) as file:
        heading = _read_heading(file, path)
        series = {name: _read_series(group, path)[0] for name, group in file.get("averages", {}).items()}
        spectra = {name: _read_spectrum(group, path) for name, group in file.get("spectra", {}).items()}
        tables = {name: _read_series(group, path)[0] for name, group in file.get("tables", {}).items()}
        labels = {key: attribute_text(text) for key, text in file["labels"].attrs.items()} if "labels" in file else {}
        # A resumed run may have cut a series back to no rows.
        return Run(prefix=prefix, model=heading.model, status=heading.status, parameters=heading.parameters,
                   units=Named({key: float(value) for key, value in file["units"].attrs.items()}),
                   series=Named({name: each for name, each in series.items() if each.columns and len(each.t)}),
                   spectra=Named({name: each for name, each in spectra.items() if each.columns and len(each.t)}),
                   tables=Named({name: each for name, each in tables.items() if each.columns and len(each.t)}),
                   warnings=heading.warnings or [], labels=labels), heading


def _write_series(group: Any, series: Series, more: Mapping[str, Array]) -> None:
    for name, values in {"t": series.t, **series.columns, **more}.items():
        group.create_dataset(name, data=values).attrs["unit"] = series.units.get(name, "")
    for name, values in series.errors.items():
        group[f"{_errors_group(series.columns)}/{name}"] = values


def write_ensemble(path: Path, mean: Run) -> None:
    # A reader never sees the draft, so it needs no lock, which some file systems lack.
    with replacing(path) as draft, open(draft, "w+b") as stream, h5py.File(stream, "w") as file:
        file.attrs.update(format="templat ensemble", format_version=FORMAT_VERSION, model=mean.model,
                          status=mean.status, warnings=attribute_text("\n".join(mean.warnings)))
        file.create_group("parameters").attrs.update(mean.parameters)
        file.create_group("units").attrs.update(mean.units)
        file.create_group("labels").attrs.update(mean.labels)
        for name, series in mean.series.items():
            _write_series(file.create_group(f"averages/{name}"), series, {})
        for name, spectrum in mean.spectra.items():
            _write_series(file.create_group(f"spectra/{name}"), spectrum, {"k": spectrum.k, **spectrum.bins})
        for name, table in mean.tables.items():
            _write_series(file.create_group(f"tables/{name}"), table, {})
