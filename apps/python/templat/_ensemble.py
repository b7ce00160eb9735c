"""Means over seeds, with their standard errors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from ._errors import InputError
from ._files import Array
from ._inflation import is_final
from ._quantities import without_late_measurements
from ._run import Named, Run, Series

S = TypeVar("S", bound=Series)


class _Mean(Generic[S]):
    """Welford's update: one member is in memory at a time, and a small spread about a large mean stays accurate."""

    def __init__(self, first: S, may_end_early: bool) -> None:
        self.first, self.may_end_early, self.count, self.rows = first, may_end_early, 0, len(first.t)
        self.means = {name: np.zeros_like(values) for name, values in first.columns.items()}
        self.squares = {name: np.zeros_like(values) for name, values in first.columns.items()}

    def add(self, member: S, where: str) -> None:
        rows = min(self.rows, len(member.t))
        self.rows = int(np.cumprod(np.isclose(member.t[:rows], self.first.t[:rows])).sum())
        if not (self.may_end_early or self.rows == len(member.t) == len(self.first.t)):
            raise InputError(f"{where} was measured at other times than the first seed. Remove it, and scan again.")
        self.count += 1
        self.means = {name: mean for name, mean in self.means.items() if name in member.columns}
        for name in self.means:
            values, mean = member[name][:self.rows], self.means[name][:self.rows]
            step = values - mean
            self.means[name] = mean + step / self.count
            self.squares[name] = self.squares[name][:self.rows] + step * (values - self.means[name])

    def result(self) -> S:
        errors: dict[str, Array] = {name: np.sqrt(self.squares[name] / (self.count * (self.count - 1)))
                                    for name in self.means if self.count > 1}
        return replace(self.first, t=self.first.t[:self.rows], columns=self.means, errors=errors)


def _add_to_each(means: dict[str, _Mean[S]], member: Mapping[str, S], where: str) -> None:
    """Another version of the program may measure more. Only what every member has is averaged."""
    for name in list(means):
        if name in member:
            means[name].add(member[name], where)
        else:
            del means[name]


def _last_of(measured: S, t: Array) -> S:
    return replace(measured, t=t, columns={name: values[-1:] for name, values in measured.columns.items()})


def _with_end_at(run: Run, t: Array) -> Run:
    """What is measured only at the end is averaged even if the seeds end at different times."""
    return replace(
        run, series={name: _last_of(each, t) if is_final(name, each) else each for name, each in run.series.items()},
        spectra={name: _last_of(each, t) if is_final(name, each) else each for name, each in run.spectra.items()},
        tables={name: _last_of(each, t) for name, each in run.tables.items()})


def _on_shared_bins(densities: Sequence[Series]) -> Sequence[Series]:
    """Each seed's bins of zeta span its own extremes. The new ones span them all, and keep each integral."""
    centres = np.array([each["zeta"][0] for each in densities])
    count = centres.shape[1]
    widths = np.ptp(centres, axis=1) / max(count - 1, 1)
    if not np.all(widths > 0):
        return densities
    lows = centres[:, 0] - widths / 2
    edges = np.linspace(lows.min(), (lows + count * widths).max(), count + 1)
    shares_below = [np.interp(edges, low + width * np.arange(count + 1), np.cumsum([0, *each["density"][0]]) * width)
                    for each, low, width in zip(densities, lows, widths)]
    return [replace(each, columns={"zeta": (edges[None, 1:] + edges[None, :-1]) / 2,
                                   "density": (np.diff(below) / np.diff(edges))[None]})
            for each, below in zip(densities, shares_below)]


def _mean_tables(members: Sequence[Mapping[str, Series]]) -> Named[Series]:
    found: Named[Series] = Named()
    for name in (name for name in members[0] if all(name in member for member in members)):
        tables: Sequence[Series] = [member[name] for member in members]
        mean = _Mean(tables[0], may_end_early=False)
        for table in _on_shared_bins(tables) if name == "pdf_zeta" else tables:
            mean.add(table, name)
        found[name] = mean.result()
    return found


def ensemble_of(members: Iterable[Run], warnings: Sequence[str]) -> Run:
    seeds: list[str] = []
    tables: list[Mapping[str, Series]] = []
    for member in map(without_late_measurements, members):
        if not seeds:
            first = member
        run = _with_end_at(member, first.series["energies"].t[-1:])
        if not seeds:
            may_end_early = "stopWhen" in run.parameters or run.parameters.get("stopAtEndOfInflation") == "true"
            series = {name: _Mean(each, may_end_early) for name, each in run.series.items()}
            spectra = {name: _Mean(each, may_end_early) for name, each in run.spectra.items()}
        tables.append(run.tables)
        seeds.append(run.parameters["baseSeed"])
        _add_to_each(series, run.series, run.prefix)
        _add_to_each(spectra, run.spectra, run.prefix)
    parameters = {key: value for key, value in first.parameters.items() if key not in ("input", "outputfile")}
    return replace(first, status=f"mean of {len(seeds)}", parameters=parameters | {"baseSeed": " ".join(seeds)},
                   series={name: mean.result() for name, mean in series.items()},
                   spectra={name: mean.result() for name, mean in spectra.items()}, snapshots={}, catalogues={},
                   tables=_mean_tables(tables), linear=None, warnings=warnings)
