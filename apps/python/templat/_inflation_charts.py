"""Figures of a run of inflation: its course, its spectra over those of linear theory, and the statistics of zeta."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ._drawing import Chart, Curve, Panel, draw_panels, line_style
from ._files import Array
from ._inflation import INDUCED, SHAPES, output_of
from ._labels import EFOLDS_LABEL, column_label, comoving_label
from ._look import Look
from ._names import Names
from ._panel_groups import grouped_panels
from ._run import Run, Series, Spectrum
from ._series_charts import column_panel, legend_name
from ._spectrum_charts import about_sensitivities, spectrum_chart, spectrum_panel

SECTION = "Inflation"
# The spectrum that holds each column that linear theory predicts.
_COMPARED = {"P_R": "curvature", "P_S": "curvature", "P_zeta": "zeta"}
_THEORY_STYLE: dict[str, Any] = {"color": "0.1", "linestyle": "--", "zorder": 1.9}


def _own_spectrum(run: Run, name: str) -> Spectrum | None:
    return run.spectra[name] if name in run.spectra and output_of(name, run.spectra[name]) else None


def _own_moments(run: Run) -> Series | None:
    return run.series["zeta"] if "zeta" in run.series and output_of("zeta", run.series["zeta"]) else None


def _measured_style(runs: Mapping[str, Run], who: str) -> dict[str, Any]:
    return {"color": line_style(list(runs).index(who), len(runs))["color"], "marker": "o", "markersize": 3,
            "linewidth": 0.5, "label": legend_name(who) if len(runs) > 1 else "lattice"}


def _curve_at(table: Series, x: Array, column: str, row: int, style: Mapping[str, Any]) -> Curve:
    return Curve("", x, table[column][row], table.errors[column][row] if column in table.errors else None, style)


def _with_positive_band(curve: Curve) -> Curve:
    """A logarithmic axis cannot show a band that reaches 0."""
    return curve if curve.error is None else replace(
        curve, error=np.where(curve.error < 0.99 * curve.y, curve.error, np.nan))


def _course_chart(runs: Mapping[str, Run], look: Look) -> Chart:
    panels = [column_panel(runs, "inflation", column) for column in ("H", "epsilon", "rms(R)", "rms(A)")]
    efolds = [run.series["inflation"]["efolds"] for run in runs.values() if "inflation" in run.series]
    for panel in panels:
        panel.x_label = EFOLDS_LABEL
        panel.curves = [replace(curve, x=x) for curve, x in zip(panel.curves, efolds)]
    panels[2].log = panels[3].log = True
    return Chart("inflation", SECTION, "The Hubble rate, the slow-roll parameter ε, and the rms of the curvature ℛ and "
                 "of the lapse A. Inflation ends where ε reaches 1, and linear gravity holds while A is small.",
                 draw_panels(panels, look))


def _shows_scatter(runs: Mapping[str, Run]) -> bool:
    """An ensemble has its own errors, fixed amplitudes have none, and the bands of several runs would overlap."""
    run, *others = runs.values()
    return not (others or run.parameters.get("vacuumAmplitudes") == "fixed" or run.status.startswith("mean"))


def _predicted(run: Run, column: str, k: Array) -> Curve | None:
    """The run's own prediction for its bins, or else that of `templat linear` around these wavenumbers."""
    style = _THEORY_STYLE | {"label": "linear theory"}
    if own := _own_spectrum(run, "linear"):
        # A bin holds multiplicity / 2 independent complex Gaussians.
        scatter = own[column][-1] * np.sqrt(2 / own.bins["multiplicity"])
        return Curve("", own.k, own[column][-1], scatter, style)
    if not (run.linear and run.linear.spectrum):
        return None
    spectrum = run.linear.spectrum
    is_near = (spectrum["k"] > k[0] / 1.5) & (spectrum["k"] < 1.5 * k[-1])
    return Curve("", spectrum["k"][is_near], spectrum["P_S" if column == "P_S" else "P_R"][is_near], style=style)


def compared_columns(runs: Mapping[str, Run]) -> list[str]:
    """Those that `comparison_panel` can draw. One field has no isocurvature."""
    return [column for column, name in _COMPARED.items() if any(
        (own := _own_spectrum(run, name)) and (column != "P_S" or np.nan_to_num(own[column]).any())
        for run in runs.values())]


def _positive_values(curves: Sequence[Curve]) -> Array:
    return np.concatenate([np.zeros(0), *(curve.y[curve.y > 0] for curve in curves)])


def comparison_panel(runs: Mapping[str, Run], column: str) -> Panel:
    """The last spectrum of each run, over that of linear theory."""
    name = _COMPARED[column]
    spectra = {who: own for who, run in runs.items() if (own := _own_spectrum(run, name))}
    panel = Panel(comoving_label("k", next(iter(spectra.values())).units["k"]),
                  column_label(Names(runs.values()), name, column, "1"), log_x=True, decades=8, x_margin=0.03)
    for who, spectrum in spectra.items():
        theory = _own_spectrum(runs[who], "linear")  # A resumed run may have gone on since.
        row = int(abs(spectrum.t - theory.t[-1]).argmin()) if theory else -1
        panel.curves.append(_curve_at(spectrum, spectrum.k, column, row, _measured_style(runs, who)))
    predicted = [curve for who, spectrum in spectra.items() if (curve := _predicted(runs[who], column, spectrum.k))]
    panel.curves += [curve if _shows_scatter(runs) else replace(curve, error=None) for curve in predicted]
    values, expected = _positive_values(panel.curves), _positive_values(predicted)
    panel.log = bool(values.size and values.max() > 10 * values.min())
    if expected.size:  # The bins above kCutOff are all but empty, and would squeeze the others.
        panel.decades = 1 + math.log10(values.max() / expected.min())
    return panel


def _comparison_chart(runs: Mapping[str, Run], columns: Sequence[str], look: Look) -> Chart:
    subjects = {"P_R": "the curvature ℛ", "P_S": "the isocurvature 𝒮", "P_zeta": "ζ from δN"}
    caption = f"The spectrum of {', and of '.join(subjects[column] for column in columns)}, at the end of the run."
    if any(_own_spectrum(run, "linear") for run in runs.values()):
        caption += " The dashed line is linear theory at the same wavenumbers."
        caption += " Its band is the scatter between seeds." * _shows_scatter(runs)
    elif any(run.linear and run.linear.spectrum for run in runs.values()):
        caption += " The dashed line is linear theory from linear_spectrum.txt, which may be that of a later time."
    return Chart("curvature", SECTION, caption,
                 draw_panels([comparison_panel(runs, column) for column in columns], look, height=3.1))


def _gaussian(variance: float, zeta: Array, least: float) -> Curve:
    """Over the range of `zeta`, as far down as the density `least`."""
    x = np.linspace(zeta[0], zeta[-1], 400)
    density = np.exp(-x**2 / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    return Curve("", x, np.where(density > least, density, np.nan),
                 style={**_THEORY_STYLE, "label": "Gaussian of equal variance"})


def density_panel(runs: Mapping[str, Run]) -> Panel:
    panel = Panel(r"$\zeta$", "probability density", log=True, x_margin=0.03, blank="no spread of values")
    gaussians = []
    for who, run in runs.items():
        if table := run.tables.get("pdf_zeta"):
            zeta, density = table["zeta"][-1], table["density"][-1]
            panel.curves.append(_with_positive_band(_curve_at(table, zeta, "density", -1, _measured_style(runs, who))))
            if (moments := _own_moments(run)) and moments["<zeta^2>"][-1] > 0 and (density > 0).any():
                gaussians.append(_gaussian(moments["<zeta^2>"][-1], zeta, density[density > 0].min() / 10))
    panel.curves += gaussians
    return panel


def _about_moments(moments: Series) -> str:
    last = {name: values[-1] for name, values in moments.columns.items()}
    return (f"the rms is {np.sqrt(last['<zeta^2>']):.3g} and the skewness "
            f"{last['<zeta^3>'] / last['<zeta^2>']**1.5:.2g}, with {100 * last['trapped']:.3g}% of the sites trapped "
            f"and {100 * last['early']:.3g}% early")


def _density_chart(runs: Mapping[str, Run], look: Look) -> Chart:
    about = "".join(f" {f'For {who},' if len(runs) > 1 else 'Here'} {_about_moments(moments)}."
                    for who, run in runs.items() if (moments := _own_moments(run)))
    return Chart("pdf_zeta", SECTION, "The probability density of ζ over the sites that reach the surface of δN."
                 + about, draw_panels([density_panel(runs)], look))


def bispectrum_panel(runs: Mapping[str, Run], shape: str) -> Panel:
    tables = {who: run.tables["bispectrum_zeta"] for who, run in runs.items() if "bispectrum_zeta" in run.tables}
    return Panel(comoving_label("k", next(iter(tables.values())).units["k"]), rf"$f_\mathrm{{NL}}$, {shape}",
                 log=False, x_margin=0.03, curves=[
                     _curve_at(table, table["k"][-1], f"f_NL_{shape}", -1,
                               _measured_style(runs, who) | ({} if len(runs) > 1 else {"label": None}))
                     for who, table in tables.items()])


def _bispectrum_chart(runs: Mapping[str, Run], look: Look) -> Chart:
    return Chart("bispectrum_zeta", SECTION, "The f_NL of ζ for triangles with the sides (k, k, k) and (kIR, k, k). "
                 "That of one run has a noise of the order of 1/ζ, most of which cancels in the mean with a run "
                 "that has randomSign = -1.", draw_panels([bispectrum_panel(runs, shape) for shape in SHAPES], look))


def _newtonian_chart(runs: Mapping[str, Run], look: Look) -> Chart:
    extremes = grouped_panels(runs, r"$\Phi$", {"greatest": ("newtonian", "max"), "least": ("newtonian", "min")})
    return Chart("newtonian", SECTION, "The rms and the extremes of the Newtonian potential Φ. It can be trusted only "
                 "while (k/aH)² is well above the rms of ℛ.",
                 draw_panels([column_panel(runs, "newtonian", "rms(Phi)"), *extremes], look))


def _evolution_chart(runs: Mapping[str, Run], name: str, look: Look) -> Chart:
    columns = [column for column in compared_columns(runs) if column != "P_zeta"] if name == "curvature" else ()
    return replace(spectrum_chart(runs, name, look, columns), section=SECTION)


def _induced_chart(runs: Mapping[str, Run], look: Look) -> Chart:
    spectra = {who: run.spectra[INDUCED] for who, run in runs.items() if INDUCED in run.spectra}
    panels = [spectrum_panel(runs, INDUCED, "Omega_GW")]
    caption = "The gravitational waves that ζ induces in the era of radiation"
    if any(np.isfinite(spectrum["f"]).any() for spectrum in spectra.values()):
        panels.append(spectrum_panel(runs, INDUCED, "h2Omega_GW", None, look.sensitivities))
        caption += ", and the same waves today." + about_sensitivities(spectra, look.sensitivities)
    else:
        caption += ". Their frequencies today are not known; the key kIRToday gives them."
    return Chart(f"spectra_{INDUCED}", SECTION, caption, draw_panels(panels, look, height=3.1))


def inflation_charts(runs: Mapping[str, Run], series: Sequence[str], spectra: Sequence[str],
                     look: Look) -> Iterator[Chart]:
    """`series` and `spectra` name those of inflation."""
    if "inflation" in series:
        yield _course_chart(runs, look)
    if columns := compared_columns(runs):
        yield _comparison_chart(runs, columns, look)
    if "curvature" in spectra:
        yield _evolution_chart(runs, "curvature", look)
    if any("pdf_zeta" in run.tables for run in runs.values()):
        yield _density_chart(runs, look)
    if any("bispectrum_zeta" in run.tables for run in runs.values()):
        yield _bispectrum_chart(runs, look)
    if "newtonian" in series:
        yield _newtonian_chart(runs, look)
    yield from (_evolution_chart(runs, name, look) for name in ("newtonian", "tensor") if name in spectra)
    if INDUCED in spectra:
        yield _induced_chart(runs, look)
