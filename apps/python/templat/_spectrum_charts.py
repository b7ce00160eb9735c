"""Figures of spectra, and of other curves that are coloured by time."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ._drawing import DASHES, Chart, Curve, Panel, TimeColours, draw_panels
from ._errors import InputError
from ._files import Array
from ._inflation import INDUCED, is_final, is_spectrum_of_inflation
from ._labels import column_label, comoving_label, time_label, with_unit
from ._look import Look
from ._names import Names, plain
from ._quantities import has_frequency, powers, spread_over
from ._run import Run, Series, Spectrum
from ._series_charts import legend_name, subject_of
from .sensitivity import Sensitivity

Times = int | Sequence[float] | None

_MOST_TIMES = 60
_OVERLAID_TIMES = 5
_MOST_SIGNED_TIMES = 8  # Spectra that change sign are too ragged for more.
TODAY = "today_gws"
_KEYS_OF_WAVES = {TODAY: "withGWs=true, in a universe that expands", INDUCED: "inducedGWs=true"}
_CAPTIONS = {
    TODAY: "The waves today, had their source stopped at the given time",
    "energy_gws": "The waves' share of the energy density, per ln k",
    "rho_gws": "The waves' energy density per ln k",
    "helicity_gws": "The waves' share of the energy density, per ln k, by helicity",
}
_CAPTIONS_OF_INFLATION = {
    "curvature": "The spectrum of the curvature ℛ as it evolves, and of the isocurvature 𝒮 if there is any",
    "newtonian": "The spectrum of the Newtonian potential Φ",
    "tensor": "The spectrum of the tensors that the fields source, without those of the vacuum",
}
_KINDS = {"ON_": "The occupation numbers", "chiral_Elec_": "The spectra of the two helicities of E",
          "chiral_": "The spectra of the two helicities of A", "masked": "The masked spectra"}
_LATER_COLUMNS = {"B": 1, "minus": 1, "coherence": 1, "emission": 1, "masked": 2, "vortical": 1, "contrast": 2}
_CORRELATOR = re.compile(r"correlator_(.+)_(\d+)")


def require_waves_today(runs: Mapping[str, Run], names: Sequence[str] = (TODAY, INDUCED)) -> None:
    """Any of the spectra of these `names` will do."""
    if not any(name in run.spectra and has_frequency(run.spectra[name]) for run in runs.values() for name in names):
        raise InputError(f"{', '.join(run.prefix for run in runs.values())}: there is no spectrum of the waves today "
                         f"to draw. Run templat with {', or with '.join(_KEYS_OF_WAVES[name] for name in names)}.")


def power_columns(spectrum: Spectrum) -> list[str]:
    """In the order of their panels: E comes before B, and the positive helicity before the negative."""
    return sorted(powers(spectrum), key=lambda column: _LATER_COLUMNS.get(column, 0))


def chosen_times(tables: Sequence[Series], times: Times, most: int = _MOST_TIMES) -> Array:
    """The given times, or a number of them that are spread over the span that all runs cover, if there is one."""
    t = tables[0].t
    if times is None:  # Dashes tell a few runs apart. More need the colour, which leaves room for one time.
        times = most if len(tables) == 1 else _OVERLAID_TIMES if len(tables) <= len(DASHES) else 1
    if not isinstance(times, int):
        return t[sorted({int(abs(t - time).argmin()) for time in times})]
    begin, end = max(each.t.min() for each in tables), min(each.t.max() for each in tables)
    slack = 1e-9 * abs(t).max()
    shared = t[(t >= begin - slack) & (t <= end + slack)]
    t = shared if len(shared) else np.unique([each.t[-1] for each in tables])
    return t[spread_over(len(t), times)]


def add_curves_by_time(panel: Panel, runs: Mapping[str, Run], tables: Mapping[str, Series], times: Array,
                       curve_at: Callable[[str, int], Curve]) -> None:
    """Adds each run's curves at those of its times that are nearest to `times`."""
    who, first = next(iter(tables.items()))
    if len(np.unique(times)) > 1:
        panel.colours = TimeColours(times, time_label(first.units.get("t", ""), runs[who]))
    else:
        panel.legend = [legend_name(who) for who in runs]
    for who, table in tables.items():
        indices = sorted({int(abs(table.t - t).argmin()) for t in times})
        dashes = {"linestyle": DASHES[list(tables).index(who) % len(DASHES)]} if len(runs) > 1 else {}
        for index in indices:
            curve = curve_at(who, index)
            style = {"color": panel.colours.scale.to_rgba(table.t[index]), **dashes} if panel.colours else {}
            panel.curves.append(replace(curve, name=legend_name(who), style={**curve.style, **style},
                                        error=curve.error if index == indices[-1] else None))
        if panel.colours and dashes:  # This one is only for the legend.
            panel.curves.append(Curve("", np.zeros(0), np.zeros(0),
                                      style={"color": "0.1", "label": legend_name(who), **dashes}))


def _can_be_negative(runs: Mapping[str, Run], name: str) -> bool:
    is_corrected = any(run.parameters.get(name.replace("observable_", "maskCorrection.", 1)) == "true"
                       for run in runs.values() if name.startswith("observable_"))
    return is_corrected or name.startswith(("axion_", "correlator_"))


def _with_values(spectrum: Spectrum) -> Spectrum:
    """Without the times at which all of it is NaN, as a correlator is at first, unless that leaves none."""
    rows = np.any([np.isfinite(spectrum[column]).any(axis=1) for column in powers(spectrum)], axis=0)
    return spectrum if rows.all() or not rows.any() else replace(
        spectrum, t=spectrum.t[rows], columns={column: values[rows] for column, values in spectrum.columns.items()},
        errors={column: values[rows] for column, values in spectrum.errors.items()})


def _with_signs_marked(curves: Sequence[Curve]) -> Iterator[Curve]:
    """For a logarithmic axis: dots for the positive values, and open circles for the sizes of the negative ones."""
    for curve in curves:
        yield replace(curve, style={**curve.style, "marker": ".", "markersize": 4}) if len(curve.x) else curve
        if (negative := curve.y < 0).any():
            yield Curve(curve.name, curve.x[negative], -curve.y[negative], is_negative=True)


def spectrum_panel(runs: Mapping[str, Run], name: str, column: str, times: Times = None,
                   sensitivities: Sequence[Sensitivity] = ()) -> Panel:
    spectra = {who: _with_values(run.spectra[name]) for who, run in runs.items()
               if name in run.spectra and column in run.spectra[name].columns}
    first = next(iter(spectra.values()))

    def is_against_frequency(spectrum: Spectrum) -> bool:
        return has_frequency(spectrum) and (name, column) != (INDUCED, "Omega_GW")

    def curve_at(who: str, index: int) -> Curve:
        spectrum = spectra[who]
        return Curve("", spectrum["f"][index] if is_against_frequency(spectrum) else spectrum.k,
                     spectrum[column][index], spectrum.errors[column][index] if column in spectrum.errors else None)

    x_label = with_unit("$f$", "Hz") if is_against_frequency(first) else comoving_label("k", first.units.get("k", ""))
    panel = Panel(x_label, column_label(Names(runs.values()), name, column, first.units.get(column, "")),
                  _title_and_caption(runs, name)[0], column != "coherence", 10 if name in _CAPTIONS else 16,
                  log_x=True, sensitivities=sensitivities)
    is_signed = _can_be_negative(runs, name)
    chosen = chosen_times(list(spectra.values()), times, _MOST_SIGNED_TIMES if is_signed else _MOST_TIMES)
    if times is None and is_final(name, first):  # Each run's own end, whenever that was.
        chosen = np.array([max(each.t[-1] for each in spectra.values())])
    add_curves_by_time(panel, runs, spectra, chosen, curve_at)
    if is_signed and panel.log:
        panel.curves, panel.x_margin, panel.decades = list(_with_signs_marked(panel.curves)), 0.03, 10
    return panel


def _title_and_caption(runs: Mapping[str, Run], name: str) -> tuple[str, str]:
    if name in _CAPTIONS:
        return "", _CAPTIONS[name]
    if name == "fluid" and all("vortical" in run.spectra[name].columns for run in runs.values() if name in run.spectra):
        return "", "The spectra of the fluid's velocity along k and across it, and of its density contrast"
    if is_spectrum_of_inflation(runs, name):
        return "", _CAPTIONS_OF_INFLATION.get(name, "")
    parameters = next(run.parameters for run in runs.values() if name in run.spectra)
    if (found := _CORRELATOR.fullmatch(name)) and f"correlator.{found[1]}" in parameters:
        time = float(parameters["correlatorTimes"].split()[int(found[2])])
        return plain(found[1]), f"The correlator of {found[1]} with its value at the program time {time:g}"
    if name.startswith("axion_") and f"strings.{(strings := name.removeprefix('axion_'))}" in parameters:
        return "", (f"The axions outside the strings {strings}: their spectrum, its rate of change since the spectrum "
                    "before, and the spectrum without the correction for the mask")
    title, subject = subject_of(runs, name)
    kind = next((words for start, words in _KINDS.items() if name.startswith(start)), "The spectra")
    return title, f"{kind} of {subject}"


def about_sensitivities(spectra: Mapping[str, Spectrum], sensitivities: Sequence[Sensitivity]) -> str:
    text = "".join(f" {each.name}: {each.description}" for each in sensitivities)
    if len(spectra) == 1 and any(each.is_bound for each in sensitivities):
        (spectrum,) = spectra.values()
        f, h2_omega = spectrum["f"][-1], spectrum["h2Omega_GW"][-1]
        integral = np.sum((h2_omega[1:] + h2_omega[:-1]) / 2 * np.diff(np.log(f)))
        text += f" At the last time, that integral over this run's bins is {integral:.2g}."
    return text


def spectrum_chart(runs: Mapping[str, Run], name: str, look: Look = Look(), columns: Sequence[str] = ()) -> Chart:
    """Of these columns, or by default of all."""
    spectra = {who: run.spectra[name] for who, run in runs.items() if name in run.spectra}
    sensitivities = look.sensitivities if name == TODAY else ()
    columns = columns or power_columns(next(iter(spectra.values())))
    panels = [spectrum_panel(runs, name, column, None, sensitivities) for column in columns]
    caption = _title_and_caption(runs, name)[1]
    if not panels[0].colours:
        caption += f", at the time nearest {chosen_times(list(spectra.values()), 1)[-1]:g}"
    if any(curve.is_negative for panel in panels for curve in panel.curves):
        caption += ". Open circles are the sizes of negative values"
    return Chart(f"spectra_{name}", "Gravitational waves" if name in _CAPTIONS else "Spectra",
                 caption + "." + about_sensitivities(spectra, sensitivities), draw_panels(panels, look, height=3.1))
