"""Equations that hold between the columns of a table, if the columns are what their places suggest.

Forks of CosmoLattice add, drop and move columns. A table without a header gets the usual names only if these hold.
"""

import re
from collections.abc import Callable, Mapping

import numpy as np

from ._files import Array
from ._run import Series

Table = Mapping[str, Array]  # With the column t.
Others = Mapping[str, Series]

_TOLERANCE = 1e-4  # A run in single precision writes 8 digits, and its sums keep fewer.


def _equal(x: Array, y: Array, scale: Array | float) -> bool:
    """Rows that are not finite, as those of a run that blew up, prove nothing."""
    return not np.any(abs(x - y) > _TOLERANCE * np.abs(scale))


def _at(t: Array, others: Others, name: str, column: str) -> Array:
    """A column of another series at these times, and nan where it has none."""
    if name not in others or column not in others[name].columns:
        return np.full_like(t, np.nan)
    times, counts = np.unique(others[name].t, return_counts=True)
    repeated = set(times[counts > 1].tolist())  # By runs that were appended.
    values = dict(zip(others[name].t.tolist(), others[name][column].tolist()))
    return np.array([np.nan if time in repeated else values.get(time, np.nan) for time in t.tolist()])


def _moments(table: Table, _: Others) -> bool:
    """The variance is the mean square less the squared mean."""
    columns = list(table.values())[1:]
    return all(_equal(spread**2, square - mean**2, square) and not np.any(spread < 0)
               for mean, square, spread in (columns[0:6:2], columns[1:6:2]))


def _norm(table: Table, _: Others) -> bool:
    mean, square, variance = list(table.values())[1:4]
    return _equal(abs(variance), square - mean**2, square)


def _scale_factor(table: Table, _: Others) -> bool:
    t, a, rate, hubble = (table[name] for name in ("t", "a", "aDot", "H"))
    # H = a'/a also holds with a and H exchanged, but only a has the slope a'.
    rise, forward = np.diff(t) * (rate[1:] + rate[:-1]) / 2, np.diff(t) > 0
    misfits = [np.nansum(abs(np.diff(column) - rise)[forward]) for column in (a, hubble)]
    return _equal(hubble * a, rate, rate) and bool(misfits[0] <= 2 * misfits[1])


def _friedmann(table: Table, _: Others) -> bool:
    if "LHS_friedmann" not in table:
        return True
    left, right = table["LHS_friedmann"], table["RHS_friedmann"]
    return _equal(table["rel_diff_friedmann"], (left - right) / (left + right), 1)


def _energies(table: Table, others: Others) -> bool:
    parts = np.array([table[name] for name in table if name not in ("t", "E_tot", "rhoNMC1", "rhoNMC2")])
    if not _equal(parts.sum(axis=0), table["E_tot"], abs(parts).sum(axis=0)):
        return False
    # The kinetic energy of each real scalar is <pi^2> / (2 a^(2 alpha)), with one alpha.
    t = table["t"]
    log_a = np.log(_at(t, others, "scale_factor", "a")) if "scale_factor" in others else np.zeros_like(t)
    for name in table:
        if field := re.fullmatch(r"E\^kin_scal(\d+)", name):
            logs = np.log(2 * table[name] / _at(t, others, f"scalar_{field[1]}", "<pi^2>"))
            known = np.isfinite(logs + log_a)
            fit = (logs * log_a)[known].sum() / ((log_a[known]**2).sum() or 1)
            if not _equal(logs[known], fit * log_a[known], 10):
                return False
    return True


def _waves(table: Table, others: Others) -> bool:
    total = _at(table["t"], others, "energies", "E_tot")
    return _equal(table["rhoGW_over_rho"] * total, table["rhoGW"], 100 * table["rhoGW"])


def _defects(table: Table, _: Others) -> bool:
    parts = np.array([table[name] for name in ("Ekin", "Egrad", "Epot", "EE", "EB") if name in table])
    return "Etot" not in table or _equal(parts.sum(axis=0), table["Etot"], abs(parts).sum(axis=0))


# Each is found by a column that it needs.
_RELATIONS: dict[str, Callable[[Table, Others], bool]] = {
    "<phi>": _moments, "<|E|>": _moments, "norm(phi)": _norm, "aDot": _scale_factor, "LHS_friedmann": _friedmann,
    "E_tot": _energies, "rhoGW": _waves, "Etot": _defects}


def can_be_tested(names: list[str]) -> bool:
    return any(name in _RELATIONS for name in names)


def relations_hold(names: list[str], rows: Array, others: Others) -> bool:
    """Whether the first columns of `rows` can be t and `names`."""
    table = dict(zip(["t", *names], rows.T))
    with np.errstate(all="ignore"):
        return all(holds(table, others) for name, holds in _RELATIONS.items() if name in table)


def obeys_friedmann(series: Others, alpha: float, f_star_in_planck_masses: float) -> bool:
    """Whether the run's right side of the Friedmann equation is a^(2 alpha + 2) (f_star / m_p)^2 rho / 3."""
    if not (constraint := series.get("energy_conservation")) or "RHS_friedmann" not in constraint.columns:
        return True
    a, energy = _at(constraint.t, series, "scale_factor", "a"), _at(constraint.t, series, "energies", "E_tot")
    with np.errstate(all="ignore"):
        ratios = a**(2 * alpha + 2) * f_star_in_planck_masses**2 * energy / 3 / constraint["RHS_friedmann"]
    ratios = ratios[np.isfinite(ratios)]
    return not ratios.size or bool(np.median(abs(ratios - 1)) < 0.01)
