"""Figures of snapshots: a plane through the middle of the box."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from ._drawing import Chart, draw_panels
from ._files import Array
from ._inflation import counts_efolds, is_snapshot_of_zeta
from ._labels import comoving_label, snapshot_quantity, time_symbol, with_unit
from ._look import Look
from ._quantities import spread_over
from ._run import Run
from ._units import to_gev

_TIMES = 3
_MOST_PIXELS = 1024
_LENGTH = "1/omega_star"


def colours_for(values: Array) -> dict[str, Any]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    if low < 0 < high:
        return {"cmap": "RdBu_r", "norm": Normalize(-max(-low, high), max(-low, high))}
    if low > 0 and high > 100 * low:
        return {"cmap": "magma", "norm": LogNorm(max(low, 1e-5 * high), high)}
    return {"cmap": "magma", "norm": Normalize(low, high)}


class Slices:
    """The middle plane of one snapshot, or the whole of a plane or a line, in the units of the figure."""

    def __init__(self, run: Run, name: str, is_physical: bool, most_pixels: int = _MOST_PIXELS) -> None:
        self.run, self.snapshot, self.is_physical = run, run.snapshots[name], is_physical
        symbol, self.words, unit = snapshot_quantity(run, name)
        self.is_zeta = is_snapshot_of_zeta(run, name)
        self.is_diffusion = name.endswith("_diffusion") and self.snapshot.path.name.endswith("_diffusion.h5")
        self.factor, unit = to_gev(unit, run, name.startswith(("CS_", "S_norm"))) if is_physical else (1.0, unit)
        self.length, self.length_unit = to_gev(_LENGTH, run) if is_physical else (1.0, _LENGTH)
        self.label = with_unit(symbol, unit)
        # A panel is too narrow for both a label and a power of ten beside it, so that goes into the unit.
        side = self.length * (self.snapshot.origin[-1] + self.snapshot.spacing[-1] * self.snapshot.shape[-1])
        self.decade = math.floor(math.log10(side)) if is_physical and not 0.01 < side < 1000 else 0
        self.is_line = len(self.snapshot.shape) == 1
        self.most_pixels = most_pixels

    def _stride(self, index: int) -> int:
        return 1 if self.is_line else math.ceil(max(self.snapshot._grids[index].shape[-2:]) / self.most_pixels)

    def values(self, index: int) -> Array:
        shape = self.snapshot._grids[index].shape
        every = [slice(None, None, self._stride(index))] * min(len(shape), 2)
        return self.factor * self.snapshot.read(index, (*(n // 2 for n in shape[:-2]), *every))

    def position(self, index: int, axis: int, site: Any) -> Any:
        """In the unit of `axis_label`, on the lattice of the time `t[index]`."""
        grid = self.snapshot._grids[index]
        return self.length / 10.0**self.decade * (grid.origin[axis] + grid.spacing[axis] * site)

    def extent(self, index: int, values: Array) -> list[float]:
        """The left, right, lower and upper edge of the picture of a plane."""
        return [self.position(index, axis, self._stride(index) * (n - 0.5)) for axis in (-1, -2)
                for n in (0, values.shape[axis])]

    def axis_label(self, number: int) -> str:
        label = comoving_label(f"x_{number}", self.length_unit)
        return label.replace("[", rf"[10^{{{self.decade}}}\,") if self.decade else label

    def time(self, index: int) -> str:
        t = self.snapshot.t[index]
        if counts_efolds(self.run.parameters) and not self.is_diffusion:
            return f"{t:g} e-folds"
        if self.is_diffusion or not self.is_physical:
            return f"{'diffusion time' if self.is_diffusion else '$t$'} = {t:g}"
        digits, exponent = f"{t * self.length:.2e}".split("e")
        number = rf"{digits}\times10^{{{int(exponent)}}}" if abs(int(exponent)) > 2 else f"{t * self.length:.4g}"
        return rf"${time_symbol(self.length_unit, self.run)} = {number}\ \mathrm{{GeV}}^{{-1}}$"

    def caption(self, whose: str) -> str:
        where = ""
        if len(shape := self.snapshot.shape) == 3:
            height = self.position(-1, 0, shape[0] // 2) * 10.0**self.decade
            where = f", on the plane x₁ = {height:.4g}" + " GeV⁻¹" * self.is_physical
            where += ", or one beside it on the run's other lattices" * (len(set(self.snapshot._grids)) > 1)
        words = self.words.replace("the ", "The ", 1) if self.words.startswith("the ") else self.words
        return f"{words}{whose}{where}" + ", during diffusion" * self.is_diffusion


@dataclass
class Plane:
    slices: Slices
    index: int
    values: Array
    bar_place: str = "bottom"
    has_time_inside: bool = True
    title: str = ""
    is_first: bool = True

    def draw(self, axes: Any) -> None:
        slices, last = self.slices, len(self.slices.snapshot.shape)
        axes.set_xlabel(slices.axis_label(last))
        if self.has_time_inside:
            axes.text(0.04, 0.96, slices.time(self.index), transform=axes.transAxes, va="top", fontsize=8,
                      bbox={"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1.5})
        if slices.is_line:
            axes.plot(slices.position(self.index, 0, np.arange(len(self.values))), self.values)
            axes.set_ylabel(slices.label)
            return
        image = axes.imshow(self.values, origin="lower", extent=slices.extent(self.index, self.values),
                            interpolation="nearest", **colours_for(self.values))
        if slices.is_zeta:  # It shows through where a site is NaN.
            axes.set_facecolor("black")
        if self.is_first:
            axes.set_ylabel(slices.axis_label(last - 1))
        bar = axes.figure.colorbar(image, ax=axes, location=self.bar_place, pad=0.03, aspect=16,
                                   shrink=0.85 if self.bar_place == "bottom" else 1)
        # Below a bar, its offset takes a line before the label.
        bar.set_label(slices.label, labelpad=14 if self.bar_place == "bottom" else None)
        bar.ax.yaxis.set_offset_position("left")
        bar.ax.tick_params(labelsize=8)
        for axis in (bar.ax.xaxis, bar.ax.yaxis):
            axis.get_offset_text().set_fontsize(8)


def slice_chart(file_name: str, slices: Slices, whose: str, look: Look) -> Chart:
    """At three times, or in one column at the last."""
    indices = spread_over(len(slices.snapshot.t), 1 if look.is_narrow else _TIMES)
    planes = [Plane(slices, index, slices.values(index), bar_place="right" if len(indices) == 1 else "bottom",
                    has_time_inside=look.is_paper or slices.is_line, title="" if slices.is_line else slices.time(index),
                    is_first=index == indices[0]) for index in indices]
    has_gaps = slices.is_zeta and any(np.isnan(plane.values).any() for plane in planes)
    return Chart(file_name, "Inflation" if slices.is_zeta else "Slices",
                 slices.caption(whose) + "." + " Black sites are trapped or early." * has_gaps,
                 draw_panels(planes, look, _TIMES, 2.7 if slices.is_line else 3.5))
