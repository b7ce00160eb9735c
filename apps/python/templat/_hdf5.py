"""The layout of run.h5, which an ensemble's file shares."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ._errors import InputError
from ._files import FORMAT_VERSION, Array, reading_hdf5, replacing
from ._run import Named, Run, Series, Spectrum

RUN_FILE = "run.h5"
ENSEMBLE_FILE = "ensemble.h5"
_OF_BINS = ("multiplicity", "k_mean", "k_variance", "k_min", "k_max")


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _arrays(group: Any) -> Named[Array]:
    return Named({name: np.asarray(item, dtype=np.float64) for name, item in group.items()
                  if isinstance(item, h5py.Dataset)})


def _read_series(group: Any) -> Series:
    columns = _arrays(group)
    units = Named({name: _text(group[name].attrs.get("unit", "")) for name in columns})
    return Series(t=columns.pop("t"), columns=columns, units=units, errors=_arrays(group.get("errors", {})))


def _read_spectrum(group: Any) -> Spectrum:
    series = _read_series(group)
    columns = Named(series.columns)
    bins = Named({name: columns.pop(name) for name in _OF_BINS if name in columns})
    return Spectrum(t=series.t, k=columns.pop("k"), bins=bins, columns=columns, units=series.units,
                    errors=series.errors)


def read_status(path: Path) -> str:
    with reading_hdf5(path) as file:
        return _text(file.attrs["status"])


def read_run(path: Path, prefix: str) -> Run:
    with reading_hdf5(path) as file:
        if _text(file.attrs.get("format")) not in ("templat run", "templat ensemble"):
            raise InputError(f"{path} was not written by templat. Name the directory of a run.")
        return Run(prefix=prefix, model=_text(file.attrs["model"]), status=_text(file.attrs["status"]),
                   parameters=Named({key: _text(value) for key, value in file["parameters"].attrs.items()}),
                   units=Named({key: float(value) for key, value in file["units"].attrs.items()}),
                   series=Named({name: _read_series(group) for name, group in file.get("averages", {}).items()}),
                   spectra=Named({name: _read_spectrum(group) for name, group in file.get("spectra", {}).items()}))


def _write_series(group: Any, series: Series, more: Mapping[str, Array]) -> None:
    for name, values in {"t": series.t, **series.columns, **more}.items():
        group.create_dataset(name, data=values).attrs["unit"] = series.units.get(name, "")
    for name, values in series.errors.items():
        group[f"errors/{name}"] = values


def write_ensemble(path: Path, mean: Run) -> None:
    with replacing(path) as draft, h5py.File(draft, "w") as file:
        file.attrs.update(format="templat ensemble", format_version=FORMAT_VERSION, model=mean.model,
                          status=mean.status)
        file.create_group("parameters").attrs.update(mean.parameters)
        file.create_group("units").attrs.update(mean.units)
        for name, series in mean.series.items():
            _write_series(file.create_group(f"averages/{name}"), series, {})
        for name, spectrum in mean.spectra.items():
            _write_series(file.create_group(f"spectra/{name}"), spectrum, {"k": spectrum.k, **spectrum.bins})
