"""`templat plot`."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from ._errors import InputError
from ._files import PathLike
from ._load import find_prefixes, load_prefix
from ._page import FORMATS
from ._run import Run
from ._xdmf import write_xdmf


def _names(runs: Sequence[Run]) -> list[str]:
    """What tells the paths apart."""
    paths = [os.path.abspath(run.prefix) for run in runs]
    shared = os.path.commonpath([os.path.dirname(path) for path in paths])
    return [os.path.relpath(path, shared).rstrip("_-") or "run" for path in paths]


def plot(*runs: Run | PathLike, output: PathLike | None = None, labels: Sequence[str] | None = None,
         formats: Sequence[str] = ("pdf", "png"), fields: int = 4) -> Path:
    """Draws the runs over each other, writes `report.html` and `figures/`, and returns the report's path.

    They go to the directory `output`: by default beside a single run, and to `comparison` for several. Only the first
    `fields` fields of each kind are drawn. Snapshots get their XDMF files.
    """
    from ._report import write_report  # Reading results should not wait for matplotlib to load.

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
        if not run.series and not run.spectra:
            raise InputError(f"{run.prefix} has no measurements yet. Try again when the run has made some.")
        try:
            write_xdmf(run)
        except (OSError, InputError) as error:  # Somebody else's results can still be plotted.
            warnings.warn(f"no XDMF files for {run.prefix}: {error}")
    prefix = loaded[0].prefix if len(loaded) == 1 else "comparison/"
    title = ", ".join(names) if len(names) < 5 else f"{len(names)} runs"
    return write_report(dict(zip(names, loaded)), prefix if output is None else os.path.join(output, ""), title,
                        formats=formats, fields=fields)
