"""The bins of the spectra, which are shells of one width. Wavenumbers and widths are in units of kIR."""

import numpy as np

from ._files import Array


def inner_edge(width: float) -> float:
    """The lower edge of the first bin."""
    return max(0.5, 1 - width / 2)


def shells_of(k: Array, width: float) -> Array:
    """The number of the bin that holds each wavenumber, counted from 0."""
    shells: Array = np.floor((k - inner_edge(width)) / width + 1e-9)
    return shells
