"""`templat plot`."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from ._errors import InputError
from ._files import PathLike
from ._load import find_prefixes, load_prefix
from ._look import Curves, Look, curves_of
from ._page import FORMATS
from ._run import Run
from ._xdmf import write_xdmf


def _names(runs: Sequence[Run]) -> list[str]:
    """What tells the paths apart."""
    paths = [os.path.abspath(run.prefix) for run in runs]
    shared = os.path.commonpath([os.path.dirname(path) for path in paths])
    return [os.path.relpath(path, shared).rstrip("_-") or "run" for path in paths]


def plot(*runs: Run | PathLike, output: PathLike | None = None, labels: Sequence[str] | None = None,
         formats: Sequence[str] = ("pdf", "png"), fields: int = 4, style: str = "report", columns: int | None = None,
         units: str = "program", sensitivity: Curves = (), movie: bool = False) -> Path:
    """Does what `templat plot` does: writes `report.html` and `figures/` for runs, and returns the report's path.

    Each of `runs` is a `Run` or its path, and several are drawn over each other. Snapshots also get their XDMF files.

    - `output` is the directory to write to. By default that is beside a single run, and `comparison` for several.
    - `labels` names each run in the legends. By default a run is named by what differs in the paths.
    - `formats` lists the kinds of figure file, from "pdf", "png" and "svg".
    - `fields` is the number of fields of each kind to draw.
    - `style` is "report", or "paper" for a journal's widths, fonts and lines, and no titles.
    - `columns` is the width of a paper's figures, 1 or 2, and by default 1.
    - `units` is "program", or "physical" for powers of GeV, with comoving lengths and wavenumbers.
    - `sensitivity` lists the curves to draw with the waves today: "lisa", "et", "pta", "neff", paths of your own
      tables, and curves that `templat.sensitivity.curve` has made.
    - `movie` adds a GIF of a slice of each snapshot.
    """
    from ._report import require_drawable, write_report  # Reading results should not wait for matplotlib to load.

    look = Look(style, columns, units, curves_of(sensitivity), movie)
    if unknown := set(formats).difference(FORMATS):
        raise InputError(f"there is no figure format {min(unknown)!r}. Choose from {', '.join(FORMATS)}.")
    loaded = [each for run in runs
              for each in ([run] if isinstance(run, Run) else map(load_prefix, find_prefixes(run)))]
    if not loaded:
        raise InputError("there is nothing to plot. Name at least one run.")
    names = _names(loaded) if labels is None else list(labels)
    if len(names) != len(loaded) or len(set(names)) != len(names):
        raise InputError(f"the {len(loaded)} runs need as many different labels, and have: {', '.join(names)}. "
                         "Name each run once, with one label each or none.")
    for run in loaded:
        if not (run.series or run.spectra or run.linear):
            raise InputError(f"{run.prefix} has no measurements yet. Try again when the run has made some.")
    require_drawable(dict(zip(names, loaded)), look)
    for run in loaded:
        try:
            write_xdmf(run)
        except (OSError, InputError) as error:  # Somebody else's results can still be plotted.
            warnings.warn(f"no XDMF files for {run.prefix}: {error}")
    prefix = loaded[0].prefix if len(loaded) == 1 else "comparison/"
    title = ", ".join(names) if len(names) < 5 else f"{len(names)} runs"
    return write_report(dict(zip(names, loaded)), prefix if output is None else os.path.join(output, ""), title,
                        formats=formats, fields=fields, look=look)
