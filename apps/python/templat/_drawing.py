"""The look of the figures, and the parts that they are made of."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox

from ._files import Array

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#222222"]
DASHES = ["-", "--", ":"]
_STYLE = {
    "font.family": "serif", "font.serif": ["STIXGeneral", "DejaVu Serif"], "mathtext.fontset": "stix", "font.size": 11,
    "axes.titlesize": 11, "axes.formatter.use_mathtext": True, "axes.formatter.limits": (-3, 4), "axes.xmargin": 0,
    "xtick.direction": "in", "ytick.direction": "in", "xtick.top": True, "ytick.right": True, "lines.linewidth": 1.1,
    "legend.frameon": False, "legend.fontsize": 9.5, "pdf.fonttype": 42, "figure.dpi": 170,
    "agg.path.chunksize": 10000,
}
_WIDTH = 7.2  # Inches: the text width of a two-column journal.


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


@dataclass
class Panel:
    x_label: str
    y_label: str
    title: str = ""
    log: bool | None = None  # None leaves it to the values.
    decades: float = 40
    curves: list[Curve] = field(default_factory=list)


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), np.errstate(all="ignore"):
        yield


def line_style(index: int, count: int) -> dict[str, Any]:
    if count > 2 * len(_COLOURS):
        return {"color": matplotlib.colormaps["viridis"](0.9 * index / (count - 1))}
    # Later lines are thinner, so that runs that agree all stay visible.
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": DASHES[index // len(_COLOURS)],
            "linewidth": 1.9 - 1.1 * index / (count - 1) if 1 < count < 5 else 1.1}


def grid(count: int, across: int = 2, height: float = 2.7) -> tuple[Any, list[Any]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(figsize=(_WIDTH, height * down if count > 1 else 3.4), layout="constrained")
    return figure, [figure.add_subplot(down, across, i + 1) for i in range(count)]


def lay_out(figure: Any) -> Any:
    """Returns the box to save. Left to itself, matplotlib would lay the figure out again for each format."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    legends = [legend.get_window_extent(renderer).transformed(figure.dpi_scale_trans.inverted()).padded(0.02)
               for legend in figure.legends]
    return Bbox.union([figure.bbox_inches, *legends])


def draw_curve(axes: Any, curve: Curve, **style: Any) -> Any:
    (line,) = axes.plot(curve.x, curve.y, marker="o" if len(curve.x) == 1 else None, **style)
    if curve.error is not None:
        axes.fill_between(curve.x, curve.y - curve.error, curve.y + curve.error, color=line.get_color(), alpha=0.25,
                          linewidth=0)
    return line


def finish(axes: Any, panel: Panel) -> None:
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label, title=panel.title)
    values = np.concatenate([np.zeros(0), *(curve.y for curve in panel.curves)])
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    if not positive.size:
        return
    if panel.log or (panel.log is None and values.min() >= 0 and positive.max() > 300 * positive.min()):
        axes.set_yscale("log", nonpositive="mask")
        # Rounding noise, as above the initial cutoff, would squeeze everything else.
        top = positive.max()
        bottom = max(positive.min(), top * 10.0**-panel.decades)
        margin = max((top / bottom)**0.04, 1.2)
        axes.set_ylim(bottom / margin, top * margin)
        if top > 1e4 * bottom:
            axes.yaxis.set_minor_locator(NullLocator())


def add_legend(figure: Any, lines: Sequence[Any], names: Sequence[str]) -> None:
    """Above the panels, where it hides nothing."""
    across = max(1, min(len(names), 108 // (max(map(len, names)) + 8)))
    figure.legend(lines, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=across, borderaxespad=0)


def draw_panels(panels: Sequence[Panel], legend: Sequence[str], across: int = 2) -> Any:
    """A curve has the style of its name's place in `legend`, or is black."""
    figure, all_axes = grid(len(panels), across)
    lines = {}
    for axes, panel in zip(all_axes, panels):
        for curve in panel.curves:
            style = line_style(legend.index(curve.name), len(legend)) if curve.name in legend else {"color": "0.1"}
            lines[curve.name] = draw_curve(axes, curve, **style)
        finish(axes, panel)
    if len(legend) > 1 and (shown := [name for name in legend if name in lines]):
        add_legend(figure, [lines[name] for name in shown], shown)
    return figure
