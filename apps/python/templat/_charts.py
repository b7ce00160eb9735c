"""Which figures a set of runs gets."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping

from ._catalogue_charts import catalogue_charts, is_of_catalogue
from ._defect_charts import defect_charts, is_of_defects
from ._distribution_charts import distribution_charts, is_distribution
from ._drawing import Chart
from ._errors import InputError
from ._fluid_charts import fluid_charts, is_of_fluid
from ._inflation import is_series_of_inflation, is_spectrum_of_inflation
from ._inflation_charts import inflation_charts
from ._linear_charts import linear_charts
from ._look import Look
from ._quantities import is_regrid_log
from ._run import Run
from ._series_charts import series_charts
from ._slice_charts import Slices, slice_chart
from ._spectrum_charts import spectrum_chart
from ._units import in_gev

# Other names may end in a number too, such as those of a user's observables.
_FIELD_NUMBER = re.compile(r"^(?:(?:(?:ON|histogram|extremes|norm|Re|Im|gauss|chiral|Elec|cmplx|SU2Doublet)_)*"
                           r"(?:scalar|U1|SU2|SU2Doublet)|C?S|E_\w+_[KG])_(\d+)(_diffusion)?$")


def _chosen(collections: Iterable[Iterable[str]], fields: int) -> list[str]:
    """Each name once, leaving out the later fields of a model that has many."""
    names = sorted({name for collection in collections for name in collection})
    return [name for name in names if not (number := _FIELD_NUMBER.search(name)) or int(number[1]) < fields]


def chosen_snapshots(runs: Mapping[str, Run], fields: int) -> Iterator[tuple[Run, str, str, str]]:
    """For each its run, its name, the end of its figure's name, and words that say whose it is."""
    for number, (who, run) in enumerate(runs.items(), 1):
        ending, whose = (f"_run{number}", f" of {who}") if len(runs) > 1 else ("", "")
        for name in _chosen([run.snapshots], fields):
            yield run, name, name + ending, whose


def charts_of(runs: Mapping[str, Run], fields: int, look: Look = Look()) -> Iterator[Chart]:
    shown = in_gev(runs) if look.is_physical else runs
    series = _chosen((run.series for run in runs.values()), fields)
    distributions = [name for name in series if is_distribution(runs, name)]
    defects = [name for name in series if is_of_defects(runs, name)]
    catalogues = [name for name in series if is_of_catalogue(runs, name)]
    tabulated = [name for run in runs.values() for name, each in run.series.items() if is_regrid_log(name, each)]
    inflation = [name for name in series if is_series_of_inflation(runs, name)]
    fluid = [name for name in series if is_of_fluid(runs, name)]
    others = [name for name in series
              if name not in (*distributions, *defects, *catalogues, *tabulated, *inflation, *fluid)]
    spectra = _chosen((run.spectra for run in runs.values()), fields)
    spectra_of_inflation = [name for name in spectra if is_spectrum_of_inflation(runs, name)]
    yield from inflation_charts(shown, inflation, spectra_of_inflation, look)
    yield from linear_charts(shown, fields, look)
    yield from series_charts(shown, others, look)
    yield from fluid_charts(shown, fluid, look)
    yield from defect_charts(shown, defects, look)
    for name in catalogues:
        yield from catalogue_charts(shown, name, look)
    for name in distributions:
        yield from distribution_charts(shown, name, fields, look)
    yield from (spectrum_chart(shown, name, look) for name in spectra if name not in spectra_of_inflation)
    for run, name, file_name, whose in chosen_snapshots(runs, fields):
        try:
            yield slice_chart(f"slices_{file_name}", Slices(run, name, look.is_physical), whose, look)
        except InputError as error:  # A running job may be writing it.
            warnings.warn(str(error))
