"""Units, which the files give as text such as "f_star^2 omega_star^2", and their conversion to powers of GeV."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from ._errors import InputError
from ._files import Array
from ._inflation import counts_efolds
from ._run import LinearTheory, Named, Run, Series, Spectrum

S = TypeVar("S", bound=Series)

ENERGY_UNIT = "f_star^2 omega_star^2"
UNCONVERTED = "program units"
_SCALES = ("f_star", "omega_star")
_FACTOR = re.compile(r"(f_star|omega_star|GeV)(?:\^(-?\d{1,2}(?:\.\d+)?))?")


def powers_of(unit: str) -> dict[str, float] | None:
    """The power of f_star, omega_star and GeV in a unit; None if it is unknown or holds anything else."""
    if whole := re.fullmatch(r"\((.*)\)\^(\d)", unit):
        inner = powers_of(whole[1])
        return inner and {name: power * int(whole[2]) for name, power in inner.items()}
    if not unit.strip() or unit.count("/") > 1:
        return None
    powers: dict[str, float] = {}
    for sign, part in zip((1, -1), unit.split("/")):
        for word in part.replace("*", " ").split():
            if factor := _FACTOR.fullmatch(word):
                powers[factor[1]] = powers.get(factor[1], 0) + sign * float(factor[2] or 1)
            elif word != "1":
                return None
    return {name: power for name, power in powers.items() if power}


def require_known_units(runs: Mapping[str, Run]) -> None:
    for run in runs.values():
        if not {"alpha", "f_star_GeV", "omega_star_GeV"} <= run.units.keys():
            raise InputError(f"{run.prefix}: its files do not say what f_star and omega_star are in GeV, so it has no "
                             "physical units. Plot it in program units, or add alpha, f_star_GeV and omega_star_GeV "
                             "to the units of the loaded run.")
    if len({run.units["alpha"] for run in runs.values()}) > 1:
        raise InputError("these runs have different alpha, so their times are different physical quantities. Plot "
                         "them apart, or in program units.")
    if len({counts_efolds(run.parameters) for run in runs.values()}) > 1:
        raise InputError("only some of these runs have clock = efolds, so their times are different quantities. Plot "
                         "them apart, or in program units.")


def to_gev(unit: str, run: Run, is_size: bool = False) -> tuple[float, str]:
    """The factor that takes a value to a power of GeV, and that unit. f_star may be negative, but a size is not."""
    if (powers := powers_of(unit)) is None:
        return 1.0, unit or UNCONVERTED
    factor = 1.0
    for name in _SCALES:
        scale, power = run.units[f"{name}_GeV"], powers.get(name, 0)
        factor *= abs(scale)**power * (-1 if scale < 0 and power % 2 == 1 and not is_size else 1)
    total = sum(powers.values())
    return factor, f"GeV^{total:g}" if total else "1"


def _converted(name: str, series: S, run: Run) -> S:
    scales = {column: to_gev(unit, run, name.startswith("norm") or column.startswith("rms"))
              for column, unit in ({column: "" for column in ("t", "k", *series.columns)} | {**series.units}).items()}
    if name.endswith("_diffusion"):  # The time of a gradient flow is not a time of the universe.
        scales["t"] = 1.0, UNCONVERTED

    def scaled(columns: Mapping[str, Array]) -> Named[Array]:
        return Named({column: values * scales.get(column, (1.0, ""))[0] for column, values in columns.items()})

    of_bins = {"k": series.k * scales["k"][0], "bins": scaled(series.bins)} if isinstance(series, Spectrum) else {}
    return replace(series, t=series.t * scales["t"][0], columns=scaled(series.columns),
                   errors={column: abs(values) for column, values in scaled(series.errors).items()},
                   units=Named({column: unit for column, (_, unit) in scales.items()}), **of_bins)


def _converted_theory(theory: LinearTheory, run: Run) -> LinearTheory:
    scales = {table: {column: to_gev(unit, run) for column, unit in units.items()}
              for table, units in theory.units.items()}
    tables = {table: Named({column: values * scales[table][column][0]
                            for column, values in getattr(theory, table).items()}) for table in scales}
    units = {table: {column: unit for column, (_, unit) in each.items()} for table, each in scales.items()}
    return replace(theory, units=units, **tables)


def in_gev(runs: Mapping[str, Run]) -> dict[str, Run]:
    """With their results in powers of GeV, but for snapshots and catalogues, which are converted as they are drawn."""
    require_known_units(runs)
    return {who: replace(run, series=Named({name: _converted(name, each, run) for name, each in run.series.items()}),
                         spectra=Named({name: _converted(name, each, run) for name, each in run.spectra.items()}),
                         tables=Named({name: _converted(name, each, run) for name, each in run.tables.items()}),
                         linear=run.linear and _converted_theory(run.linear, run))
            for who, run in runs.items()}
