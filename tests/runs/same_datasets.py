"""Exits with 1 unless the named HDF5 files hold the same datasets in two directories."""

import sys
from pathlib import Path

import h5py


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        for name in names:
            if isinstance(file[name], h5py.Dataset):
                found[name] = file[name][...].tobytes()
    return found


first, second, *files = sys.argv[1:]
for name in files:
    expected = datasets(Path(first, name))
    if not expected or datasets(Path(second, name)) != expected:
        sys.exit(f"{name} differs")
