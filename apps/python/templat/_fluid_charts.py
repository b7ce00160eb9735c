"""Figures of a fluid, and of a first-order transition in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ._drawing import Chart, Panel, draw_panels
from ._look import Look
from ._panel_groups import grouped_panels, has_columns
from ._run import Run
from ._series_charts import column_panel

# By the name of the series, a column that it must have.
_OWN_SERIES = {"fluid": "U_f", "transition": "wall_speed", "wave_efficiency": "Omega_tilde"}
_SPEEDS = {r"$v_\mathrm{rms}$": "v_rms", r"$U_\mathrm{f}$": "U_f", r"$v_\mathrm{max}$": "v_max"}


def is_of_fluid(runs: Mapping[str, Run], name: str) -> bool:
    return name in _OWN_SERIES and has_columns(runs, name, _OWN_SERIES[name])


def _panels(runs: Mapping[str, Run], name: str, always: Sequence[str], unless_zero: Sequence[str] = ()) -> list[Panel]:
    tables = [run.series[name] for run in runs.values() if name in run.series]
    columns = [*always, *(column for column in unless_zero if any(table[column].any() for table in tables))]
    return [column_panel(runs, name, column) for column in columns]


def fluid_charts(runs: Mapping[str, Run], names: Sequence[str], look: Look) -> Iterator[Chart]:
    def chart(name: str, section: str, caption: str, panels: Sequence[Panel]) -> Chart:
        return Chart(name, section, caption, draw_panels([replace(panel, log=False) for panel in panels], look))

    if "fluid" in names:
        speeds = grouped_panels(runs, "speed", {label: ("fluid", column) for label, column in _SPEEDS.items()})
        counts = _panels(runs, "fluid", (), ("repairs", "fallbacks"))
        yield chart("fluid", "Fluid", "The fluid's kinetic share K of the energy, its thermal energy and its speeds."
                    + " Repairs and fallbacks are summed over all stages so far." * bool(counts),
                    _panels(runs, "fluid", ("K", "e")) + speeds + counts)
    if "transition" in names:
        yield chart("transition", "Fluid", "The course of the transition. A scalar's wall speed means nothing once the "
                    "bubbles have collided.",
                    _panels(runs, "transition", ("broken", "bubbles", "wall_speed"), ["E_added"]))
    if "wave_efficiency" in names:
        yield chart("wave_efficiency", "Gravitational waves", "How efficiently the fluid's motion has made waves, and "
                    "the integral of K² to which their energy is in proportion.",
                    _panels(runs, "wave_efficiency", ("Omega_tilde", "I")))
