"""Writes the figures of a set of runs, and the page that shows them."""

import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ._charts import charts_of, chosen_snapshots
from ._citations import table_of_citations
from ._drawing import Chart, house_style, lay_out
from ._errors import InputError
from ._files import replacing, write_text
from ._inflation import counts_efolds
from ._look import Look
from ._movie import movie_of, require_snapshots
from ._page import Picture, discard_report, page
from ._quantities import is_regrid_log, key_figures
from ._run import Run
from ._spectrum_charts import require_waves_today
from ._tables import Table, table_of_warnings
from ._units import require_known_units


def _safe(file_name: str) -> str:
    return re.sub(r"[^\w-]", "_", file_name)


def _save(chart: Chart, directory: Path, formats: Sequence[str], look: Look, taken: set[str]) -> Picture:
    name = _safe(chart.name)
    while name in taken:  # A sector may call its series "expansion".
        name += "_"
    taken.add(name)
    images = {kind: io.BytesIO() for kind in ("png", *formats)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of glyphs that the font lacks, and of axes with a single value.
        box = lay_out(chart.figure)
        for kind, image in images.items():
            chart.figure.savefig(image, format=kind, bbox_inches=box)
    for kind in formats:
        with replacing(directory / f"{name}.{kind}") as draft:
            draft.write_bytes(images[kind].getvalue())
    return Picture(chart.section, chart.caption, f"{directory.name}/{name}.{formats[0]}" if formats else "",
                   images["png"].getvalue(), is_narrow=look.is_narrow)


def _overview(runs: Mapping[str, Run], fields: int, look: Look) -> Table:
    rows = [{"run": who, "model": run.model, "status": run.status,
             **{name.replace("worst_", "worst "): f"{value:.4g}" for name, value in key_figures(run).items()}}
            for who, run in runs.items()]
    note = "Values are those at the last time, in program units."
    in_efolds = any(counts_efolds(run.parameters) for run in runs.values())
    if look.is_physical:
        note += " The figures are in powers of GeV. Their lengths and wavenumbers are comoving"
        note += "." if in_efolds else ", and a prime is the derivative by the time of their axes."
    if in_efolds:
        note += " With clock = efolds, t counts e-folds, and a prime is the derivative by cosmic time."
    if any(series.errors for run in runs.values() for series in run.series.values()):
        note += " Bands in the figures are standard errors of the mean."
    if any(f"scalar_{fields}" in run.series for run in runs.values()):
        note += f" Only the first {fields} fields are drawn; --fields draws more."
    return Table("Runs", [{head: cell for head, cell in row.items() if cell} for row in rows], note)


def _moves(runs: Mapping[str, Run]) -> Table:
    rows = []
    for who, run in runs.items():
        if (moves := run.series.get("regrid")) and is_regrid_log("regrid", moves):
            rows += [{"run": who, "t": f"{t:g}", "N": f"{moves['N_before'][i]:.0f} to {moves['N_after'][i]:.0f}",
                      "energy density": f"{moves['rho_before'][i]:.6g} to {moves['rho_after'][i]:.6g}"}
                     for i, t in enumerate(moves.t)]
    return Table("Regridding", rows, "The moves to other lattices, in program units. The spectra of a lattice end at "
                 "its own highest wavenumber.")


def _parameters(runs: Mapping[str, Run]) -> list[Table]:
    settings = {who: {**{key: f"{value:.8g}" for key, value in run.units.items()}, **run.parameters}
                for who, run in runs.items()}
    keys = sorted({key for values in settings.values() for key in values}, key=str.lower)
    values = {key: {given.get(key, "") for given in settings.values()} for key in keys}
    varied = [key for key in keys if len(values[key]) > 1 and key != "outputfile"]
    return [Table("Differences", [{"key": key, **{who + " ": given.get(key, "") for who, given in settings.items()}}
                                  for key in varied]),
            Table("Parameters", [{"key": key, "value": min(values[key])} for key in keys if len(values[key]) == 1])]


def _movies(runs: Mapping[str, Run], fields: int, look: Look, directory: Path) -> Iterator[Picture]:
    for run, name, file_name, whose in chosen_snapshots(runs, fields) if look.movie else ():
        try:
            movie = movie_of(run, name, look.is_physical, whose=whose)
        except InputError as error:  # A running job may be writing it.
            warnings.warn(str(error))
            continue
        file_name = f"movie_{_safe(file_name)}.gif"
        with replacing(directory / file_name) as draft:
            draft.write_bytes(movie.gif)
        yield Picture("Movies", movie.caption, f"{directory.name}/{file_name}", movie.gif, "gif", is_narrow=True)


def require_drawable(runs: Mapping[str, Run], look: Look) -> None:
    """Refuses choices that these runs cannot serve, before any file is written."""
    if look.is_physical:
        require_known_units(runs)
    if look.sensitivities:
        require_waves_today(runs)
    if look.movie and not any(run.snapshots for run in runs.values()):
        require_snapshots(next(iter(runs.values())))


def write_report(runs: Mapping[str, Run], prefix: str, title: str, *, formats: Sequence[str] = ("pdf", "png"),
                 fields: int = 4, tables: Sequence[Table] = (), charts: Iterable[Chart] = (),
                 look: Look = Look()) -> Path:
    """Writes `<prefix>report.html` and `<prefix>figures/`. `tables` and `charts` come before the usual ones."""
    directory, taken = Path(prefix + "figures"), set[str]()
    with house_style(look), np.errstate(all="ignore"):
        pictures = [_save(chart, directory, formats, look, taken)
                    for chart in itertools.chain(charts, charts_of(runs, fields, look))]
        pictures += _movies(runs, fields, look, directory)
    path = Path(prefix + "report.html")
    warned = table_of_warnings({who: run.warnings for who, run in runs.items()})
    moves = _moves(runs)
    opening = [*tables[:1], *[warned] * bool(warned.rows), *tables[1:],
               *[_overview(runs, fields, look)] * any(run.series or run.spectra for run in runs.values()),
               *[moves] * bool(moves.rows)]
    discard_report(prefix, but_for=pictures)
    write_text(path, page(title, opening, pictures, [table_of_citations(runs, look.sensitivities), *_parameters(runs)]))
    return path
