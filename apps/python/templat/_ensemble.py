"""Means over seeds, with their standard errors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from ._errors import InputError
from ._files import Array
from ._quantities import without_late_measurements
from ._run import Run, Series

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


def ensemble_of(members: Iterable[Run], warnings: Sequence[str]) -> Run:
    seeds: list[str] = []
    for run in map(without_late_measurements, members):
        if not seeds:
            first = run
            series = {name: _Mean(each, "stopWhen" in run.parameters) for name, each in run.series.items()}
            spectra = {name: _Mean(each, "stopWhen" in run.parameters) for name, each in run.spectra.items()}
        seeds.append(run.parameters["baseSeed"])
        _add_to_each(series, run.series, run.prefix)
        _add_to_each(spectra, run.spectra, run.prefix)
    parameters = {key: value for key, value in first.parameters.items() if key not in ("input", "outputfile")}
    return replace(first, status=f"mean of {len(seeds)}", parameters=parameters | {"baseSeed": " ".join(seeds)},
                   series={name: mean.result() for name, mean in series.items()},
                   spectra={name: mean.result() for name, mean in spectra.items()}, snapshots={}, catalogues={},
                   warnings=warnings)
