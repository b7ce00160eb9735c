"""Figures of the averages against time. With several runs, a panel has one quantity and a colour for each run."""

import re
from collections.abc import Iterator, Mapping

from ._drawing import Chart, Curve, Panel, draw_panels
from ._labels import column_label, energy_label, time_label
from ._look import Look
from ._names import Names, plain
from ._quantities import energy_parts, has_violation, is_constraint, is_gauge_dependent, violation
from ._run import Run, Series

_MOST_PANELS = 12
_MOST_FIGURES = 6  # For one series.
_MOMENTS = ("<phi>", "rms(phi)", "<|E|>", "<|B|>")
_CAPTIONS = {"energies_gws": "The waves' energy density, summed over all modes.",
             "defects": "The defects in the whole box, from the series defects."}
_SECTIONS = {"energies_gws": "Gravitational waves", "defects": "Defects"}
_SHARE = r"$|\rho_i|\,/\,\rho$"


def legend_name(who: str) -> str:
    return plain(who, 44)


def _of_each(runs: Mapping[str, Run], name: str) -> dict[str, Series]:
    return {legend_name(who): run.series[name] for who, run in runs.items() if name in run.series}


def time_panel(runs: Mapping[str, Run], name: str, y_label: str, title: str = "") -> Panel:
    """An empty panel for curves against the times of this series."""
    run = next(run for run in runs.values() if name in run.series)
    return Panel(time_label(run.series[name].units.get("t", ""), run, name), y_label, title,
                 legend=[legend_name(who) for who in runs])


def column_panel(runs: Mapping[str, Run], name: str, column: str, title: str = "") -> Panel:
    having = {who: series for who, series in _of_each(runs, name).items() if column in series.columns}
    unit = next(iter(having.values())).units.get(column, "")
    panel = time_panel(runs, name, column_label(Names(runs.values()), name, column, unit), title)
    panel.curves = [Curve(who, series.t, series[column], series.errors.get(column)) for who, series in having.items()]
    return panel


def curve_columns(runs: Mapping[str, Run], name: str) -> list[str]:
    """Those that have one number for each time, in the order of their panels."""
    columns = {column for series in _of_each(runs, name).values() for column in series.columns
               if series[column].ndim == 1}
    return sorted(columns, key=lambda column: (_MOMENTS.index(column) if column in _MOMENTS else len(_MOMENTS),
                                               not column.startswith("a"), column))


def _column_panels(runs: Mapping[str, Run], name: str, only: tuple[str, ...] = (), title: str = "") -> list[Panel]:
    return [column_panel(runs, name, column, title) for column in curve_columns(runs, name)
            if column in only or not only]


def share_panels(runs: Mapping[str, Run], name: str) -> dict[str, Panel]:
    """A panel for each term of the energy, with a curve for each run."""
    names, panels = Names(runs.values()), {}
    for who, series in _of_each(runs, name).items():
        for part, values in energy_parts(series).items():
            if part not in panels:
                panels[part] = time_panel(runs, name, f"{energy_label(names, part)}\n{_SHARE}")
                panels[part].log, panels[part].decades = True, 14
            error = series.errors[part] / abs(series["E_tot"]) if part in series.errors else None
            panels[part].curves.append(Curve(who, series.t, abs(values / series["E_tot"]), error))
    return panels


def all_shares_panel(run: Run, name: str) -> Panel:
    """One run's terms together."""
    panel, names = time_panel({"": run}, name, _SHARE), Names([run])
    for part, own in share_panels({"": run}, name).items():
        (curve,) = own.curves
        panel.curves.append(Curve(energy_label(names, part), curve.x, curve.y, curve.error))
    panel.log, panel.decades, panel.legend = True, 14, [curve.name for curve in panel.curves]
    return panel


def constraint_panel(runs: Mapping[str, Run], name: str) -> Panel:
    each = _of_each(runs, name)
    if group := Names(runs.values()).group_of(name):
        law = f"the {group} Gauss law"
    else:
        is_flat = all("energy_cons" in series.columns for series in each.values())
        law = plain(name) if name != "energy_conservation" else (
            "energy conservation" if is_flat else "the Friedmann equation")
    panel = time_panel(runs, name, f"relative violation of\n{law}")
    panel.log, panel.decades = True, 6
    panel.curves = [Curve(who, series.t, violation(series)) for who, series in each.items()]
    return panel


def during(name: str) -> str:
    return ", during diffusion." if name.endswith("_diffusion") else "."


def subject_of(runs: Mapping[str, Run], name: str) -> tuple[str, str]:
    """What a series or a spectrum measures, for a title and for a caption."""
    names = Names(runs.values())
    if name in ("norm", "masked") and any("scalar_0" in run.series for run in runs.values()):
        return "all fields together", "all fields together"
    if masked := re.fullmatch(r"masked_(U1_)?(?!U1$)(.+)", name):
        subject = f"{'U(1) field' if masked[1] else 'fields'} of the defects {masked[2]}"
        return plain(subject), f"the {subject}"
    if field := names.field_of(name):
        return field.within(), str(field)
    if group := names.group_of(name):
        return f"{group} field", f"the {group} field"
    return plain(name.removeprefix("observable_")), name.replace("observable_", "the observable ", 1)


def series_charts(runs: Mapping[str, Run], names: list[str], look: Look = Look()) -> Iterator[Chart]:
    def chart(name: str, section: str, caption: str, panels: list[Panel]) -> Iterator[Chart]:
        for page, first in enumerate(range(0, len(panels), _MOST_PANELS)[:_MOST_FIGURES], 1):
            yield Chart(name + f"-{page}" * (page > 1), section, caption,
                        draw_panels(panels[first:first + _MOST_PANELS], look))

    def columns(name: str) -> set[str]:
        return set.intersection(*(set(series.columns) for series in _of_each(runs, name).values()))

    energies = [name for name in names if name.removesuffix("_diffusion") == "energies" and "E_tot" in columns(name)
                and all(map(energy_parts, _of_each(runs, name).values()))]
    variables = [name for name in names if any(name in run.labels for run in runs.values()) and "mean" in columns(name)]
    constraints = [name for name in names if is_constraint(name) and name not in variables
                   and all(map(has_violation, _of_each(runs, name).values()))]
    fields = [name for name in names if columns(name).intersection(_MOMENTS)]
    for name in energies:
        yield from chart(name, "Energies", "Each term's share of the energy density" + during(name),
                         list(share_panels(runs, name).values()) if len(runs) > 1 else
                         [all_shares_panel(run, name) for run in runs.values()])
    yield from chart("expansion", "Expansion", "The expansion, and the total energy density.",
                     _column_panels(runs, "scale_factor") + _column_panels(runs, "energies", ("E_tot",)))
    yield from chart("constraints", "Constraints",
                     "Violation of the Friedmann equation (in flat space, of energy conservation) and of any Gauss "
                     "law. The first should fall with dt, and the others stay near rounding.",
                     [constraint_panel(runs, name) for name in constraints])
    for name in (*(name for name in fields if not is_gauge_dependent(name)), *variables):
        title, subject = subject_of(runs, name)
        yield from chart(name, "Fields", f"Lattice averages of {subject}" + during(name),
                         _column_panels(runs, name, _MOMENTS if name in fields else (), title))
    for name in names:
        if name not in (*energies, *constraints, *fields, *variables, "scale_factor"):
            yield from chart(name, _SECTIONS.get(name, "Other series"), _CAPTIONS.get(name, f"The series {name}."),
                             _column_panels(runs, name))
