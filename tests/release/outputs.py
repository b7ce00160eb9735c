"""Reads the numbers in a run's files without the package under test. As a script, it prints those of a folder."""

import json
import sys
from pathlib import Path

import h5py


def datasets(path):
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        return {name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)}


def is_row(line):
    """Headers and the blank lines between blocks are not."""
    return bool(line.strip()) and not line.startswith("#") and ":" not in line


def rows(path):
    return [[float(word) for word in line.split()] for line in path.read_text().splitlines() if is_row(line)]


def is_output(path):
    return path.name.startswith(("average", "spectra", "run.h5", "ensemble.h5")) or "snapshot" in path.name


def numbers(path):
    """A text file's columns by their position, or an HDF5 file's datasets by their name."""
    if path.suffix == ".txt":
        return {str(position): column for position, column in enumerate(zip(*rows(path)))}
    return {name: values.tolist() for name, values in datasets(path).items()}


def numbers_in(folder):
    return {str(file.relative_to(folder)): numbers(file) for file in sorted(folder.rglob("*")) if is_output(file)}


if __name__ == "__main__":
    json.dump(numbers_in(Path(sys.argv[1])), sys.stdout)
