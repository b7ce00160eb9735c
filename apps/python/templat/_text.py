"""The text tables of CosmoLattice 1.3 and 2.0, which templat writes too."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ._columns import BIN_UNITS, Columns, SeriesContext, series_columns, series_units, spectrum_columns, time_unit
from ._description import Description
from ._errors import InputError
from ._files import Array, read_text
from ._regridding import is_regridded
from ._run import Named, Series, Spectrum
from ._shells import shells_of

# CosmoLattice 1.3 has blanks within these names, and calls means variances.
_OLD_HEADERS = {"var(LHS - RHS)_over_var(LHS + RHS)": "av|LHS-RHS|_over_av|LHS+RHS|", "var(LHS)": "av|LHS|",
                "var(RHS)": "av|RHS|"}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass
class _Table:
    comments: list[list[str]] = field(default_factory=list)
    """The words of each line above the first row."""
    rows: list[list[float]] = field(default_factory=list)
    ends: list[tuple[int, int]] = field(default_factory=list)
    """The line number and the count of rows at the end of each closed block."""

    def add_comment(self, line: str, where: str) -> None:
        for old, new in _OLD_HEADERS.items():
            line = line.replace(old, new)
        words = line.strip().lstrip("#").split()
        if not self.rows:
            self.comments.append(words)
        elif words[:1] == ["t"] and words not in self.comments and ["t"] in (each[:1] for each in self.comments):
            raise InputError(f"{where}: this header differs from the first, so the file holds two kinds of table. "
                             "Move the rest to another directory.")

    def add_row(self, words: list[str], where: str) -> None:
        try:
            row = [float(word) for word in words]
        except ValueError as error:
            raise InputError(f"{where}: {error}. A row is numbers with blanks between. Remove or repair it.") from None
        if self.rows and len(row) != len(self.rows[0]):
            raise InputError(f"{where}: this row has {len(row)} columns, and the first has {len(self.rows[0])}. Remove "
                             "or repair it. If different runs were appended, move the later rows to another directory.")
        self.rows.append(row)


def _is_comment(words: list[str], above_the_rows: bool) -> bool:
    if words[0].startswith("#"):
        return not _SPREADSHEET_ERROR.fullmatch(words[0])
    # A header need not have a #.
    return words[0].startswith("1:") or words[0] in ("t", "tSpectra") or (
        above_the_rows and not any(re.match(r"[-+.]*(\d|nan$|inf$)", word, re.IGNORECASE) for word in words))


def _read_table(path: Path, description: Description) -> _Table:
    table = _Table()
    # What follows the last line break is a row that a running job has half written.
    *lines, rest = read_text(path).split("\n")
    for number, line in enumerate(lines, 1):
        if not (words := line.split()):
            if len(table.rows) > (table.ends[-1][1] if table.ends else 0):
                table.ends.append((number, len(table.rows)))
        elif _is_comment(words, not table.rows):
            table.add_comment(line, f"{path}:{number}")
        else:
            table.add_row(words, f"{path}:{number}")
    if description.has_ended and rest.strip() and not rest.startswith("#"):
        warnings.warn(f"{path}:{len(lines) + 1}: this row is left out, since it may have been cut short. If it is "
                      "whole, end it with a line break.")
    return table


def read_times(path: Path, description: Description) -> Array:
    rows = _read_table(path, description).rows
    if rows and len(rows[0]) > 1:
        raise InputError(f"{path} has {len(rows[0])} columns. Keep only that of the times.")
    return np.array(rows, dtype=np.float64).ravel()


def read_series(paths: Mapping[str, Path], description: Description) -> Named[Series]:
    found: dict[str, Series] = {}
    context = SeriesContext(description, paths, found)
    # The energies are tested against the fields and the scale factor, and the waves against the energies.
    for name in sorted(paths, key=lambda name: (name.startswith("energies"), name)):
        table = _read_table(paths[name], description)
        rows = np.array(table.rows, dtype=np.float64)
        if table.rows and (places := series_columns(paths[name], name, table.comments, rows, context)):
            t = rows[:, places.pop("t")]
            units = {"t": time_unit(description, name), **series_units(name, places, description)}
            found[name] = Series(t=t, columns=Named({column: rows[:, j] for column, j in places.items()}),
                                 units=Named(units))
    return Named({name: found[name] for name in paths if name in found})


def _blocks_of(path: Path, table: _Table, description: Description) -> Array:
    """Times x bins x columns."""
    size = table.ends[0][1] if table.ends else len(table.rows) + 1
    for block, (line, end) in enumerate(table.ends, 1):
        if end != block * size:
            raise InputError(f"{path}:{line}: the block that ends here does not have the {size} rows of the first. "
                             "If runs on different lattices were appended, split the file.")
    count = len(table.rows) // size
    if description.has_ended and len(table.rows) > count * size:
        warnings.warn(f"{path}: the last block is left out, since it may have been cut short. If it is whole, end it "
                      "with an empty line.")
    return np.array(table.rows[:count * size], dtype=np.float64).reshape(count, size, len(table.rows[0]))


def _blocks_on_all_bins(name: str, path: Path, table: _Table, description: Description) -> tuple[Array, Columns]:
    """For a run that moved between lattices: on the bins of the finest, with NaN where a coarser one has none."""
    blocks = np.split(np.array(table.rows, dtype=np.float64), [end for _, end in table.ends])[:-1]
    finest = max(blocks, key=lambda block: float(block[:, -1].sum()))  # That column counts the modes.
    units = spectrum_columns(path, name, table.comments, finest[None], description)
    width = 1 if name.startswith("ON_") else description.number("deltaKBin")

    def bins_of(block: Array) -> Array:
        """The first column may be the mean k of a bin, which differs between lattices."""
        return shells_of(block[:, 0] / description.lattice_units()["kIR"], width)

    padded = np.array([np.where([column in BIN_UNITS for column in units], finest, np.nan)] * len(blocks))
    values = [j for j, column in enumerate(units) if column not in BIN_UNITS]
    for target, block, (line, _) in zip(padded, blocks, table.ends):
        if not np.isin(bins_of(block), bins_of(finest)).all():
            raise InputError(f"{path}:{line}: the block that ends here has bins that the run's finest lattice lacks. "
                             "If runs in different boxes were appended, split the file.")
        target[np.searchsorted(bins_of(finest), bins_of(block))[:, None], values] = block[:, values]
    return padded, units


def read_spectrum(name: str, path: Path, times: Array | None, description: Description) -> Spectrum | None:
    table = _read_table(path, description)
    if table.ends and is_regridded(description.parameters):
        blocks, units = _blocks_on_all_bins(name, path, table, description)
    elif table.rows and len(blocks := _blocks_of(path, table, description)):
        units = spectrum_columns(path, name, table.comments, blocks, description)
    else:
        return None
    columns = Named(zip(units, blocks.transpose(2, 0, 1)))
    bins = Named({column: columns.pop(column) for column in BIN_UNITS if column in columns})
    k = np.nan_to_num(bins.get("k", np.zeros((1, 1))))  # The mean of an empty bin may be 0 or nan.
    if not columns or not k.any() or np.any(np.diff(k[0][k[0] != 0]) < 0):
        warnings.warn(f"{path} is left out, since it does not have a column of rising wavenumbers and one of values. "
                      "Make its first line a # and the name of each column, with k for the wavenumbers.")
        return None
    if not np.allclose(k, k[0], 1e-5, 0):
        raise InputError(f"{path}: the wavenumbers differ between the blocks. If runs on different lattices were "
                         "appended, split the file.")
    count = len(blocks)
    t = np.arange(count, dtype=np.float64) if times is None else description.times_of_spectrum(name, count, times)
    return Spectrum(t=t, k=bins.pop("k")[0], bins=Named({column: values[0] for column, values in bins.items()}),
                    columns=Named({column: values[:len(t)] for column, values in columns.items()}),
                    units=Named({"t": "block" if times is None else time_unit(description), **units}))


def read_final_table(path: Path, units: Mapping[str, str], times: Array | None,
                     description: Description) -> Series | None:
    """Of a file with these columns, and with a block for each of the last of the `times` at which the run ended."""
    table = _read_table(path, description)
    if not table.rows or not len(blocks := _blocks_of(path, table, description)):
        return None
    if blocks.shape[2] != len(units):
        warnings.warn(f"{path} is left out, since it has {blocks.shape[2]} columns in place of {len(units)}.")
        return None
    is_timed = times is not None and len(times) >= len(blocks)
    t = times[-len(blocks):] if times is not None and is_timed else np.arange(len(blocks), dtype=np.float64)
    return Series(t=t, columns=Named(zip(units, blocks.transpose(2, 0, 1))),
                  units=Named({"t": time_unit(description) if is_timed else "block", **units}))
