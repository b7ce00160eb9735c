"""Figures of spectra, coloured by time."""

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogFormatterSciNotation, LogLocator, NullFormatter

from ._drawing import DASHES, Chart, Curve, Panel, add_legend, draw_curve, finish, grid, line_style
from ._files import Array
from ._labels import label, plain
from ._quantities import has_frequency, powers, spread_over
from ._run import Run, Spectrum

_MOST_TIMES = 60
_OVERLAID_TIMES = 5
_CAPTIONS = {
    "today_gws": "The waves today, had their source stopped at the given time",
    "energy_gws": "The waves' share of the energy density, per ln k",
    "rho_gws": "The waves' energy density per ln k",
    "helicity_gws": "The waves' share of the energy density, per ln k, by helicity",
}


def _times(spectra: list[Spectrum], most: int) -> Array:
    """Spread over the span that all runs cover, if there is one."""
    t = spectra[0].t
    shared = t[(t > max(s.t.min() for s in spectra) - 1e-6) & (t < min(s.t.max() for s in spectra) + 1e-6)]
    t = shared if len(shared) else np.unique([s.t[-1] for s in spectra])
    return t[spread_over(len(t), most)]


def _curve(spectrum: Spectrum, column: str, index: int, with_error: bool) -> Curve:
    x = spectrum["f"][index] if has_frequency(spectrum) else spectrum.k
    error = spectrum.errors[column][index] if with_error and column in spectrum.errors else None
    return Curve("", x, spectrum[column][index], error)


def _label_wavenumbers(axes: Any) -> None:
    """A lattice spans few decades, so powers of ten alone would label too little."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high < 200 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g") if 0.01 < low < 100 else
                                       LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf)))
        axes.xaxis.set_minor_formatter(NullFormatter())


def spectrum_chart(runs: Mapping[str, Run], name: str) -> Chart:
    spectra = {who: run.spectra[name] for who, run in runs.items() if name in run.spectra}
    first = next(iter(spectra.values()))
    # Dashes tell a few runs apart. More need the colour, which leaves room for one time.
    by_time = len(runs) <= len(DASHES)
    times = _times(list(spectra.values()), _MOST_TIMES if len(runs) == 1 else _OVERLAID_TIMES if by_time else 1)
    styles = {who: {"color": "0.1", "linestyle": DASHES[i]} if by_time else line_style(i, len(runs))
              for i, who in enumerate(runs) if who in spectra}
    colours = ScalarMappable(Normalize(times.min(), max(times.max(), times.min() + 1e-6)),
                             ListedColormap(matplotlib.colormaps["plasma"](np.linspace(0, 0.88, 256))))
    x_name = "f" if has_frequency(first) else "k"
    figure, all_axes = grid(len(powers(first)), height=3.1)
    for axes, column in zip(all_axes, powers(first)):
        panel = Panel(label(x_name, first.units[x_name]), label(column, first.units[column]), plain(name), True,
                      10 if name in _CAPTIONS else 16)
        for who, spectrum in spectra.items():
            indices = sorted({int(abs(spectrum.t - t).argmin()) for t in times}) if column in spectrum.columns else []
            for index in indices:
                panel.curves.append(_curve(spectrum, column, index, index == indices[-1]))
                colour = {"color": colours.to_rgba(spectrum.t[index])} if by_time else {}
                draw_curve(axes, panel.curves[-1], **(styles[who] | colour))
        _label_wavenumbers(axes)
        finish(axes, panel)
    caption = _CAPTIONS.get(name, f"The spectra of {name}")
    time_label = "number of the measurement" if first.units["t"] == "block" else label("t", first.units["t"])
    if by_time and len(times) > 1:
        figure.colorbar(colours, ax=all_axes, label=time_label, pad=0.02, aspect=25)
    else:
        caption += f", at the time nearest {times[-1]:g}"
    if len(runs) > 1:
        add_legend(figure, [Line2D([], [], **style) for style in styles.values()], [plain(who) for who in styles])
    return Chart(f"spectra_{name}", "Gravitational waves" if name in _CAPTIONS else "Spectra", caption + ".", figure)
