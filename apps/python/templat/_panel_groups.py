"""Panels for columns that belong together, such as the parts of one energy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ._drawing import Panel
from ._labels import with_unit
from ._run import Run
from ._series_charts import column_panel


def has_columns(runs: Mapping[str, Run], name: str, *columns: str) -> bool:
    """Whether the series is the program's own. A user's sector may have taken its name."""
    return all(set(columns) <= run.series[name].columns.keys() for run in runs.values() if name in run.series)


def grouped_panels(runs: Mapping[str, Run], y_label: str, members: Mapping[str, Sequence[str]]) -> list[Panel]:
    """One run's columns share a panel. With several runs, the colours are theirs, so each column has its own.

    `members` gives the series and the column of each name in the legend.
    """
    panels = {label: column_panel(runs, name, column) for label, (name, column) in members.items()}
    if len(runs) > 1 or len(panels) < 2:
        return list(panels.values())
    (run,), (name, column) = runs.values(), next(iter(members.values()))
    return [replace(next(iter(panels.values())), y_label=with_unit(y_label, run.series[name].units.get(column, "")),
                    curves=[replace(panel.curves[0], name=label) for label, panel in panels.items()],
                    legend=list(panels))]
