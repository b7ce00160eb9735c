"""Linear theory, from the compiled part or from the files of `templat linear`."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ._errors import InputError
from ._files import Array, PathLike, read_text, require_known_version
from ._keys import words_for
from ._run import LinearTheory, Named
from ._session import Communicator, give_warning, model_word, new_session

Column = tuple[str, str, Sequence[float]]  # Its name, its unit and its values.

LINEAR_FILE = re.compile(r"(.*)linear_(?:background|spectrum|pivot|floquet)\.txt", re.DOTALL)
_OF_SPECTRA = {"k": "omega_star", "P_R": "1", "P_S": "1", "P_t": "1", "n_s": "1", "r": "1"}
# The columns that each table begins with, and the units of those that follow for each field.
_LAYOUTS: dict[str, tuple[dict[str, str], list[str]]] = {
    "background": ({"efolds": "1", "H": "omega_star", "epsilon": "1"}, ["f_star", "f_star omega_star"]),
    "spectrum": (_OF_SPECTRA, []),
    "pivot": (_OF_SPECTRA, []),
    "floquet": ({"amplitude": "f_star", "k": "omega_star", "mu": "omega_star"}, ["omega_star"]),
}


def linear(model: PathLike, *, comm: Communicator | None = None, keys: Mapping[str, object] | None = None,
           **more_keys: object) -> LinearTheory:
    """Does what `templat linear` does: solves the background and the linear modes of a model, with no lattice.

    ```python
    theory = templat.linear("examples/starobinsky.model", pivotEfolds=60)
    print(theory.pivot["n_s"], theory.pivot["r"])
    ```

    The arguments are those of `Simulation`. It writes files only if `outputfile` is given. Bad input raises
    `InputError`, and doubts about the results are given as `RunWarning`.
    """
    words = words_for(keys, more_keys)
    session = new_session(comm)
    try:
        tables = session.linear(model_word(session, model), words)
    finally:
        lines = session.take_warnings()
        session.close()
        for line in lines:
            give_warning(line)
    return _theory({name.removeprefix("linear_"): columns for name, columns in tables.items()}, lines)


def read_linear(files: Mapping[str, Path]) -> LinearTheory | None:
    """From those of a run's `files` that `templat linear` wrote, if there are any."""
    tables = {}
    for name in _LAYOUTS:
        try:
            if (path := files.get(f"linear_{name}.txt")) and (columns := _read_columns(name, path)):
                tables[name] = columns
        except (InputError, OSError) as error:  # The run beside it is still of use.
            warnings.warn(str(error))
    return _theory(tables, []) if tables else None


def _read_columns(name: str, path: Path) -> list[Column]:
    """A file that templat did not write gives no columns."""
    if not (found := re.match(r"# templat \S+, format version (\d+)\n#(.*)\n", text := read_text(path))):
        return []
    require_known_version(path, int(found[1]))
    (first, of_each_field), names = _LAYOUTS[name], found[2].split()
    fields = (len(names) - len(first)) // max(len(of_each_field), 1)
    units = [*first.values(), *(unit for unit in of_each_field for _ in range(fields))]
    cure = "so it is left out. Repeat templat linear."
    if names[:len(first)] != list(first) or len(units) != len(names):
        raise InputError(f"{path}:2: the file does not have the usual columns, {cure}")
    rows = []
    for number, line in enumerate(text[found.end():].rstrip().split("\n"), 3):
        try:
            rows.append([float(word) for word, _ in zip(line.split(), names, strict=True)])
        except ValueError:
            raise InputError(f"{path}:{number}: the file lacks a row of {len(names)} numbers here, {cure}") from None
    return list(zip(names, units, zip(*rows)))


def _distinct(names: Sequence[str]) -> list[str]:
    """A field may have the name of an earlier column."""
    distinct: list[str] = []
    for place, name in enumerate(names):
        while name in distinct or (name != names[place] and name in names):
            name += "_"
        distinct.append(name)
    return distinct


def _on_grid(floquet: Mapping[str, Array]) -> Named[Array]:
    """The file runs through the same rising wavenumbers for each amplitude."""
    if not floquet:
        return Named()
    amplitude, k = floquet["amplitude"], floquet["k"]
    count = np.gcd.reduce([len(k), *(np.flatnonzero((np.diff(amplitude) != 0) | (np.diff(k) < 0)) + 1)])
    return Named({name: values.reshape(-1, count) for name, values in floquet.items()}
                 | {"amplitude": amplitude[::count], "k": k[:count]})


def _theory(tables: Mapping[str, Sequence[Column]], warned: Sequence[str]) -> LinearTheory:
    values: dict[str, Named[Array]] = {name: Named() for name in _LAYOUTS}
    units: Named[Named[str]] = Named({name: Named() for name in _LAYOUTS})
    for table, columns in tables.items():
        for name, (_, unit, numbers) in zip(_distinct([column[0] for column in columns]), columns):
            values[table][name], units[table][name] = np.array(numbers, dtype=np.float64), unit
    return LinearTheory(background=values["background"], spectrum=values["spectrum"],
                        pivot=Named({name: float(numbers[0]) for name, numbers in values["pivot"].items()}),
                        floquet=_on_grid(values["floquet"]), units=units, warnings=warned)
