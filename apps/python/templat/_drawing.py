"""The styles of the figures, and the parts that they are made of. A panel draws itself on any axes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogFormatterSciNotation, LogLocator, NullFormatter, NullLocator
from matplotlib.transforms import Bbox

from ._files import Array
from ._look import Look
from ._names import plain
from .sensitivity import Sensitivity

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#222222"]
DASHES = ["-", "--", ":"]
_SENSITIVITY_COLOURS = ["#007a5a", "#3c8fbf", "#8a6d3b", "#555555"]
_SENSITIVITY_DASHES = ["-.", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)), (0, (2, 1))]
_REPORT_STYLE = {
    "font.family": "serif", "font.serif": ["STIXGeneral", "DejaVu Serif"], "mathtext.fontset": "stix", "font.size": 11,
    "axes.titlesize": "medium", "axes.formatter.use_mathtext": True, "axes.formatter.limits": (-3, 4),
    "axes.xmargin": 0, "xtick.direction": "in", "ytick.direction": "in", "xtick.top": True, "ytick.right": True,
    "lines.linewidth": 1.1, "legend.frameon": False, "legend.fontsize": 9.5, "pdf.fonttype": 42, "ps.fonttype": 42,
    "figure.dpi": 170, "agg.path.chunksize": 10000, "axes.prop_cycle": matplotlib.cycler(color=_COLOURS),
}
# The sizes are those in print, since a figure has the width of its column and is not scaled.
_PAPER_STYLE = {
    "font.size": 9, "xtick.labelsize": 8, "ytick.labelsize": 8, "legend.fontsize": 8, "lines.linewidth": 0.9,
    "lines.markersize": 3, "axes.linewidth": 0.6, "savefig.dpi": 300, "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5, "legend.labelspacing": 0.3,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in
       {"major.width": 0.6, "minor.width": 0.5, "major.size": 3, "minor.size": 1.6}.items()},
}
_TALLEST_PAGE = 9.0  # Inches.


@dataclass(frozen=True)
class Chart:
    name: str
    section: str
    caption: str
    figure: Any


@dataclass(frozen=True)
class Curve:
    name: str
    x: Array
    y: Array
    error: Array | None = None
    style: Mapping[str, Any] = field(default_factory=dict)
    is_negative: bool = False
    """Whether `y` holds the sizes of the negative values of the curve before it. They get open circles."""


class Drawable(Protocol):
    title: str

    def draw(self, axes: Any) -> None: ...


class TimeColours:
    """The colours of curves that were measured at different times."""

    def __init__(self, times: Array, label: str) -> None:
        self.label = label
        self.scale = ScalarMappable(Normalize(times.min(), times.max()),
                                    ListedColormap(matplotlib.colormaps["plasma"](np.linspace(0, 0.88, 256))))

    def add_bar(self, all_axes: Sequence[Any], rows: int = 1) -> None:
        where = all_axes[0] if len(all_axes) == 1 else list(all_axes)
        bar = all_axes[0].figure.colorbar(self.scale, ax=where, label=self.label, pad=0.02, aspect=25 * rows)
        bar.ax.yaxis.set_offset_position("left")
        bar.solids.set_rasterized(True)


@dataclass
class Panel:
    """Curves on one pair of axes. One whose name is in `legend` has the style of its place there."""

    x_label: str
    y_label: str
    title: str = ""
    log: bool | None = None  # None leaves it to the values.
    decades: float = 40
    curves: list[Curve] = field(default_factory=list)
    legend: Sequence[str] = ()
    log_x: bool = False
    colours: TimeColours | None = None
    sensitivities: Sequence[Sensitivity] = ()
    x_margin: float = 0
    blank: str = "no values"
    """What the panel says if no curve has a point to show."""
    is_black: bool = True
    """Whether a curve with no colour of its own is black. If not, it takes the next colour of the axes."""
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """A user's arguments for each line, which go before ours."""

    def draw(self, axes: Any) -> None:
        is_alone = not axes.has_data()
        earlier = axes.get_ylim() if axes.has_data() and axes.get_yscale() == "log" else None
        for curve in self.curves:
            if curve.is_negative:
                axes.plot(curve.x, curve.y, "o", color=axes.lines[-1].get_color(), markersize=3.5, fillstyle="none",
                          markeredgewidth=0.7)
                continue
            style = {**({"color": "0.1"} if self.is_black else {}), **curve.style}
            if curve.name in self.legend and len(self.legend) > 1:
                style |= {**line_style(self.legend.index(curve.name), len(self.legend)), "label": curve.name}
            _draw_curve(axes, curve, {**style, **self.chosen})
        for index, sensitivity in enumerate(self.sensitivities):
            _draw_sensitivity(axes, sensitivity, index)
        if self.sensitivities:  # The waves take a small part of the range, and would cling to its edge.
            axes.set_xmargin(0.03)
        elif self.x_margin:
            axes.set_xmargin(self.x_margin)
        if is_alone and not self.sensitivities and not any(np.isfinite(curve.y).any() for curve in self.curves):
            axes.text(0.5, 0.5, self.blank, transform=axes.transAxes, ha="center", va="center", color="0.4")
            axes.set(xlabel=self.x_label, ylabel=self.y_label)
            axes.tick_params(labelbottom=False, labelleft=False)
            return
        if self.log_x:
            _label_wavenumbers(axes)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        if limits := self._log_limits():
            bottom, top = (min(limits[0], *earlier), max(limits[1], *earlier)) if earlier else limits
            axes.set_yscale("log", nonpositive="mask")
            axes.set_ylim(bottom, top)
            if top > 2e4 * bottom:
                axes.yaxis.set_minor_locator(NullLocator())

    def _log_limits(self) -> tuple[float, float] | None:
        values = np.concatenate([np.zeros(0), *(curve.y for curve in self.curves)])
        values = values[np.isfinite(values)]
        positive = values[values > 0]
        ends = []
        if positive.size and (self.log or (self.log is None and values.min() >= 0
                                           and positive.max() > 300 * positive.min())):
            # Rounding noise, as above the initial cutoff, would squeeze everything else.
            ends = [positive.max(), max(positive.min(), positive.max() * 10.0**-self.decades)]
        for sensitivity in self.sensitivities:
            ends += [sensitivity.h2_omega.min() / 3, sensitivity.h2_omega.min() * (10 if sensitivity.is_bound else 1e3)]
        if not ends:
            return None
        margin = max((max(ends) / min(ends))**0.04, 1.2)
        return min(ends) / margin, max(ends) * margin


def _draw_curve(axes: Any, curve: Curve, style: Mapping[str, Any]) -> None:
    (line,) = axes.plot(curve.x, curve.y, **{**({"marker": "o"} if len(curve.x) == 1 else {}), **style})
    if curve.error is not None:
        axes.fill_between(curve.x, curve.y - curve.error, curve.y + curve.error, color=line.get_color(), alpha=0.25,
                          linewidth=0)


def _draw_sensitivity(axes: Any, sensitivity: Sensitivity, index: int) -> None:
    if sensitivity.is_bound:
        axes.axhline(sensitivity.h2_omega[0], color="0.35", linestyle=(0, (1, 1.5)), label=r"$N_\mathrm{eff}$ bound")
        return
    colour = _SENSITIVITY_COLOURS[index % len(_SENSITIVITY_COLOURS)]
    dashes = _SENSITIVITY_DASHES[(index + index // len(_SENSITIVITY_COLOURS)) % len(_SENSITIVITY_DASHES)]
    axes.plot(sensitivity.f, sensitivity.h2_omega, color=colour, linestyle=dashes, label=plain(sensitivity.name, 44))
    axes.fill_between(sensitivity.f, sensitivity.h2_omega, max(1.0, sensitivity.h2_omega.max()), color=colour,
                      alpha=0.1, linewidth=0, zorder=0)


def _label_wavenumbers(axes: Any) -> None:
    """A lattice spans few decades, so powers of ten alone would label too little."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    is_plain = 0.01 < low < 100
    if high < (200 if is_plain else 30) * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_plain or high < 10 * low else (1, 3)))
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g") if is_plain else
                                       LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf)))
    axes.xaxis.set_minor_formatter(NullFormatter())


@contextmanager
def house_style(look: Look = Look()) -> Iterator[None]:
    size = {"figure.figsize": (look.width, _height_of_one(look))}
    with matplotlib.style.context(["default", _REPORT_STYLE, _PAPER_STYLE if look.is_paper else {}, size]):
        yield


def _height_of_one(look: Look) -> float:
    return 2.5 if look.is_narrow else 3.0 if look.is_paper else 3.4


def line_style(index: int, count: int) -> dict[str, Any]:
    if count > 2 * len(_COLOURS):
        return {"color": matplotlib.colormaps["viridis"](0.9 * index / (count - 1))}
    # Later lines are thinner, so that runs that agree all stay visible.
    weight = 1.7 - index / (count - 1) if 1 < count < 5 else 1
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": DASHES[index // len(_COLOURS)],
            "linewidth": weight * matplotlib.rcParams["lines.linewidth"]}


def legend_entries(all_axes: Sequence[Any]) -> dict[str, Any]:
    """A line for each label."""
    return {label: line for axes in all_axes for line, label in zip(*axes.get_legend_handles_labels())}


def _add_legend(figure: Any, entries: Mapping[str, Any]) -> None:
    """Above the panels, where it hides nothing, in as few rows as fit the figure's width."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    for across in sorted({math.ceil(len(entries) / rows) for rows in range(1, len(entries) + 1)}, reverse=True):
        legend = figure.legend(entries.values(), entries, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=across,
                               borderaxespad=0, borderpad=0.2)
        if across == 1 or legend.get_window_extent(renderer).width < 0.98 * figure.bbox.width:
            return
        legend.remove()


def draw_panels(panels: Sequence[Drawable], look: Look = Look(), across: int = 2, height: float = 2.7) -> Any:
    """A figure with a grid of panels, each `height` inches high in the report's style."""
    across = 1 if look.is_narrow else min(across, len(panels))
    down = math.ceil(len(panels) / across)
    if look.is_paper:
        height = max(min(height * (0.72 if look.is_narrow else 0.85), _TALLEST_PAGE / down), 1.4)
    figure = Figure(figsize=(look.width, max(height * down, _height_of_one(look) * (len(panels) == 1))),
                    layout="constrained")
    all_axes = [figure.add_subplot(down, across, i + 1) for i in range(len(panels))]
    for axes, panel in zip(all_axes, panels):
        panel.draw(axes)
        if not look.is_paper:
            axes.set_title(panel.title)
    if look.is_paper:  # Panels above each other share the label and the numbers of their axis.
        for upper, lower in zip(all_axes, all_axes[across:]):
            if upper.get_xlabel() == lower.get_xlabel() and upper.get_xlim() == lower.get_xlim():
                upper.set_xlabel("")
                upper.tick_params(labelbottom=False)
                upper.xaxis.get_offset_text().set_visible(False)
    if isinstance(panels[0], Panel) and panels[0].colours:
        panels[0].colours.add_bar(all_axes, down)
    if entries := legend_entries(all_axes):
        _add_legend(figure, entries)
    return figure


def lay_out(figure: Any) -> Any:
    """Returns the box to save. Left to itself, matplotlib would lay the figure out again for each format."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    # The title of a square picture can stick out too.
    above = [*figure.legends, *(axes.title for axes in figure.axes if axes.get_title())]
    to_inches = figure.dpi_scale_trans.inverted()
    return Bbox.union([figure.bbox_inches,
                       *(part.get_window_extent(renderer).transformed(to_inches).padded(0.02) for part in above)])
