"""Figures of the catalogues: how many objects and loops there are, and how large they are."""

import warnings
from collections.abc import Iterator, Mapping

import numpy as np

from ._drawing import Chart, Curve, Panel, draw_panels
from ._errors import InputError
from ._files import Array
from ._labels import with_unit
from ._look import Look
from ._panel_groups import grouped_panels, has_columns
from ._run import Run
from ._series_charts import column_panel, legend_name
from ._units import to_gev


def is_of_catalogue(runs: Mapping[str, Run], name: str) -> bool:
    columns = {"objects": ["volume_share"], "loops": ["length_closed", "length_wrapping"]}.get(name.partition("_")[0])
    return columns is not None and has_columns(runs, name, "number", *columns)


def _sizes(run: Run, name: str, t: float | None, is_physical: bool) -> tuple[Array, str]:
    """The volumes of the objects or the lengths of the closed loops, and their unit. `t` is in the figure's unit."""
    catalogue = run.catalogues[name]

    def scale_of(column: str) -> tuple[float, str]:
        return to_gev(catalogue.units[column], run) if is_physical else (1.0, catalogue.units[column])

    rows = catalogue.at(None if t is None else t / scale_of("t")[0])
    factor, unit = scale_of("length" if name.startswith("loops_") else "volume")
    return factor * (rows["length"][rows["wraps"] == 0] if name.startswith("loops_") else rows["volume"]), unit


def sizes_panel(runs: Mapping[str, Run], name: str, t: float | None, is_physical: bool) -> Panel:
    """A histogram for each run, in bins that double in size from the smallest thing in any of them."""
    found = {legend_name(who): _sizes(run, name, t, is_physical) for who, run in runs.items() if name in run.catalogues}
    quantity, things = ("length", "closed loops") if name.startswith("loops_") else ("volume", "objects")
    panel = Panel(with_unit(f"comoving {quantity}", next(iter(found.values()))[1]), f"number of {things}",
                  legend=[legend_name(who) for who in runs], log_x=True, blank=f"no {things}")
    if (everything := np.concatenate([sizes for sizes, _ in found.values()])).size:
        least = everything.min() * (1 - 1e-9)  # Sizes are multiples of one site's, so many would lie on an edge.
        edges = least * 2.0**np.arange(int(np.log2(everything.max() / least)) + 2)
        for who, (sizes, _) in found.items():
            counts = np.repeat(np.histogram(sizes, edges)[0], 2)
            panel.curves.append(Curve(who, np.repeat(edges, 2), np.concatenate([[0.0], counts, [0.0]])))
        panel.x_margin = 0.04
    return panel


def catalogue_charts(runs: Mapping[str, Run], name: str, look: Look) -> Iterator[Chart]:
    kind, _, own_name = name.partition("_")
    if kind == "loops":
        section, sizes = "Defects", f"lengths of the closed loops of the strings {own_name}"
        caption = f"The loops of the strings {own_name}, which are either closed or wrap around the box."
        panels = grouped_panels(runs, "comoving length", {"closed": (name, "length_closed"),
                                                          "wrapping": (name, "length_wrapping")})
    else:
        section, sizes = "Objects", f"volumes of the objects {own_name}"
        caption = f"The number of the objects {own_name}, and the share of the box that they fill."
        panels = [column_panel(runs, name, "volume_share")]
    yield Chart(name, section, caption, draw_panels([column_panel(runs, name, "number"), *panels], look))
    if ends := [run.series[name].t[-1] for run in runs.values() if name in run.catalogues]:
        try:
            panel = sizes_panel(runs, name, min(ends), look.is_physical)
        except InputError as error:  # The other figures are still of use.
            warnings.warn(str(error))
            return
        yield Chart(f"sizes_{name}", section, f"The {sizes} at the last time{' that the runs share' * (len(ends) > 1)}"
                    ", in bins that double in size.", draw_panels([panel], look))
