"""Scans and convergence tests never mix two kinds of physics, and say what their runs warned of."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest

import templat
from templat._identity import first_difference
from test_scan import LAUNCHER, SCAN, rows_of, stand_in

SHORT = [*SCAN, "tMax=0.2"]


def write_table(rate, rows=5, path="a.txt"):
    Path(path).write_text("".join(f"{t} {1 + rate * t}\n" for t in range(rows)))
    return f"scaleFactorTable={path}"


def as_the_first_release_wrote(job):
    record = job / "run.in"
    text = re.sub(r"hash\..*\n|observableBins.*\n", "", record.read_text())
    record.write_text(text.replace("version 2", "version 1"))
    with h5py.File(job / "run.h5", "r+") as file:
        for key in (key for key in list(file["parameters"].attrs) if key.startswith(("hash.", "observableBins"))):
            del file["parameters"].attrs[key]


def test_a_key_that_is_new_or_gone_is_refused_against_any_run_in_the_folder(command):
    assert command(*SHORT, "--vary", "q=50", "--seeds", 1, "friction.phi=2")[0] == 0
    for words, message in ((["q=50", "--seeds", "2:2"], "have friction.phi = 2, and this command has no friction.phi"),
                           (["q=60", "friction.phi=2", "friction.chi=1"], "have no friction.chi")):
        code, said = command(*SHORT, "--vary", *words)
        assert code == 2 and message in said
    assert os.listdir("scan/q=50") and not Path("scan/q=60").exists() and not Path("scan/q=50/seed=2").exists()
    assert Path("scan/summary.csv").exists()


def test_a_table_may_move_and_gain_rows_but_not_change(command):
    assert command(*SHORT, write_table(1), "--seeds", 1, "maxWallTime=1e-9")[0] == 4
    code, said = command(*SHORT, write_table(2), "--seeds", 2)
    assert code == 2 and "a.txt had another content. Restore that file" in said
    Path("a.txt").unlink()
    assert command(*SHORT, write_table(1, 9, "moved.txt"), "--seeds", 2, "tBackupFreq=5")[0] == 0
    assert "resumed from" in Path("scan/ensemble/seed=1/lphi4.infos").read_text()


def test_a_table_that_is_edited_during_a_scan_is_found_before_any_mean(command, monkeypatch):
    words = [*SHORT, write_table(1), "--seeds", 2, "--jobs", 1]
    write_table(2, path="edited.txt")
    stand_in(monkeypatch, 'case "$*" in run*seed=2/*) mv edited.txt a.txt;; esac; exec "$REAL" "$@"')
    code, said = command(*words)
    assert code == 2 and "Restore it, remove scan/ensemble/seed=2, and repeat" in said
    assert not Path("scan/ensemble/ensemble.h5").exists()
    write_table(1)
    shutil.rmtree("scan/ensemble/seed=2")
    assert command(*words)[0] == 0


def test_a_convergence_test_refuses_an_edited_table_and_keeps_the_warnings_of_its_runs(command):
    words = ["converge", "lphi4", "N=8", "tMax=0.2", "tuning=off", "--tests", "dt", "--no-report", "tolerance=1"]
    code, said = command(*words, write_table(1))
    assert code == 0 and re.search("base +command line: tolerance is not used", said)
    kept = json.loads(Path("converge/convergence.json").read_text())["warnings"]
    assert "tolerance" in kept["base"][0] and not any("has no effect" in text for text in kept["dt halved"])
    code, said = command(*words, write_table(2))
    assert code == 2 and "a.txt had another content" in said


def test_a_job_of_the_first_release_has_no_digests_and_may_lack_a_default(command):
    words = [*SHORT, write_table(1), "--seeds"]
    assert command(*words, 1)[0] == 0
    as_the_first_release_wrote(Path("scan/ensemble/seed=1"))
    assert command(*words, 2, "observableBins=7")[0] == 2
    assert command(*words, 2)[0] == 0
    assert templat.load("scan/ensemble").status == "mean of 2"


@pytest.mark.parametrize("stored, wanted, key", [
    ({"modelFile": "a/m.cpp", "modelHash": "h1"}, {"modelFile": "b/m.cpp", "modelHash": "h1"}, None),
    ({"modelHash": "h1"}, {"modelHash": "h2"}, "modelHash"),
    ({"hash.modelHeaders": "h1"}, {"hash.modelHeaders": "h2"}, "hash.modelHeaders"),
    ({"load_file": "s.h5", "hash.load_file": "h1"}, {"load_file": "s.h5", "hash.load_file": "h2"}, "hash.load_file"),
    ({"load_file": "s.h5"}, {"load_file": "t.h5", "hash.load_file": "h2"}, "load_file"),
    ({"tuning": "off"}, {}, None)])
def test_a_file_is_known_by_its_content_where_both_sides_have_it(stored, wanted, key):
    difference = first_difference(("a/m.cpp", stored), ("b/m.cpp", wanted), ["tuning"], lambda settings: settings)
    assert (difference and difference.key) == key


def test_a_stopped_scan_leaves_no_summary_of_the_runs_before_it(command):
    assert command(*SHORT, "--seeds", 1)[0] == 0
    templat.plot(templat.Run(prefix="", model="", status="", parameters={}, units={}, spectra={}, series={
        "scale_factor": templat.load("scan/ensemble").series["scale_factor"]}), output="scan", formats=["png"])
    shutil.rmtree("scan/ensemble/seed=1")
    assert command(*SHORT, "q=7", "--seeds", 1, "maxWallTime=1e-9")[0] == 4
    assert not [path for path in Path("scan").rglob("*") if path.suffix in (".csv", ".html", ".png")]
    assert not Path("scan/ensemble/ensemble.h5").exists()


def test_the_tables_and_the_ensemble_have_the_warnings_of_the_runs_and_of_the_check(command, monkeypatch):
    stand_in(monkeypatch, 'case "$*" in check*dt=0.2*) echo "warning: only the check knows." >&2;; esac; '
             'exec "$REAL" "$@"')
    code, said = command(*SCAN, "q=1", "tMax=1", "tOutputFreq=0.2", "--vary", "dt=0.002,0.2", "--seeds", 1)
    assert code == 0 and re.search("dt = 0.2 +only the check knows", said)
    good, bad = rows_of("scan/runs.csv")
    own = templat.load("scan/dt=0.2/seed=1").warnings
    assert own and list(bad)[-1] == "warnings" and bad["warnings"] == " | ".join(["only the check knows.", *own])
    assert not good["warnings"] and not templat.load("scan/dt=0.002/seed=1").warnings
    assert [row["warnings"] for row in rows_of("scan/summary.csv")] == ["0", str(1 + len(own))]
    assert templat.load("scan/dt=0.2").warnings == ["only the check knows.", *own]


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM])
def test_a_signal_during_the_checks_ends_them_and_the_compiler_and_gives_the_code_4(monkeypatch, number):
    # The child stands for a compiler. It holds the pipe open for as long as it lives.
    stand_in(monkeypatch, 'case "$1" in check) sleep 60 >compiling;; esac')
    os.mkfifo("compiling")
    with subprocess.Popen([LAUNCHER, *SHORT, "--seeds", "2"], stderr=subprocess.PIPE, text=True) as scan:
        with open("compiling") as pipe:
            start = time.monotonic()
            scan.send_signal(number)
            assert not pipe.read() and time.monotonic() - start < 30
        assert "Traceback" not in scan.stderr.read()
    assert scan.returncode == 4 and not Path("scan").exists()


def test_paths_stay_as_typed(command):
    Path("q=Jan–Mar #1").mkdir()
    table = write_table(1, path="q=Jan–Mar #1/a × b.txt")
    shutil.copy(Path(__file__).parents[2] / "models/lphi4.in", "q=Jan–Mar #1/p.in")
    words = ["scan", "lphi4", "q=Jan–Mar #1/p.in", *SHORT[2:], table, "--vary", "q=5", "outputfile=64×64 #2"]
    assert command(*words, "--seeds", 1)[0] == 0
    assert command(*words, "--seeds", 2)[0] == 0
    assert templat.load("64×64 #2/q=5").parameters["scaleFactorTable"].endswith("q=Jan–Mar #1/a × b.txt")
