import csv
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat
from templat._grid import points_of
from templat._program import find_program

LAUNCHER = Path(templat.__file__).parent.parent / "templat-python"
SCAN = ["scan", "lphi4", "N=8", "tuning=off", "--no-report", "--jobs", "2"]


def rows_of(path):
    version, *lines = Path(path).read_text().splitlines()
    assert "format version 1" in version
    return list(csv.DictReader(lines))


def test_a_scan_averages_its_seeds_and_keeps_finished_runs_when_extended(command):
    words = [*SCAN, "tMax=1", "--vary", "q=50,100", "-o", "a b#c"]
    assert command(*words, "--seeds", 1)[0] == 0
    code, said = command(*words, "--seeds", 2)
    assert code == 0 and "2 of 4 runs to do" in said
    assert [(row["q"], row["seed"], row["status"]) for row in rows_of("a b#c/runs.csv")] == [
        (q, seed, "finished") for q in ("50", "100") for seed in "12"]

    # For two values, the standard error of the mean is half their distance.
    mean = templat.load("a b#c/q=100")
    assert mean.parameters["q"] == "100"
    x, y = (np.loadtxt(f"a b#c/q=100/seed={seed}/average_scalar_1.txt")[:, 5] for seed in "12")
    assert_allclose(mean.series["scalar_1"]["rms(phi)"], (x + y) / 2, 1e-13)
    assert_allclose(mean.series["scalar_1"].errors["rms(phi)"], abs(x - y) / 2, 1e-9)
    x, y = (templat.load(f"a b#c/q=100/seed={seed}").spectra["scalar_1"]["phi"] for seed in "12")
    assert_allclose(mean.spectra["scalar_1"].errors["phi"], abs(x - y) / 2, 1e-9)
    x, y = (float(row["gradient_share"]) for row in rows_of("a b#c/runs.csv")[2:])
    summary = rows_of("a b#c/summary.csv")[1]
    assert_allclose([float(summary["gradient_share"]), float(summary["gradient_share_error"])],
                    [(x + y) / 2, abs(x - y) / 2])

    code, said = command(*words, "--seeds", 2, "kIR=0.5")
    assert code == 2 and "have kIR = 0.7, not 0.5" in said


def test_a_stopped_scan_on_two_ranks_resumes_with_its_drawn_seed(command):
    words = [*SCAN, "tMax=5", "--vary", "q=100"]
    assert command(*words, "maxWallTime=1e-9", "--ranks", 2, "--launcher", os.environ["TEMPLAT_TEST_MPIEXEC"])[0] == 4
    (directory,) = Path("scan/q=100").iterdir()
    assert "on 2 ranks" in (directory / "log.txt").read_text()
    assert command(*words)[0] == 0
    assert list(Path("scan/q=100").glob("seed=*")) == [directory]
    assert "resumed from" in (directory / "lphi4.infos").read_text()
    assert_allclose(templat.load(directory).series["energies"].t, np.arange(26) * 0.2)


def test_a_running_scan_can_be_read_but_not_doubled_and_stops_on_a_signal(command):
    words = [*SCAN, "tMax=1e7", "tOutputFreq=10", "tOutputInfreq=100", "--seeds", "3"]
    with subprocess.Popen([LAUNCHER, *words], stdout=subprocess.DEVNULL) as scan:
        try:
            while not all(Path(f"scan/ensemble/seed={seed}/run.h5").exists() for seed in "12"):
                assert scan.poll() is None
                time.sleep(0.05)
            assert templat.load("scan/ensemble/seed=1").status == "running"
            code, said = command(*words)
            assert code == 2 and "still going" in said
        finally:
            scan.send_signal(signal.SIGTERM)
    assert scan.returncode == 4
    assert sorted(path.parent.name for path in Path("scan").rglob("*_backup.h5")) == ["seed=1", "seed=2"]


def stand_in(monkeypatch, script):
    Path("stand-in").write_text(f"#!/bin/sh\n{script}\n")
    Path("stand-in").chmod(0o755)
    monkeypatch.setenv("REAL", os.environ["TEMPLAT_PROGRAM"])
    monkeypatch.setenv("TEMPLAT_PROGRAM", os.path.abspath("stand-in"))


def test_a_failed_run_is_named_and_left_out_of_the_mean(command, monkeypatch):
    stand_in(monkeypatch,
             'case "$*" in run*seed=1/*) echo "error: the disk is full."; exit 3;; esac; exec "$REAL" "$@"')
    code, said = command(*SCAN, "tMax=0.2", "--seeds", 2)
    assert code == 3 and "seed = 1: failed with the code 3: the disk is full." in said
    assert_array_equal(*(templat.load(path).series["scalar_1"]["rms(phi)"]
                         for path in ("scan/ensemble", "scan/ensemble/seed=2")))


@pytest.mark.parametrize("ranks, shares", [(1, ["4", "5", "6", "7"]), (2, ["4,5", "6,7"])])
def test_each_run_gets_gpus_of_its_own(monkeypatch, ranks, shares):
    stand_in(monkeypatch, 'echo "Kokkos    4.7.0, Cuda"')
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    slots = find_program(None, ranks, os.environ["TEMPLAT_TEST_MPIEXEC"]).slots
    assert [slot["CUDA_VISIBLE_DEVICES"] for slot in slots] == shares


def test_ranges_include_both_ends():
    assert points_of(["q=1:100:3:log", "N=8:16:2"], 1) == [{"q": q, "N": n} for q in ("1", "10", "100")
                                                           for n in ("8", "16")]


@pytest.mark.parametrize("words, message", [
    ([], "nothing to scan"), (["--vary", "q"], "names no key"), (["--vary", "q=1,1"], "repeated"),
    (["--vary", "q=1:2"], "not a range"), (["--vary", "q=1:2:999999999"], "Ask for 1 to"),
    (["--seeds", "0:3"], "includes 0"), (["--vary", "dt=0.01,0.2"], "at dt = 0.2: "),
])
def test_a_bad_grid_is_refused_before_anything_runs(command, words, message):
    code, said = command(*SCAN, *words)
    assert code == 2 and message in said
    assert not Path("scan").exists()
