"""Which figures a set of runs gets."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping

from ._drawing import Chart
from ._errors import InputError
from ._run import Run
from ._series_charts import series_charts
from ._slice_charts import slice_chart
from ._spectrum_charts import spectrum_chart

# Other names may end in a number too, such as those of a user's observables.
_FIELD_NUMBER = re.compile(r"^(?!observable)(?:\w*(?:scalar|U1|SU2|SU2Doublet)|C?S|E_\w+_[KG])_(\d+)(_diffusion)?$")


def _chosen(collections: Iterable[Iterable[str]], fields: int) -> list[str]:
    """Each name once, leaving out the later fields of a model that has many."""
    names = sorted({name for collection in collections for name in collection})
    return [name for name in names if not (number := _FIELD_NUMBER.search(name)) or int(number[1]) < fields]


def charts_of(runs: Mapping[str, Run], fields: int) -> Iterator[Chart]:
    yield from series_charts(runs, _chosen((run.series for run in runs.values()), fields))
    for name in _chosen((run.spectra for run in runs.values()), fields):
        yield spectrum_chart(runs, name)
    for number, (who, run) in enumerate(runs.items(), 1):
        ending, whose = (f"_run{number}", f" of {who},") if len(runs) > 1 else ("", "")
        for name in _chosen([run.snapshots], fields):
            try:
                yield slice_chart(f"slices_{name}{ending}", name, run.snapshots[name], whose)
            except InputError as error:  # A running job may be writing it.
                warnings.warn(str(error))
