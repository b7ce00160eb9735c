"""Figures of what `templat linear` found: the background, the spectra and the Floquet exponents."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._drawing import Chart, Curve, Drawable, Panel, draw_panels
from ._labels import EFOLDS_LABEL, INFLATION_SYMBOLS, comoving_label, with_unit
from ._look import Look
from ._names import Name
from ._run import LinearTheory, Run
from ._series_charts import legend_name

_SECTION = "Linear theory"
_MOST_AMPLITUDES_AS_CURVES = 7
_ABSCISSAS = {"background": "efolds", "spectrum": "k"}


def tables_by_column(runs: Mapping[str, Run]) -> dict[str, str]:
    """For each column that `linear_panel` can draw, the table that holds it."""
    return {column: table for table, abscissa in _ABSCISSAS.items() for run in runs.values() if run.linear
            for column in getattr(run.linear, table) if column != abscissa}


def _fields_of(theory: LinearTheory) -> list[str]:
    columns = list(theory.background)[3:]
    return columns[:len(columns) // 2]


def _symbol(theory: LinearTheory, table: str, column: str) -> str:
    if table == "spectrum" or column in ("H", "epsilon"):
        return f"${INFLATION_SYMBOLS[column]}$"
    if column in _fields_of(theory):
        return Name(column.rstrip("_")).within()
    return Name(column.removesuffix("_dot")).within(r"\dot@", "rate of @")


def linear_panel(runs: Mapping[str, Run], table: str, column: str) -> Panel:
    """Of the table "background" or "spectrum"."""
    theories = {who: run.linear for who, run in runs.items() if run.linear and column in getattr(run.linear, table)}
    first = next(iter(theories.values()))
    is_spectrum = table == "spectrum"
    return Panel(comoving_label("k", first.units[table]["k"]) if is_spectrum else EFOLDS_LABEL,
                 with_unit(_symbol(first, table, column), first.units[table][column]), decades=14, log_x=is_spectrum,
                 log=None if column in ("epsilon", "P_R", "P_S", "P_t", "r") else False,
                 legend=[legend_name(who) for who in runs],
                 curves=[Curve(legend_name(who), getattr(each, table)[_ABSCISSAS[table]], getattr(each, table)[column])
                         for who, each in theories.items()])


@dataclass
class _FloquetMap:
    theory: LinearTheory
    x_label: str
    rate_label: str
    title: str = ""

    def draw(self, axes: Any) -> None:
        floquet = self.theory.floquet
        amplitudes, rows = np.unique(floquet["amplitude"], return_index=True)
        mesh = axes.pcolormesh(floquet["k"], amplitudes, floquet["mu"][rows], shading="nearest", cmap="magma", vmin=0,
                               rasterized=True)
        axes.set(xlabel=self.x_label, ylabel=with_unit("amplitude", self.theory.units["floquet"]["amplitude"]))
        axes.figure.colorbar(mesh, ax=axes, label=self.rate_label, pad=0.02)


def floquet_panel(theory: LinearTheory) -> Drawable:
    """A curve for each amplitude, or a colour map if they are many."""
    floquet, units = theory.floquet, theory.units["floquet"]
    x_label, rate_label = with_unit("$k$", units["k"]), with_unit(r"Floquet exponent $\mu$", units["mu"])
    if len(floquet["amplitude"]) > _MOST_AMPLITUDES_AS_CURVES:
        return _FloquetMap(theory, x_label, rate_label)
    curves = [Curve(with_unit(f"amplitude {amplitude:.4g}", units["amplitude"]), floquet["k"], exponents)
              for amplitude, exponents in zip(floquet["amplitude"], floquet["mu"])]
    return Panel(x_label, rate_label, log=False, curves=curves, legend=[curve.name for curve in curves])


def _background_chart(runs: Mapping[str, Run], theories: Mapping[str, LinearTheory], fields: int, look: Look) -> Chart:
    columns = ["H", "epsilon"]
    for theory in theories.values():
        names, rates = _fields_of(theory), list(theory.background)[3 + len(_fields_of(theory)):]
        columns += [column for pair in zip(names[:fields], rates) for column in pair]
    return Chart("linear_background", _SECTION, "The homogeneous background. The e-folds count from the start of a "
                 "run with the same input, and a dot is the derivative by cosmic time.",
                 draw_panels([linear_panel(runs, "background", column) for column in dict.fromkeys(columns)], look))


def _spectrum_chart(runs: Mapping[str, Run], theories: Mapping[str, LinearTheory], look: Look) -> Chart:
    has_isocurvature = any(np.nan_to_num(each.spectrum.get("P_S", np.zeros(0))).any() for each in theories.values())
    columns = ["P_R", "P_t", "n_s", "r", *["P_S"] * has_isocurvature]
    caption = "The linear spectra of curvature and of tensors, the spectral index n_s, and the ratio r of the two."
    caption += " The last panel is the isocurvature." * has_isocurvature
    for who, theory in theories.items():
        if (pivot := theory.pivot) and np.isfinite(pivot["k"]):
            caption += (f" At the pivot{f' of {who}' * (len(runs) > 1)}, k = {pivot['k']:.4g}, "
                        f"P_R = {pivot['P_R']:.4g}, n_s = {pivot['n_s']:.4f} and r = {pivot['r']:.4g}.")
    return Chart("linear_spectrum", _SECTION, caption,
                 draw_panels([linear_panel(runs, "spectrum", column) for column in columns], look))


def linear_charts(runs: Mapping[str, Run], fields: int, look: Look) -> Iterator[Chart]:
    theories = {who: run.linear for who, run in runs.items() if run.linear}
    if any(theory.background for theory in theories.values()):
        yield _background_chart(runs, theories, fields, look)
    if any(theory.spectrum for theory in theories.values()):
        yield _spectrum_chart(runs, theories, look)
    for number, (who, run) in enumerate(runs.items(), 1):
        if run.linear and run.linear.floquet:
            ending, whose = (f"_run{number}", f" of {who}") if len(runs) > 1 else ("", "")
            first, *others = run.linear.floquet["amplitude"]
            amplitude = "each amplitude" if others else f"the amplitude {first:.4g}"
            yield Chart(f"linear_floquet{ending}", _SECTION, f"The Floquet exponents{whose}, for {amplitude} of the "
                        "first field in flat space. The fastest growing mode goes as exp(μt).",
                        draw_panels([floquet_panel(run.linear)], look))
