"""Files as users type them, and as CosmoLattice 2.0 writes them."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import templat

ROOT = Path(__file__).resolve().parent.parent.parent
REFERENCE = ROOT / "tests/runs/reference/v2.0"
RUN = ["run", "lphi4", "N=4", "tMax=0.2"]
# These differ on purpose: see docs/from-cosmolattice.md.
OTHER_COLUMNS = r"av\|LHS-RHS.*|var\(norm.*|areaDW|rhoGW.*"
OTHER_SPECTRA = r"chiral_.*|ON_.*"


def continue_peer(program, case, state, *words):
    (infos,) = case.glob("*.infos")
    program("run", infos.stem, f"input={case}/run.in", f"load_file={state}", "outputfile=out", "save_dir=out", *words)
    return next(Path("out").glob("*_DATE_*"))


@pytest.mark.parametrize("case", sorted(filter(Path.is_dir, REFERENCE.iterdir())), ids=lambda path: path.name)
def test_a_save_file_of_cosmolattice_2_goes_on_as_it_does_there(program, case):
    with h5py.File(continue_peer(program, case, case / "start.h5")) as ours, h5py.File(case / "end.h5") as peer:
        leapfrogs = b"evolver=LF" in list(peer["Parameters"])
        for name in (name for name in peer if name.endswith("(x)") and (leapfrogs or not name.startswith("piGWs"))):
            assert_allclose(ours[name], peer[name], rtol=0, atol=1e-13 * np.abs(peer[name]).max(), err_msg=name)
    found, expected = templat.load("out"), templat.load(case)
    for name, series in expected.series.items():
        for column, values in series.columns.items():
            ours = found.series[name][column][:len(values)]
            # Residuals are rounding on both sides. The peer takes a spread from the mean square, and loses digits.
            scale = 1 if re.match("rel_diff|energy_cons", column) else np.abs(values).max()
            if re.fullmatch(r"rms\((phi|pi)\)", column):
                ours, values, scale = ours**2, values**2, series[f"<{column[4:-1]}^2>"].max()
            if not re.fullmatch(OTHER_COLUMNS, column):
                assert_allclose(ours, values, rtol=0, atol=2e-10 * scale + 1e-13 * name.startswith("gauss") + 1e-16,
                                err_msg=f"{name} {column}")
    for name, spectrum in expected.spectra.items():
        for column, values in spectrum.columns.items():
            tolerance = 1e-7 if (case.name, name) == ("nmc-rk2", "scalar_0") else 1e-11
            if not re.fullmatch(OTHER_SPECTRA, name):
                assert_allclose(found.spectra[name][column][:len(values)], values, rtol=0, err_msg=f"{name} {column}",
                                atol=tolerance * values.max())


@pytest.mark.parametrize("cutoff", ["inf", "-inf", "1.79769e+308", "1.7977e+308"])
def test_a_recorded_default_may_be_infinite(program, cutoff):
    shutil.copy(REFERENCE / "nmc-rk2/start.h5", ".")
    with h5py.File("start.h5", "r+") as file:
        file["Parameters"][...] = [b"kCutOff=" + cutoff.encode() if entry.startswith(b"kCutOff=") else entry
                                   for entry in file["Parameters"]]
    continue_peer(program, REFERENCE / "nmc-rk2", "start.h5")
    assert templat.load("out").parameters["kCutOff"] == "-1"


@pytest.mark.parametrize("name", ["64×64", "Jan–Mar", "run#2", "a //b", "10\u202fam", "x “y” z"])
def test_paths_stay_as_typed(program, name):
    Path(name).mkdir(parents=True)
    Path(name, "a.txt").write_text("0 1\n9 2\n")
    settings = f'outputfile = "{name}" # quoted\nscaleFactorTable\t=\t“{name}/a.txt”\ntMax = 2×0.1\n'
    Path(name, "p.in").write_text((ROOT / "models/lphi4.in").read_text().replace("tMax = 10", settings))
    Path("resolved.in").write_text(program("check", "lphi4", f"input={name}/p.in", "N=4", "tBackupFreq=0.2"))
    program("run", "lphi4", "resolved.in")
    program("resume", f"{name}/lphi4_backup.h5", "tMax=0.4")
    program("run", "lphi4", f"load_file={name}/lphi4_backup.h5", "tMax=0.6", f"outputfile={name}/{name}")
    assert templat.load(name).series["energies"].t[-1] == pytest.approx(0.4)
    assert templat.load(Path(name, name)).parameters["outputfile"] == f"{name}/{name}/"


@pytest.mark.parametrize("table, message", [
    ("0,1\n#N/A,1.5\n9,2\n", ":2: '#N/A' stands for a number"), ("#DIV/0!;1\n0;1\n9;2\n", ":1: '#DIV/0!'"),
    ("a,t\n1,0\n2,9\n", ":1: the heading has 'a' in column 1"), ("# a(t) time [s]\n1 0\n2 9\n", "in column 1"),
    ("Scale factor;t\n1;0\n2;9\n", "in column 1")])
def test_a_table_with_a_missing_number_or_swapped_columns_is_refused(program, table, message):
    Path("a.csv").write_text(table)
    assert message in program(*RUN, "scaleFactorTable=a.csv", code=2)


def test_a_heading_in_the_right_order_is_passed_over(results):
    Path("a.csv").write_text("# a against t\nt,a(t)\n0,1\n1,2\n")
    assert_allclose(results(*RUN[1:], "scaleFactorTable=a.csv").series["scale_factor"]["a"], [1, 1.2])


def test_a_model_may_read_h0_and_have_a_parameter_k(program, results):
    Path("power.model").write_text("real phi\nparameter k\nparameter Mp = 0.5\nf_star = H0\nomega_star = H0\n"
                                   "potential = H^2 * phi^k / k\n")
    words = ["power.model", "N=4", "kIR=Mp", "dt=0.01", "tMax=0.1", "k=4", "fixedBackground=true", "H0=1e12",
             "kCutOff=0", "initial_amplitudes=4 * Mp * f_star"]
    run = results(*words)
    assert not run.warnings and run.units["omega_star_GeV"] == 1e12 and run.units["kIR"] == 0.5
    assert run.series["energies"]["Vpot_term_0"][0] == pytest.approx(2**4 / 4)
    assert "Rename it in the model" in program("run", *words, "startSpectrum.phi=k", code=2)
    assert "H has no value in this key" in program("run", *words, "start.phi=H*x", code=2)


@pytest.mark.parametrize("lines, reason", [
    ("real phi chi\nmetric phi chi = 1\nmetric chi phi = 1\npotential = 0", "It is symmetric"),
    ("real phi\nparameter dt\nlet b = dt\npotential = b * phi\npotential = dt^2", "dt is taken"),
    ("real phi sin\npotential = sin^2\nmetric sin = 1\nlet b = sin_0", "sin is taken"),
    ("real phi\nalpha = phi\npotential = alpha", "must be constant"),
    ("real phi\npotential = phi * x", "belongs to the lattice")])
def test_a_mistake_in_a_model_is_reported_once_with_its_reason(program, lines, reason):
    Path("wrong.model").write_text(f"f_star = 1\nomega_star = 1\n{lines}\n")
    (line,) = program("check", "wrong.model", code=2).splitlines()
    assert reason in line


def test_a_snapshot_has_the_sites_that_the_manual_says(results):
    assert "(upper − lower)/stride, rounded down" in (ROOT / "docs/parameters.md").read_text()
    whole, part = (results("lphi4", "N=8", "tMax=0", "snapshots=S", f"snap_stepcoord={step}").snapshots["S_0"].read()
                   for step in ("1 1 1", "3 3 3"))
    assert_allclose(part, whole[:6:3, :6:3, :6:3], rtol=0)
