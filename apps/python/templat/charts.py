"""The charts of `templat plot`, as functions that draw on your own matplotlib axes.

```python
import matplotlib.pyplot as plt
from templat import charts

with charts.style("paper", columns=2):
    figure, (left, right) = plt.subplots(1, 2)
    charts.spectrum("results/first", "chi", ax=left)
    charts.waves_today("results/first", sensitivity="lisa,et,neff", ax=right)
    figure.savefig("spectra.pdf")
```

Each function that draws takes these arguments, and returns the axes:

- `run` is a `Run` or its path. To overlay several, give a dictionary from their names in the legend to runs or paths.
- `ax` is the axes to draw on. Without it, the function makes a new figure with pyplot.
- `units` is "program" or "physical". Physical units are powers of GeV, with comoving lengths and wavenumbers.

Where a function takes `**line`, those arguments go to matplotlib's `plot`, as in `color="red", label="mine"`. No
function sets a title or changes matplotlib's settings. A name that the run does not have raises `InputError`.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from . import _catalogue_charts, _inflation_charts, _linear_charts, _series_charts, _spectrum_charts
from . import _distribution_charts as _distributions
from ._drawing import Drawable, Panel, house_style, legend_entries
from ._errors import InputError
from ._files import Array, PathLike, replacing
from ._inflation import INDUCED, SHAPES
from ._load import load
from ._look import Curves, Look, curves_of
from ._movie import movie_of, require_snapshots
from ._quantities import has_violation
from ._run import LinearTheory, Run
from ._slice_charts import Plane, Slices
from ._units import in_gev, require_known_units

__all__ = ["bispectrum", "constraint", "correlations", "covariance", "curvature", "energies", "extremes", "floquet",
           "histogram", "induced_waves", "linear", "movie", "pdf_zeta", "series", "sizes", "snapshot", "spectrum",
           "style", "waves_today"]

Runs = Run | PathLike | Mapping[str, Run | PathLike]
Theory = LinearTheory | Run | PathLike
Units = Literal["program", "physical"]


@contextmanager
def style(name: Literal["paper", "report"] = "paper", columns: int | None = None) -> Iterator[None]:
    """Gives the figures that are made and saved within a `with` block the look of `templat plot --style NAME`.

    It sets the fonts, the line widths and the size of a new figure. A paper's figure is 1 or 2 `columns` wide, and by
    default 1. Your own settings come back at the end of the block.
    """
    with house_style(Look(name, columns)), rc_context({"figure.constrained_layout.use": True}):
        yield


def energies(run: Runs, part: str | None = None, *, ax: Axes | None = None, units: Units = "program",
             **line: Any) -> Axes:
    """Draws each term's share of the energy density against time.

    `part` picks one term by its column in the series "energies", such as "E^grad_scal1". Several runs need a `part`.
    """
    runs = _loaded(run, units)
    _series_name(runs, "energies")
    with np.errstate(all="ignore"):
        if part is None and len(runs) == 1:
            return _draw(_series_charts.all_shares_panel(_only(runs), "energies"), ax, line)
        panels = _series_charts.share_panels(runs, "energies")
    return _draw(panels[_one_of(part, panels, "part of the energy")], ax, line)


def series(run: Runs, name: str, column: str | None = None, *, ax: Axes | None = None, units: Units = "program",
           **line: Any) -> Axes:
    """Draws one column of a series against time, with a band of standard errors for an ensemble.

    `name` is that of the series, such as "scale_factor", or that of a field in its model, such as "chi". `column` is by
    default the first that the report draws, which for a field is its mean.
    """
    runs = _loaded(run, units)
    name = _series_name(runs, name)
    columns = _series_charts.curve_columns(runs, name)
    column = _one_of(column or next(iter(columns), None), columns, f"column of {name}")
    return _draw(_series_charts.column_panel(runs, name, column), ax, line)


def constraint(run: Runs, name: str = "energy_conservation", *, ax: Axes | None = None, units: Units = "program",
               **line: Any) -> Axes:
    """Draws the relative violation of the Friedmann equation against time, or of a Gauss law such as "gauss_U1_0"."""
    runs = _loaded(run, units)
    known = [key for each in runs.values() for key, table in each.series.items()
             if key.startswith(("energy_conservation", "gauss_")) and has_violation(table)]
    return _draw(_series_charts.constraint_panel(runs, _one_of(name, known, "constraint")), ax, line)


def spectrum(run: Runs, name: str, column: str | None = None, *, times: int | Sequence[float] | None = None,
             ax: Axes | None = None, units: Units = "program", **line: Any) -> Axes:
    """Draws a spectrum against the wavenumber, with a colour for each time.

    `name` is that of the spectrum, such as "energy_gws", or that of a field in its model, such as "chi". `column` is by
    default the field's own spectrum, and "pi" is that of its derivative.

    `times` is a list of times in the chosen units, of which the nearest measured ones are drawn. A whole number draws
    that many, evenly spread and ending with the last, so `times=1` draws the last alone. The default is up to 60 for
    one run, 5 for two or three runs, and the last for more.
    """
    runs = _loaded(run, units)
    name = _resolved(runs, name, lambda each: each.spectra, ("", "norm_"), "spectrum")
    columns = _spectrum_charts.power_columns(next(each.spectra[name] for each in runs.values() if name in each.spectra))
    column = _one_of(column or columns[0], columns, f"column of {name}")
    return _draw(_spectrum_charts.spectrum_panel(runs, name, column, _checked(times)), ax, line)


def waves_today(run: Runs, sensitivity: Curves = (), *, times: int | Sequence[float] | None = None,
                ax: Axes | None = None, units: Units = "program", **line: Any) -> Axes:
    """Draws h²Ω of the gravitational waves today against their frequency in Hz, over the sensitivity of detectors.

    `sensitivity` lists any of "lisa", "et", "pta" and "neff", paths of your own tables, and curves that
    `templat.sensitivity.curve` has made. One text may hold several, with commas between. `times` is as for `spectrum`.
    """
    runs = _loaded(run, units)
    _spectrum_charts.require_waves_today(runs, [_spectrum_charts.TODAY])
    return _draw(_spectrum_charts.spectrum_panel(runs, _spectrum_charts.TODAY, "h2Omega_GW", _checked(times),
                                                 curves_of(sensitivity)), ax, line)


def curvature(run: Runs, column: str = "P_R", *, ax: Axes | None = None, units: Units = "program",
              **line: Any) -> Axes:
    """Draws the last spectrum of a run of inflation, over that of linear theory.

    `column` is "P_R" for the curvature, "P_S" for the isocurvature of several fields, or "P_zeta" for ζ from δN.
    """
    runs = _loaded(run, units)
    column = _one_of(column, _inflation_charts.compared_columns(runs), "spectrum of inflation")
    return _draw(_inflation_charts.comparison_panel(runs, column), ax, line)


def pdf_zeta(run: Runs, *, ax: Axes | None = None, **line: Any) -> Axes:
    """Draws the probability density of ζ on a logarithmic axis, over the Gaussian of equal variance.

    The run needs `deltaN = true`.
    """
    return _draw(_inflation_charts.density_panel(_with_table(run, "program", "pdf_zeta")), ax, line)


def bispectrum(run: Runs, shape: Literal["equilateral", "squeezed"] = "equilateral", *, ax: Axes | None = None,
               units: Units = "program", **line: Any) -> Axes:
    """Draws the f_NL of ζ against the wavenumber, for triangles of one `shape`. The run needs `deltaN = true`."""
    runs = _with_table(run, units, "bispectrum_zeta")
    return _draw(_inflation_charts.bispectrum_panel(runs, _one_of(shape, SHAPES, "shape")), ax, line)


def induced_waves(run: Runs, sensitivity: Curves = (), *, ax: Axes | None = None, units: Units = "program",
                  **line: Any) -> Axes:
    """Draws the waves that ζ induces, as `waves_today` draws those of the fields. The run needs `inducedGWs = true`."""
    runs = _loaded(run, units)
    _spectrum_charts.require_waves_today(runs, [INDUCED])
    return _draw(_spectrum_charts.spectrum_panel(runs, INDUCED, "h2Omega_GW", None, curves_of(sensitivity)), ax, line)


def linear(theory: Theory | Mapping[str, Theory], column: str = "P_R", *, ax: Axes | None = None,
           units: Units = "program", **line: Any) -> Axes:
    """Draws a column of linear theory's spectrum against the wavenumber, or one of its background against e-folds.

    `theory` is what `templat.linear` returns, or a run or path that has the files of `templat linear`. A dictionary
    overlays several. `column` is a name such as "P_R", "n_s", "r", "epsilon" or that of a field. Only a run says what
    the physical units are.
    """
    runs = _with_theories(theory, units)
    tables = _linear_charts.tables_by_column(runs)
    return _draw(_linear_charts.linear_panel(runs, tables[_one_of(column, tables, "column of linear theory")], column),
                 ax, line)


def floquet(theory: Theory, *, ax: Axes | None = None, units: Units = "program", **line: Any) -> Axes:
    """Draws the Floquet exponents against the wavenumber: a curve for each of up to 7 amplitudes, or a colour map.

    `theory` is as for `linear`, and needs the key `floquetAmplitudes`.
    """
    own = _only(_with_theories(theory, units)).linear
    if not (own and own.floquet):
        raise InputError("there are no Floquet exponents to draw. Run templat linear with floquetAmplitudes.")
    return _draw(_linear_charts.floquet_panel(own), ax, line)


def histogram(run: Runs, name: str, *, times: int | Sequence[float] | None = None, ax: Axes | None = None,
              units: Units = "program", **line: Any) -> Axes:
    """Draws the share of the sites in each bin of a histogram, with a colour for each time.

    `name` is a real scalar of a run with the key `histogramBins`, or the NAME of a key `histogram.NAME`. `times` is as
    for `spectrum`, but one run has up to 8 by default. If the mean moves by far more than the width of the histograms,
    each is drawn about its own mean, and the axis says so.
    """
    runs = _loaded(run, units)
    return _draw(_distributions.histogram_panel(runs, _distribution(runs, name, "histogram"), _checked(times)), ax,
                 line)


def extremes(run: Runs, name: str, *, ax: Axes | None = None, units: Units = "program", **line: Any) -> Axes:
    """Draws the least and the greatest value on the lattice against time.

    `name` is a real scalar of a run with `extremes = true`, or the NAME of a key `extremes.NAME`.
    """
    runs = _loaded(run, units)
    return _draw(_distributions.extremes_panel(runs, _distribution(runs, name, "extremes")), ax, line)


def sizes(run: Runs, name: str, t: float | None = None, *, ax: Axes | None = None, units: Units = "program",
          **line: Any) -> Axes:
    """Draws a histogram of the volumes of objects, or of the lengths of closed loops, in bins that double in size.

    `name` is that of a catalogue, such as "objects_lumps", or just the NAME of its key. `t` is a time in the chosen
    units, of which the nearest listed one is drawn. By default each run is drawn at its last.
    """
    runs = _loaded(run, units)
    name = _resolved(runs, name, lambda each: each.catalogues, ("objects_", "loops_"), "catalogue")
    return _draw(_catalogue_charts.sizes_panel(runs, name, t, Look(units=units).is_physical), ax, line)


def covariance(run: Run | PathLike, *, fields: int = 4, ax: Axes | None = None, units: Units = "program",
               **line: Any) -> Axes:
    """Draws the size of the covariance of each pair of the first `fields` real scalars against time.

    The run needs `covariance = true`.
    """
    own = _only(_loaded(run, units))
    return _draw(_distributions.covariance_panel(own, _matrices(own), fields), ax, line)


def correlations(run: Run | PathLike, index: int = -1, *, ax: Axes | None = None) -> Axes:
    """Draws the matrix of the real scalars' correlation coefficients, at the time `run.series["covariance"].t[index]`.

    The run needs `covariance = true`.
    """
    own = _only(_loaded(run, "program"))
    return _draw(_distributions.Correlations(own, _matrices(own)[index]), ax)


def snapshot(run: Run | PathLike, name: str, index: int = -1, *, ax: Axes | None = None,
             units: Units = "program") -> Axes:
    """Draws the plane through the middle of a snapshot's first axis, at the time `run.snapshots[name].t[index]`.

    `name` is that of the snapshot, such as "E_Total", or that of a field in its model. Only that plane is read. A run
    in one dimension gives a curve.
    """
    slices = Slices(*_snapshot(run, name, units))
    return _draw(Plane(slices, index, slices.values(index), "right"), ax)


def movie(run: Run | PathLike, name: str, path: PathLike, *, limits: tuple[float, float] | None = None,
          units: Units = "program") -> Path:
    """Writes a GIF to `path` in which the plane of `snapshot` goes through up to 200 times, and returns that path.

    `limits` fixes the two ends of the colour scale. Without it, all frames share one scale, unless most would then look
    blank.
    """
    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"{path}: a movie is a GIF. Give it a name that ends in .gif.")
    if limits is not None and not limits[0] < limits[1]:
        raise InputError(f"the limits {limits} are not in rising order. Give the lower one first.")
    # A layout that is worked out for each frame would make the picture jump.
    with np.errstate(all="ignore"), rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
        gif = movie_of(*_snapshot(run, name, units), limits).gif
    with replacing(Path(path)) as draft:
        draft.write_bytes(gif)
    return Path(path)


def _loaded(run: Runs, units: str) -> dict[str, Run]:
    given = run if isinstance(run, Mapping) else {"": run}
    if not given:
        raise InputError("there is nothing to draw. Give at least one run.")
    runs = {str(who): each if isinstance(each, Run) else load(each) for who, each in given.items()}
    return in_gev(runs) if Look(units=units).is_physical else runs


def _with_table(run: Runs, units: str, name: str) -> dict[str, Run]:
    runs = _loaded(run, units)
    if not any(name in each.tables for each in runs.values()):
        raise InputError(f"{', '.join(each.prefix for each in runs.values())}: there is no table {name} to draw. Run "
                         "templat to its end with deltaN=true.")
    return runs


def _with_theories(theory: Theory | Mapping[str, Theory], units: str) -> dict[str, Run]:
    given = theory if isinstance(theory, Mapping) else {"": theory}
    empty = Run(prefix="linear theory", model="", status="", parameters={}, units={}, series={}, spectra={})
    return _loaded({who: replace(empty, linear=each) if isinstance(each, LinearTheory) else each
                    for who, each in given.items()}, units)


def _only(runs: Mapping[str, Run]) -> Run:
    if len(runs) > 1:
        raise InputError("this chart shows one run. Draw each on axes of its own.")
    return next(iter(runs.values()))


def _one_of(name: str | None, known: Collection[str], kind: str) -> str:
    if name is None or name not in known:
        problem = f"name a {kind}" if name is None else f"there is no {kind} called {name!r}"
        raise InputError(f"{problem}. The names are: {', '.join(dict.fromkeys(known)) or 'none'}.")
    return name


def _keys_of_field(runs: Mapping[str, Run], name: str) -> list[str]:
    """The names in the files of the field that its model calls `name`."""
    return [key for run in runs.values() for key, label in run.labels.items() if label == name]


def _resolved(runs: Mapping[str, Run], name: str, tables: Callable[[Run], Collection[str]], starts: Sequence[str],
              kind: str) -> str:
    known = [key for run in runs.values() for key in tables(run)]
    keys = [spelling for key in _keys_of_field(runs, name)
            for spelling in (key, key.replace("SU2Doublet", "SU2Doublet_scalar"))]
    guesses = [name, *(start + key for key in (*keys, name) for start in starts)]
    return _one_of(next((guess for guess in guesses if guess in known), name), known, kind)


def _series_name(runs: Mapping[str, Run], name: str) -> str:
    return _resolved(runs, name, lambda run: run.series, ("", "norm_"), "series")


def _distribution(runs: Mapping[str, Run], name: str, kind: str) -> str:
    def tables(run: Run) -> list[str]:
        return [key for key in run.series if key.startswith(kind) and _distributions.is_distribution(runs, key)]

    return _resolved(runs, name, tables, (f"{kind}_",), f"series of {kind.removesuffix('s')}s")


def _matrices(run: Run) -> Array:
    if "covariance" in run.series:
        if (matrices := _distributions.covariance_matrices("covariance", run.series["covariance"])) is not None:
            return matrices
    raise InputError(f"{run.prefix} has no covariances. Run it with covariance=true.")


def _snapshot(run: Run | PathLike, name: str, units: str) -> tuple[Run, str, bool]:
    runs = _loaded(run, "program")
    require_snapshots(own := _only(runs))
    if is_physical := Look(units=units).is_physical:
        require_known_units(runs)
    guesses = [name, *(key.replace("cmplx_scalar", "CS").replace("scalar", "S") for key in _keys_of_field(runs, name))]
    return own, _one_of(next((guess for guess in guesses if guess in own.snapshots), name), own.snapshots,
                        "snapshot"), is_physical


def _checked(times: int | Sequence[float] | None) -> _spectrum_charts.Times:
    if times is None:
        return None
    if isinstance(times, Integral) and int(times) > 0:
        return int(times)
    if np.ndim(times) != 1 or not np.size(times) or not np.isfinite(times).all():
        raise InputError(f"times = {times!r} picks no time. Give a list such as [10, 20.5], or a count of 1 or more.")
    return times


def _draw(panel: Drawable, axes: Axes | None, line: Mapping[str, Any] | None = None) -> Axes:
    if axes is None:
        import matplotlib.pyplot  # It starts a back end, which a caller with axes of its own may not want.

        axes = matplotlib.pyplot.figure(layout="constrained").add_subplot()
    if isinstance(panel, Panel):
        panel.chosen = normalize_kwargs(dict(line or {}), Line2D)
        panel.is_black = False
    with np.errstate(all="ignore"):
        panel.draw(axes)
    if isinstance(panel, Panel):
        if panel.colours and "color" not in panel.chosen:
            panel.colours.add_bar([axes])
        if entries := legend_entries([axes]):
            axes.legend(entries.values(), entries, ncol=1 + (len(entries) > 4))
    return axes
