"""Figures of snapshots: a plane through the middle of the box, at a few times."""

import math
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from ._drawing import Chart, grid
from ._files import Array
from ._labels import label, plain
from ._quantities import spread_over
from ._snapshots import Snapshot

_TIMES = 3
_MOST_PIXELS = 1024
_LENGTH = "1/omega_star"


def _colours(values: Array) -> dict[str, Any]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    if low < 0 < high:
        return {"cmap": "RdBu_r", "norm": Normalize(-max(-low, high), max(-low, high))}
    if low > 0 and high > 100 * low:
        return {"cmap": "magma", "norm": LogNorm(max(low, 1e-5 * high), high)}
    return {"cmap": "magma", "norm": Normalize(low, high)}


def _draw_plane(figure: Any, axes: Any, snapshot: Snapshot, index: int) -> None:
    stride = math.ceil(max(snapshot.shape[-2:]) / _MOST_PIXELS)
    every = slice(None, None, stride)
    values = snapshot.read(index, (*(n // 2 for n in snapshot.shape[:-2]), every, every))
    extent = [snapshot.origin[axis] + snapshot.spacing[axis] * stride * (n - 0.5)
              for axis in (-1, -2) for n in (0, values.shape[axis])]
    image = axes.imshow(values, origin="lower", extent=extent, interpolation="nearest", **_colours(values))
    last = len(snapshot.shape)
    axes.set(xlabel=label(f"x{last}", _LENGTH), ylabel=label(f"x{last - 1}", _LENGTH))
    bar = figure.colorbar(image, ax=axes, location="bottom", pad=0.03, aspect=14, shrink=0.95)
    bar.ax.tick_params(labelsize=8)
    bar.ax.xaxis.get_offset_text().set_fontsize(8)


def slice_chart(file_name: str, name: str, snapshot: Snapshot, whose: str) -> Chart:
    indices = spread_over(len(snapshot.t), _TIMES)
    figure, all_axes = grid(len(indices), _TIMES, 3.3)
    for axes, index in zip(all_axes, indices):
        # A line's axis may put its offset at the top left.
        axes.set_title(f"{plain(name)},  $t$ = {snapshot.t[index]:g}", loc="center" if snapshot.shape[1:] else "right")
        if len(snapshot.shape) > 1:
            _draw_plane(figure, axes, snapshot, index)
        else:
            axes.plot(snapshot.origin[0] + snapshot.spacing[0] * np.arange(snapshot.shape[0]), snapshot.read(index))
            axes.set_xlabel(label("x1", _LENGTH))
    where = ""
    if len(snapshot.shape) == 3:
        where = f", on the plane x₁ = {snapshot.origin[0] + snapshot.spacing[0] * (snapshot.shape[0] // 2):.4g}"
    return Chart(file_name, "Slices", f"{name}{whose} in program units{where}.", figure)
