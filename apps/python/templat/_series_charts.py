"""Figures of the averages against time. With several runs, a panel has one quantity and a colour for each run."""

from collections.abc import Iterator, Mapping

from ._drawing import Chart, Curve, Panel, draw_panels
from ._labels import label, plain
from ._quantities import energy_parts, has_violation, is_constraint, is_diagnostic, is_gauge_dependent, violation
from ._run import Run, Series

_MOST_PANELS = 12
_MOMENTS = ("<phi>", "rms(phi)", "<|E|>", "<|B|>")


def _of_each(runs: Mapping[str, Run], name: str) -> dict[str, Series]:
    return {plain(who): run.series[name] for who, run in runs.items() if name in run.series}


def _time_label(name: str) -> str:
    return "diffusion time" if name.endswith("_diffusion") else label("t", "1/omega_star")


def _column_panels(runs: Mapping[str, Run], name: str, only: tuple[str, ...] = (), title: str = "") -> list[Panel]:
    panels: dict[str, Panel] = {}
    for who, series in _of_each(runs, name).items():
        for column in only or sorted(series.columns, key=lambda column: (not column.startswith("a"), column)):
            if column in series.columns and series[column].ndim == 1:
                # A user's mean called phi or H is not the quantity that has that symbol.
                y_label = plain(column) if name.startswith("observables") else label(column, series.units[column])
                panel = panels.setdefault(column, Panel(_time_label(name), y_label, title))
                panel.curves.append(Curve(who, series.t, series[column], series.errors.get(column)))
    return list(panels.values())[:_MOST_PANELS]


def _energies(runs: Mapping[str, Run], name: str) -> Chart:
    shares: dict[str, Panel] = {}
    for who, series in _of_each(runs, name).items():
        for part, values in energy_parts(series).items():
            key, title, curve_name = (part, label(part), who) if len(runs) > 1 else ("", "", label(part))
            panel = shares.setdefault(key, Panel(_time_label(name), r"$|\rho_i|\,/\,\rho$", title, True, 14))
            error = series.errors[part] / series["E_tot"] if part in series.errors else None
            panel.curves.append(Curve(curve_name, series.t, abs(values / series["E_tot"]), error))
    panels = list(shares.values())
    legend = [plain(who) for who in runs] if len(runs) > 1 else [curve.name for curve in panels[0].curves]
    return Chart(name, "Energies", "Each term's share of the energy density" + _during(name),
                 draw_panels(panels, legend))


def _during(name: str) -> str:
    return ", during diffusion." if name.endswith("_diffusion") else "."


def _constraint_panel(runs: Mapping[str, Run], name: str) -> Panel:
    curves = [Curve(who, series.t, violation(series)) for who, series in _of_each(runs, name).items()]
    return Panel(_time_label(name), "relative violation", plain(name), True, 6, curves)


def series_charts(runs: Mapping[str, Run], names: list[str]) -> Iterator[Chart]:
    def chart(name: str, section: str, caption: str, panels: list[Panel]) -> Iterator[Chart]:
        if panels:
            yield Chart(name, section, caption, draw_panels(panels, [plain(who) for who in runs]))

    def columns(name: str) -> set[str]:
        return set.intersection(*(set(series.columns) for series in _of_each(runs, name).values()))

    energies = [name for name in names if name.removesuffix("_diffusion") == "energies" and "E_tot" in columns(name)
                and all(map(energy_parts, _of_each(runs, name).values()))]
    constraints = [name for name in names if is_constraint(name)
                   and all(map(has_violation, _of_each(runs, name).values()))]
    fields = [name for name in names if columns(name).intersection(_MOMENTS)]
    for name in energies:
        yield _energies(runs, name)
    yield from chart("expansion", "Expansion", "The expansion, and the total energy density.",
                     _column_panels(runs, "scale_factor") + _column_panels(runs, "energies", ("E_tot",)))
    yield from chart("constraints", "Constraints",
                     "Violation of the Friedmann equation (in flat space, of energy conservation) and of any Gauss "
                     "law. The first should fall with dt, and the others stay near rounding.",
                     [_constraint_panel(runs, name) for name in constraints])
    for name in fields:
        if not is_gauge_dependent(name):
            yield from chart(name, "Fields", f"Lattice averages of {name}.",
                             _column_panels(runs, name, _MOMENTS, plain(name)))
    for name in names:
        if name not in (*energies, *constraints, *fields, "scale_factor") and not is_diagnostic(name):
            yield from chart(name, "Gravitational waves" if name.endswith("_gws") else "Other series",
                             f"The series {name}.", _column_panels(runs, name))
