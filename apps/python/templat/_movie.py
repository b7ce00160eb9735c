"""Movies of a slice, as GIF files."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ._drawing import lay_out
from ._errors import InputError
from ._quantities import spread_over
from ._run import Run
from ._slice_charts import Plane, Slices, colours_for

_MOST_FRAMES = 200
_MOST_PIXELS = 400
_FRAMES_A_SECOND = 8
_DOTS_AN_INCH = 110


@dataclass(frozen=True)
class Movie:
    gif: bytes
    caption: str


def require_snapshots(run: Run) -> None:
    if not run.snapshots:
        raise InputError(f"{run.prefix} has no snapshots to make a movie of. Run it with the keys snapshots, such as "
                         "snapshots=S or snapshots=E, and tOutputRareFreq, which is the time between two frames.")


def movie_of(run: Run, name: str, is_physical: bool, limits: tuple[float, float] | None = None,
             whose: str = "") -> Movie:
    slices = Slices(run, name, is_physical, _MOST_PIXELS)
    indices = spread_over(len(slices.snapshot.t), _MOST_FRAMES)
    frames = [slices.values(index) for index in indices]  # Their shapes differ if the run moved to another lattice.
    everything = np.concatenate([frame.ravel() for frame in frames])
    # One scale serves all frames, unless the usual frame would take under a tenth of it, and so look blank.
    spans = [np.ptp(np.nan_to_num(frame, posinf=0, neginf=0)) for frame in frames]
    is_fixed = limits is not None or 10 * np.median(spans) >= np.ptp(np.nan_to_num(everything, posinf=0, neginf=0))
    fixed = colours_for(everything) if limits is None else colours_for(np.array(limits)) | {"norm": Normalize(*limits)}

    figure = Figure(figsize=(5.6, 3.6) if slices.is_line else (4.4, 5.0), layout="constrained")
    axes = figure.add_subplot()
    Plane(slices, indices[-1], frames[-1], has_time_inside=False).draw(axes)
    title = axes.set_title(slices.time(indices[-1]), loc="right" if slices.is_line else "center")
    # The margins stay as they are while the numbers along the axes change.
    figure.get_layout_engine().set(w_pad=0.25, h_pad=0.1)
    lay_out(figure)
    axes.set_autoscale_on(False)
    writer = PillowWriter(fps=_FRAMES_A_SECOND)
    with tempfile.TemporaryDirectory() as directory:
        with writer.saving(figure, path := Path(directory, "movie.gif"), _DOTS_AN_INCH):
            for index, values in zip(indices, frames):
                title.set_text(slices.time(index))
                colours = fixed if is_fixed else colours_for(values)
                if slices.is_line:
                    axes.lines[0].set_data(slices.position(index, 0, np.arange(len(values))), values)
                    low, high = axes.yaxis.get_major_locator().nonsingular(colours["norm"].vmin, colours["norm"].vmax)
                    axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
                else:
                    axes.images[0].set(data=values, extent=slices.extent(index, values), **colours)
                writer.grab_frame()
        scale = "All frames have one scale." if is_fixed else "Each frame has its own scale, since they differ so much."
        return Movie(path.read_bytes(), f"{slices.caption(whose)}, at {len(indices)} times. {scale}")
