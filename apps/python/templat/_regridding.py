"""The lattices that a run moves through, as its keys give them."""

from collections.abc import Mapping


def _numbers(parameters: Mapping[str, str], key: str) -> list[float]:
    return [float(word) for word in parameters.get(key, "").split()]


def is_regridded(parameters: Mapping[str, str]) -> bool:
    """A model may have a parameter called regridN, but only the program's key brings the other two."""
    return {"regridN", "regridTimes", "regridDt"} <= parameters.keys()


def side_at(parameters: Mapping[str, str], t: float) -> int:
    """The N of what a regridded run wrote at the time `t`. A move precedes the output of its nearest step."""
    steps = _numbers(parameters, "dt") + _numbers(parameters, "regridDt")
    moves = sum(time < t + dt / 2 for time, dt in zip(_numbers(parameters, "regridTimes"), steps))
    return int((_numbers(parameters, "N") + _numbers(parameters, "regridN"))[moves])
