"""Which times and wavenumbers can be trusted, in tables and figures."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ._agreement import CORE, ENERGY_FLOOR, Comparison, Mask, agrees, measured_spectra, stretches, window_means
from ._files import Array
from ._inflation import is_final
from ._quantities import powers
from ._run import Run
from ._tables import Table

if TYPE_CHECKING:
    from ._drawing import Chart

_MOST_NAMED = 6


def _unbroken(mask: Mask) -> int:
    """The windows before the first disagreement: agreement after one is luck."""
    return int(np.cumprod(mask).sum())


@dataclass(frozen=True)
class Verdict:
    base: Run
    comparisons: Mapping[str, Comparison]
    edges: Array
    tolerance: float

    def _good_windows(self, comparison: Comparison) -> int:
        return _unbroken(agrees(comparison.core, self.tolerance))

    def _trusted_windows(self) -> int:
        return min(map(self._good_windows, self.comparisons.values()))

    def _resolved_bins(self, name: str) -> Mask:
        """Above these only the corners of the lattice have modes."""
        mask: Mask = self.base.spectra[name].k <= math.pi / self.base.units["dx"] * (1 + 1e-9)
        return mask

    def _trusted_bins(self, name: str) -> Mask:
        mask: Mask = np.all([agrees(each.spectra[name], self.tolerance) for each in self.comparisons.values()], axis=0)
        mask &= self._resolved_bins(name)
        mask[self._trusted_windows():] = False
        return mask

    def _all_or_none(self, holds_at_the_end: bool) -> int:
        """The windows for what is measured only at the end of the run."""
        count = len(self.edges) - 1
        return count if holds_at_the_end and self._trusted_windows() == count else 0

    @cached_property
    def _windows_of_series(self) -> dict[str, int]:
        """For how many each series can be trusted. None outlasts the energies."""
        counts = {}
        for name in next(iter(self.comparisons.values())).series:
            mask = np.all([agrees(each.series[name], self.tolerance) for each in self.comparisons.values()], axis=0)
            counts[name] = (self._all_or_none(mask[-1]) if is_final(name, self.base.series[name]) else
                            min(self._trusted_windows(), _unbroken(mask)))
        return counts

    def _windows_of_spectrum(self, name: str) -> int:
        """For how many the trusted bins hold at least half of its power, and the averages of its field agree."""
        spectrum, trusted, resolved = self.base.spectra[name], self._trusted_bins(name), self._resolved_bins(name)
        counts = [self._windows_of_series.get(name, self._trusted_windows())]
        with np.errstate(all="ignore"):
            for column in powers(spectrum):
                # The spectra are per ln k, and the bins even in k.
                power = np.nan_to_num(abs(window_means(spectrum.t, spectrum[column], self.edges)) / spectrum.k)
                counts.append(_unbroken(2 * (power * trusted).sum(axis=1) >= (power * resolved).sum(axis=1)))
        return self._all_or_none(min(counts) == len(trusted)) if is_final(name, spectrum) else min(counts)

    def _earlier_ends(self) -> dict[int, list[str]]:
        """What cannot be trusted for as long as the energies, by the number of windows for which it can."""
        ends = {f"the series {name}": count for name, count in self._windows_of_series.items() if name not in CORE}
        ends |= {f"the spectrum {name}": self._windows_of_spectrum(name) for name in measured_spectra(self.base)}
        return {count: [name for name in ends if ends[name] == count]
                for count in sorted(set(ends.values()) - {self._trusted_windows()})}

    def _span(self, windows: int) -> str:
        if windows == len(self.edges) - 1:
            return "over the whole run"
        return f"up to t = {self.edges[windows]:.5g}" if windows else "at no time"

    def _times(self, mask: Mask) -> str:
        return ", ".join(f"{self.edges[i]:.5g} to {self.edges[j]:.5g}" for i, j in stretches(mask)) or "never"

    def headline(self) -> str:
        """A line for each span of time, the shortest first, so that none is read as a verdict on the whole run."""
        good, earlier, within = self._trusted_windows(), self._earlier_ends(), f"{100 * self.tolerance:g}%"
        lines = [f"Not everything can be trusted to {within} for as long as the energies."] if earlier else []
        for count, names in earlier.items():
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            lines.append(f"Trusted {'only ' * bool(count)}{self._span(count)}: {', '.join(names[:_MOST_NAMED])}{more}.")
        core = f"The energies and the expansion can be trusted to {within} {self._span(good)}."
        if good < len(self.edges) - 1:
            limits = [name for name, each in self.comparisons.items() if self._good_windows(each) == good]
            core += f" {'Then they' if good else 'They'} change with {' and with '.join(limits)}."
        rest = (f"Energies under {ENERGY_FLOOR:.0%} of the total are not judged. The series and spectra that are not "
                "named here agree for as long, but a spectrum only in its band under Wavenumbers.")
        return "\n".join([*lines, core, *[rest] * bool(good)])

    def times(self) -> Table:
        rows = [{"series": name, **{test: self._times(agrees(each.series[name], self.tolerance))
                                    for test, each in self.comparisons.items()}}
                for name in next(iter(self.comparisons.values())).series]
        return Table("Times", rows, f"When each series agrees to {100 * self.tolerance:g}%, as means over windows of "
                     f"time. Energies under {ENERGY_FLOOR:.0%} of the total are not judged.")

    def wavenumbers(self) -> Table:
        rows = [{"t": f"{begin:.5g} to {end:.5g}"} for begin, end in zip(self.edges, self.edges[1:])]
        for name, spectrum in measured_spectra(self.base).items():
            for row, mask in zip(rows, self._trusted_bins(name)):
                begin, end = max(stretches(mask), key=lambda span: span[1] - span[0], default=(0, 0))
                row[name] = f"{spectrum.k[begin]:.3g} to {spectrum.k[end - 1]:.3g}" if end else "none"
                if is_final(name, spectrum) and row is not rows[-1]:
                    row[name] = ""
        return Table("Wavenumbers", rows, "The widest band of k in which, at a trusted time, all reruns agree to "
                     f"{100 * self.tolerance:g}% beyond twice the sampling noise of a bin, sqrt(2 / modes).")

    def record(self) -> dict[str, object]:
        return {"tolerance": self.tolerance, "window_edges": self.edges.tolist(),
                "trusted_until": float(self.edges[self._trusted_windows()]),
                "all_trusted_until": float(self.edges[min(self._earlier_ends(), default=self._trusted_windows())]),
                "series": {name: {"trusted_until": float(self.edges[count])}
                           for name, count in self._windows_of_series.items()},
                "agrees_until": {name: float(self.edges[self._good_windows(each)])
                                 for name, each in self.comparisons.items()},
                "spectra": {name: {"k": spectrum.k.tolist(), "trusted": self._trusted_bins(name).tolist(),
                                   "trusted_until": float(self.edges[self._windows_of_spectrum(name)])}
                            for name, spectrum in measured_spectra(self.base).items()}}

    def charts(self) -> Iterator["Chart"]:
        from ._drawing import Chart, Curve, Panel, draw_panels
        from ._labels import time_label

        t = np.repeat(self.edges, 2)[1:-1]
        curves = [Curve(name, t, np.repeat(np.expm1(each.core), 2)) for name, each in self.comparisons.items()]
        curves.append(Curve("tolerance", t, np.full_like(t, self.tolerance)))
        panel = Panel(time_label(self.base.series["energies"].units["t"], self.base), "relative difference", log=True,
                      decades=10, curves=curves, legend=["base", *self.comparisons])
        yield Chart("convergence", "Convergence", "The largest change of an energy or of the expansion in each rerun. "
                    "The black line is the tolerance.", draw_panels([panel]))
