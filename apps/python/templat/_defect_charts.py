"""Figures of declared defects, of the axions that strings emit, and of topological numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ._drawing import Chart, draw_panels
from ._look import Look
from ._names import Names
from ._panel_groups import grouped_panels, has_columns
from ._run import Run
from ._series_charts import column_panel

_CORE_ENERGIES = {"kinetic": "Ekin", "gradient": "Egrad", "potential": "Epot", "electric": "EE", "magnetic": "EB"}
# By a pattern for the name of the series, a column that it must have.
_OWN_SERIES = {"defects_.+": "zeta", "axion_.+": "q", "chern_simons": "N_CS", r"winding_SU2Doublet_\d+": "N_W",
               r"helicity_U1_\d+": "helicity"}


def is_of_defects(runs: Mapping[str, Run], name: str) -> bool:
    return any(re.fullmatch(pattern, name) and has_columns(runs, name, column)
               for pattern, column in _OWN_SERIES.items())


def _has_values(runs: Mapping[str, Run], name: str, column: str) -> bool:
    """Without expansion zeta is NaN throughout, and without a gauge field its energies are 0."""
    return any(np.nan_to_num(run.series[name][column]).any() for run in runs.values() if name in run.series)


def _network_chart(runs: Mapping[str, Run], name: str, look: Look) -> Chart:
    columns = ["size", *(column for column in ("zeta", "velocity_squared") if _has_values(runs, name, column))]
    energies = {label: (name, column) for label, column in _CORE_ENERGIES.items() if _has_values(runs, name, column)}
    panels = [column_panel(runs, name, column) for column in columns]
    caption = f"The defects {name.removeprefix('defects_')} in the whole box."
    return Chart(name, "Defects", caption + " A network that scales has a constant ζ." * ("zeta" in columns),
                 draw_panels(panels + grouped_panels(runs, "energy of the cores", energies), look))


def _axion_chart(runs: Mapping[str, Run], name: str, look: Look) -> Chart:
    index = column_panel(runs, name, "q")
    # A time without a fit leaves a gap, and a value between two gaps has no line.
    index.curves = [replace(curve, style={"marker": "."}) for curve in index.curves]
    index.log, index.x_margin = False, 0.03
    return Chart(name, "Defects", f"The axions outside the strings {name.removeprefix('axion_')}: their energy "
                 "density, and the index q of an emission that goes as k^(1 − q) per ln k. The q of one run is noisy, "
                 "and is missing where fewer than three bins of the fit are positive.",
                 draw_panels([column_panel(runs, name, "rho_axion"), index], look))


def _topology_charts(runs: Mapping[str, Run], names: Sequence[str], look: Look) -> Iterator[Chart]:
    numbers, subjects = {}, []
    if "chern_simons" in names:
        numbers = {r"$N_\mathrm{CS}$": ("chern_simons", "N_CS"),
                   r"$N_\mathrm{CS}$, improved": ("chern_simons", "N_CS_improved")}
        subjects.append("Chern-Simons number since the start")
    for name in (name for name in names if name.startswith("winding_")):
        doublet = Names(runs.values()).field("SU2Doublet", name.rpartition("_")[2])
        numbers[rf"$N_\mathrm{{W}}$ of {doublet.within()}"] = name, "N_W"
        subjects.append(f"winding number of {doublet}")
    helicities = [column_panel(runs, name, "helicity") for name in names if name.startswith("helicity_")]
    for file_name, caption, panels in (
            ("topology", f"The {' and the '.join(subjects)}.", grouped_panels(runs, "topological number", numbers)),
            ("helicity", "The magnetic helicity in the whole box.", helicities)):
        if panels:
            yield Chart(file_name, "Topology", caption,
                        draw_panels([replace(panel, log=False) for panel in panels], look))


def defect_charts(runs: Mapping[str, Run], names: Sequence[str], look: Look) -> Iterator[Chart]:
    yield from (_network_chart(runs, name, look) for name in names if name.startswith("defects_"))
    yield from (_axion_chart(runs, name, look) for name in names if name.startswith("axion_"))
    yield from _topology_charts(runs, names, look)
