"""Reads and plots the results of templat and CosmoLattice. The manual is docs/results.md."""

from ._errors import InputError
from ._load import load
from ._plot import plot
from ._run import Run, Series, Spectrum
from ._snapshots import Snapshot
from ._xdmf import write_xdmf

__all__ = ["InputError", "Run", "Series", "Snapshot", "Spectrum", "load", "plot", "write_xdmf"]
