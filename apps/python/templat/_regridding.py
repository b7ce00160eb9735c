"""The lattices that a run moves through, as its keys give them."""

import math
from collections.abc import Mapping


def _numbers(parameters: Mapping[str, str], key: str) -> list[float]:
    return [float(word) for word in parameters.get(key, "").split()]


def is_regridded(parameters: Mapping[str, str]) -> bool:
    """A model may have a parameter called regridN, but only the program's key brings the other two."""
    return {"regridN", "regridTimes", "regridDt"} <= parameters.keys()


def move_times(parameters: Mapping[str, str]) -> list[float]:
    """Each move is made at the step that is nearest to its time."""
    return _numbers(parameters, "regridTimes") if is_regridded(parameters) else []


def side_at(parameters: Mapping[str, str], t: float) -> int:
    """The N of what a regridded run wrote at the time `t`. Output at the time of a move follows that move."""
    steps = _numbers(parameters, "dt") + _numbers(parameters, "regridDt")
    moves = sum(time < t + dt / 2 for time, dt in zip(move_times(parameters), steps))
    return int((_numbers(parameters, "N") + _numbers(parameters, "regridN"))[moves])


def with_first_dx(units: Mapping[str, float], parameters: Mapping[str, str]) -> dict[str, float]:
    """With the dx that goes with the key N. run.h5 has that of the lattice on which the run last began or resumed."""
    first = {"dx": 2 * math.pi / units["kIR"] / int(parameters["N"])} if is_regridded(parameters) else {}
    return {**units, **first}
