"""Runs lattice simulations of the early universe, and reads and plots the results of templat and CosmoLattice."""

import importlib
from typing import TYPE_CHECKING

from . import sensitivity
from ._arrays import DeviceArray
from ._errors import InputError, RunError, RunWarning
from ._linear import linear
from ._load import load
from ._plot import plot
from ._run import Catalogue, LinearTheory, Run, Series, Spectrum
from ._simulation import Simulation
from ._snapshots import Snapshot
from ._xdmf import write_xdmf

__all__ = ["Catalogue", "DeviceArray", "InputError", "LinearTheory", "Run", "RunError", "RunWarning", "Series",
           "Simulation", "Snapshot", "Spectrum", "linear", "load", "plot", "sensitivity", "write_xdmf"]

if TYPE_CHECKING:
    from . import charts as charts  # noqa: F401
else:
    def __getattr__(name: str) -> object:
        """Loads `charts` when it is first used, so that reading results does not wait for matplotlib."""
        if name != "charts":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(".charts", __name__)
