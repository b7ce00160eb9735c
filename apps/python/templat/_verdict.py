"""Which times and wavenumbers can be trusted, in tables and figures."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ._agreement import ENERGY_FLOOR, Comparison, Mask, agrees, stretches
from ._files import Array
from ._run import Run
from ._tables import Table

if TYPE_CHECKING:
    from ._drawing import Chart


@dataclass(frozen=True)
class Verdict:
    base: Run
    comparisons: Mapping[str, Comparison]
    edges: Array
    tolerance: float

    def _good_windows(self, comparison: Comparison) -> int:
        """Before the first disagreement: agreement after one is luck."""
        return int(np.cumprod(agrees(comparison.core, self.tolerance)).sum())

    def _trusted_windows(self) -> int:
        return min(map(self._good_windows, self.comparisons.values()))

    def _trusted_bins(self, name: str) -> Mask:
        mask: Mask = np.all([agrees(each.spectra[name], self.tolerance) for each in self.comparisons.values()], axis=0)
        # Above this only the corners of the lattice have modes.
        mask &= self.base.spectra[name].k <= math.pi / self.base.units["dx"] * (1 + 1e-9)
        mask[self._trusted_windows():] = False
        return mask

    def _times(self, mask: Mask) -> str:
        return ", ".join(f"{self.edges[i]:.5g} to {self.edges[j]:.5g}" for i, j in stretches(mask)) or "never"

    def headline(self) -> str:
        good, within = self._trusted_windows(), f"{100 * self.tolerance:g}%"
        if good == len(self.edges) - 1:
            return f"The energies and the expansion can be trusted to {within} over the whole run."
        limits = [name for name, each in self.comparisons.items() if self._good_windows(each) == good]
        span = f"up to t = {self.edges[good]:.5g}. Then they change" if good else "at no time. They change"
        return f"The energies and the expansion can be trusted to {within} {span} with {' and with '.join(limits)}."

    def times(self) -> Table:
        rows = [{"series": name, **{test: self._times(agrees(each.series[name], self.tolerance))
                                    for test, each in self.comparisons.items()}}
                for name in next(iter(self.comparisons.values())).series]
        return Table("Times", rows, f"When each series agrees to {100 * self.tolerance:g}%, as means over windows of "
                     f"time. Energies under {ENERGY_FLOOR:.0%} of the total are not judged.")

    def wavenumbers(self) -> Table:
        rows = [{"t": f"{begin:.5g} to {end:.5g}"} for begin, end in zip(self.edges, self.edges[1:])]
        for name, spectrum in self.base.spectra.items():
            for row, mask in zip(rows, self._trusted_bins(name)):
                begin, end = max(stretches(mask), key=lambda span: span[1] - span[0], default=(0, 0))
                row[name] = f"{spectrum.k[begin]:.3g} to {spectrum.k[end - 1]:.3g}" if end else "none"
        return Table("Wavenumbers", rows, "The widest band of k in which, at a trusted time, all reruns agree to "
                     f"{100 * self.tolerance:g}% beyond twice the sampling noise of a bin, sqrt(2 / modes).")

    def record(self) -> dict[str, object]:
        return {"tolerance": self.tolerance, "window_edges": self.edges.tolist(),
                "trusted_until": float(self.edges[self._trusted_windows()]),
                "agrees_until": {name: float(self.edges[self._good_windows(each)])
                                 for name, each in self.comparisons.items()},
                "spectra": {name: {"k": spectrum.k.tolist(), "trusted": self._trusted_bins(name).tolist()}
                            for name, spectrum in self.base.spectra.items()}}

    def charts(self) -> Iterator["Chart"]:
        from ._drawing import Chart, Curve, Panel, draw_panels
        from ._labels import label

        t = np.repeat(self.edges, 2)[1:-1]
        curves = [Curve(name, t, np.repeat(np.expm1(each.core), 2)) for name, each in self.comparisons.items()]
        curves.append(Curve("tolerance", t, np.full_like(t, self.tolerance)))
        panel = Panel(label("t", "1/omega_star"), "relative difference", log=True, decades=10, curves=curves)
        yield Chart("convergence", "Convergence", "The largest change of an energy or of the expansion in each rerun. "
                    "The black line is the tolerance.", draw_panels([panel], ["base", *self.comparisons]))
