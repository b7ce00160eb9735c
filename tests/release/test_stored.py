"""Runs that f5af626 wrote are loaded and resumed."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import templat
from outputs import datasets, is_output, is_row, numbers, rows

RUNS = ["scalars", "hdf5", "gauge", "axion", "global_strings", "local_strings", "text_model", "cpp_model"]
MODEL_FILES = {"text_model": "models/names.model", "cpp_model": "models/scalars.cpp"}
SNAPSHOTS = {"scalars": 3, "gauge": 2, "global_strings": 2, "text_model": 1}


def require_numbers_of_the_release(folder, part=1e-8):
    """Each column may differ by this part of its largest value."""
    for file, columns in json.loads(Path("resumed.json").read_text()).items():
        found = numbers(folder / file)
        for name, expected in columns.items():
            where = f"{file}/{name}"
            # Means that vanish, and the violations of constraints, hold only the rounding of numbers of order one.
            floor = 1e-10 if "gauss" in where else 1e-12 if "average" in where or "k_variance" in where else 0
            size = np.abs(np.nan_to_num(expected)).max(initial=0)
            assert np.shape(found[name]) == np.shape(expected), where
            np.testing.assert_allclose(found[name], expected, rtol=0, atol=part * size + floor, err_msg=where)


def first_rows(path, count):
    """The bytes up to the end of that many rows."""
    lines = path.read_bytes().splitlines(keepends=True)
    last = [position for position, line in enumerate(lines) if is_row(line.decode())][count - 1]
    return b"".join(lines[:last + 1])


def require_early_rows_kept(before, after):
    """Every output of `after` starts with the bytes that it had in `before`, up to the checkpoint."""
    checkpoint, = before.glob("*_backup.h5")
    saved_at = datasets(checkpoint)["tSave"][0] - 1e-9
    spectra_times = next(t for name, t in datasets(before / "run.h5").items()
                         if name.startswith("spectra/") and name.endswith("/t"))
    early_spectra = np.sum(spectra_times < saved_at)
    for old in filter(is_output, before.iterdir()):
        new = after / old.name
        if old.suffix == ".txt":
            count = (early_spectra * len(rows(old)) // len(spectra_times) if old.name.startswith("spectra")
                     else sum(row[0] < saved_at for row in rows(old)))
            assert count > 0 and first_rows(new, count) == first_rows(old, count), old.name
            continue
        old_values, new_values = datasets(old), datasets(new)
        for name, values in old_values.items():
            group, _, label = name.rpartition("/")
            if "snapshot" in old.name:
                count = len(values) * (float(label) < saved_at)
            else:
                count = np.sum(old_values.get(f"{group}/t", spectra_times) < saved_at)
            assert count == 0 or new_values[name][:count].tobytes() == values[:count].tobytes(), (old.name, name)


def require_loaded(folder, file="run.h5"):
    """`load` gives every column of the file."""
    run = templat.load(folder)
    stored = datasets(folder / file)
    assert stored
    for path, values in stored.items():
        kind, name, *errors, column = path.split("/")
        table = (run.series if kind == "averages" else run.spectra)[name]
        loaded = {**table.columns, "t": table.t, **({"k": table.k, **table.bins} if kind == "spectra" else {})}
        np.testing.assert_array_equal((table.errors if errors else loaded)[column], values, err_msg=path)
    return run


@pytest.mark.parametrize("name", RUNS)
def test_python_loads_a_stored_run(name, unpack):
    run = require_loaded(unpack(name))
    assert run.status == "finished" and run.parameters["baseSeed"] == "1"
    assert len(run.snapshots) == SNAPSHOTS.get(name, 0)
    for snapshot in run.snapshots.values():
        loaded = [snapshot.read(index) for index in range(len(snapshot.t))]
        stored = datasets(snapshot.path).values()
        assert loaded and all(any(np.array_equal(field, other) for other in stored) for field in loaded)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_keeps_its_early_rows_and_goes_on_as_in_the_release(name, unpack, program):
    folder = unpack(name)
    before = shutil.copytree(folder, Path("before"))
    moved_model = [f"modelFile={MODEL_FILES[name]}"] if name in MODEL_FILES else []
    program("resume", *folder.glob("*_backup.h5"), "tMax=6.6" if "strings" in name else "tMax=0.8", *moved_model)
    require_early_rows_kept(before, folder)
    require_numbers_of_the_release(folder)
    assert require_loaded(folder).status == "finished"


def test_a_stored_scan_keeps_its_finished_job_resumes_its_stopped_one_and_takes_a_new_seed(unpack, program):
    point = unpack("scan") / "q=3"
    before = shutil.copytree(point, Path("before"))
    assert [require_loaded(point / f"seed={seed}").status for seed in (1, 2)] == ["finished", "stopped"]
    require_loaded(point, "ensemble.h5")

    program("scan", "lphi4", "scan.in", "--vary", "q=3", "--jobs", 1, "--no-report", "-o", "scan", "--seeds", 3)
    for file in (before / "seed=1").iterdir():
        assert (point / "seed=1" / file.name).read_bytes() == file.read_bytes(), file.name
    # A job that started again would give the same rows, but its log would show it.
    assert "Done: 20000 steps" not in (point / "seed=2" / "log.txt").read_text()
    require_early_rows_kept(before / "seed=2", point / "seed=2")
    require_numbers_of_the_release(point.parent, part=1e-6)  # Rounding has 20000 steps to add up.
    assert [templat.load(point / f"seed={seed}").status for seed in (1, 2, 3)] == 3 * ["finished"]
    assert require_loaded(point, "ensemble.h5").series["energies"].errors
