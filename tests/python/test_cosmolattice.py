"""Folders that CosmoLattice wrote, and the tables of its forks."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat

REFERENCE = Path(__file__).resolve().parent.parent / "runs/reference"
CASES = sorted(path.name for path in (REFERENCE / "v2.0").iterdir() if path.is_dir())

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def copy_of(case):
    return Path(shutil.copytree(REFERENCE / "v2.0" / case, "copy"))


def rewrite(path, places, header=True):
    """Keeps these columns of a table, in this order. None is a new column."""
    first, *lines = path.read_text().splitlines()
    names = first.lstrip("#").split()
    head = "#" + " ".join("extra" if j is None else names[j].split(":")[-1] for j in places) + "\n"
    path.write_text(head * header + "".join(
        " ".join(f"{0.37 + i}" if j is None else line.split()[j] for j in places if line) + "\n"
        for i, line in enumerate(lines)))


@pytest.mark.parametrize("case", CASES)
def test_a_folder_of_version_2_has_its_parameters_and_units(case):
    run = templat.load(REFERENCE / "v2.0" / case)
    assert (REFERENCE / "v2.0" / case / f"{run.model}.infos").exists()
    for line in (REFERENCE / "v2.0" / case / "run.in").read_text().splitlines():
        key, value = line.split(" = ")
        assert run.parameters.get(key, value) == value
    assert run.parameters["snapshots"] in ("none", "S E_S_K E_S_G E_V E") and "✖" not in str(run.parameters)
    assert not {"The", "It", "Important", "Parameters"} & set(run.parameters)
    assert {"alpha", "f_star_GeV", "omega_star_GeV", "dx", "kIR"} <= set(run.units)
    for name, series in (*run.series.items(), *run.spectra.items()):
        assert series.t[0] == pytest.approx(run.series["energies"].t[0]) and np.all(np.diff(series.t) > 0)
        assert name == "defects" or all(series.units[column] for column in series.columns)


def test_a_folder_of_version_1_3_has_the_units_of_the_model_that_its_input_names():
    with open(Path(shutil.copytree(REFERENCE / "tanh2-vv2", "copy"), "run.in"), "a") as file:
        file.write("# For the model tanh2.\n")
    units = templat.load("copy").units
    assert (units["alpha"], units["omega_star_GeV"]) == (0, pytest.approx(1.740711e13))


@pytest.mark.parametrize("model", ["lphi4", "tanh2", "lphi4U1", "lphi4SU2U1", "NMC_lphi4", "NMC_tanh4_w_mass_P",
                                   "axionU1_m2phi2", "defects_ONGlobal", "defects_U1LocalStrings"])
def test_the_units_of_each_known_model_are_those_of_our_program(simulate, model):
    defects = ["tMax=70", "tmaxdiff=0.01", "vev=3", "lambda=0.6"]
    simulate(model, "outputfile=out", *(defects if model.startswith("defects") else ["tMax=0"]))
    ours = templat.load("out")
    Path("out/run.h5").unlink()
    Path(f"out/{model}.infos").write_text("".join(f"{key:>20}       {value:<20}\n"
                                                  for key, value in ours.parameters.items()))
    assert templat.load("out").units == pytest.approx(ours.units, rel=1e-14)


def test_a_fork_that_changed_the_units_of_a_known_model_gets_none():
    infos = copy_of("nmc-rk2") / "NMC_lphi4.infos"
    infos.write_text(infos.read_text().replace("5.6964e18", "2.435e18"))
    with pytest.warns(UserWarning, match="Friedmann"):
        assert set(templat.load("copy").units) == {"dx", "kIR"}


def test_hdf5_tables_lose_their_padding_and_get_the_times_of_their_fields():
    run = templat.load(REFERENCE / "v2.0/lphi4-hdf5")
    assert_allclose(run.series["energies"].t, [0.2, 0.25, 0.3, 0.35])
    assert_allclose(run.series["energies_gws"].t, [0.2, 0.3])
    assert set(run.spectra) == {"scalar_0", "scalar_1", "ON_scalar_0", "ON_scalar_1", "energy_gws"}
    spectrum, snapshot = run.spectra["scalar_1"], run.snapshots["S_1"]
    assert_allclose(spectrum.t, snapshot.t)
    assert_allclose(np.sum(spectrum["phi"] * 0.9 / spectrum.k, axis=1), [snapshot.read(i).var() for i in (0, 1)], 1e-10)


def test_hdf5_tables_have_their_parameters_without_the_other_files():
    for name in ("average.h5", "spectra.h5"):
        shutil.copy(REFERENCE / "v2.0/lphi4-hdf5" / name, f"a{name}")
    run = templat.load(".")
    assert run.parameters["q"] == "100"
    assert_allclose(run.spectra["energy_gws"].t, [0.2, 0.3])
    Path("aaverage.h5").unlink()
    with pytest.warns(UserWarning, match="numbered in place of timed"):
        assert templat.load(".").spectra["scalar_0"].units["t"] == "block"
    Path("aaverage_spectra_times.txt").write_text("0.2\n0.3\n")
    assert_allclose(templat.load(".").spectra["scalar_0"].t, [0.2, 0.3])


def test_a_run_that_was_appended_after_the_padding_has_its_own_times():
    infos = copy_of("lphi4-hdf5") / "lphi4.infos"
    infos.write_text(infos.read_text().replace("appendToFiles       false", "appendToFiles       true")
                     .replace("tMax       0.4", "tMax       0.65"))
    for name in ("average.h5", "spectra.h5"):
        with h5py.File(f"copy/{name}", "r+") as file:
            for group in (file[key] for key in file if key != "Parameters"):
                for key in (key for key in list(group) if not key.startswith("mom")):
                    values = group.pop(key)[()]
                    group[key] = np.concatenate([values, values + 0.25 * (values > 0) * (key == "t")])
    run = templat.load("copy")
    assert_allclose(run.series["energies"].t, [0.2, 0.25, 0.3, 0.35, 0.45, 0.5, 0.55, 0.6])
    assert_allclose(run.spectra["scalar_0"].t, [0.2, 0.3, 0.45, 0.55])


@pytest.mark.parametrize("words", [["hdf5Averages=true", "hdf5Spectra=true"], ["hdf5Averages=true"],
                                   ["hdf5Spectra=true"], ["hdf5Averages=true", "saveUnbinnedSpectra=true"]])
def test_our_hdf5_tables_give_what_run_h5_does(simulate, words):
    simulate("lphi4", "tMax=0.5", "tOutputFreq=0.07", "tOutputInfreq=0.154", "withGWs=true", *words)
    whole = templat.load(".")
    Path("run.h5").unlink()
    tables = templat.load(".")
    for ours, theirs in ((whole.series, tables.series), (whole.spectra, tables.spectra)):
        assert set(ours) == set(theirs)
        for name, series in ours.items():
            assert_allclose(theirs[name].t, series.t)
            for column in series.columns:
                assert_allclose(theirs[name][column], series[column], 1e-13)
                assert theirs[name].units[column] == series.units[column]
    assert_allclose(tables.spectra["scalar_0"].k, whole.spectra["scalar_0"].k, 1e-5)


def test_the_hdf5_spectra_of_version_1_3_are_in_the_order_of_their_times():
    with h5py.File("spectra_scalar_0.h5", "w") as file:
        for name in ("0.", "10.", "2.5"):
            file.create_group(name).update({"momBinCentralValues": [1.0, 2], "momMultiplicity": [18.0, 62],
                                            **{f"spectAverage_{j}": [float(name), j] for j in range(3)}})
        file["12./momMultiplicity"] = [18.0, 62]  # Being written.
    spectrum = templat.load(".").spectra["scalar_0"]
    assert_array_equal(spectrum.t, [0, 2.5, 10])
    assert_array_equal(spectrum["n"], [[0, 2], [2.5, 2], [10, 2]])
    assert_array_equal(spectrum.k, [1, 2])


def test_the_headers_of_version_1_3_have_blanks_within_their_names():
    Path("average_gauss_U1_0.txt").write_text("#t    var(LHS - RHS)_over_var(LHS + RHS)    var(LHS)    var(RHS)\n"
                                              "0 1 2 3\n")
    Path("spectra_scalar_0.txt").write_text("1: binCentralValue 2: valuesAverage  3: valuesAverage , 4: multiplicity\n"
                                            "1 5 6 18\n\n\n")
    Path("average_spectra_times.txt").write_text("0\n")
    run = templat.load(".")
    assert (run.series["gauss_U1_0"]["av|RHS|"], run.spectra["scalar_0"]["pi"]) == (3, 6)


@pytest.mark.parametrize("case", [case for case in CASES if case != "lphi4-hdf5"])
def test_tables_without_their_headers_get_the_same_names(case):
    named = templat.load(copy_of(case))
    for path in Path("copy").glob("*.txt"):
        path.write_text(path.read_text().split("\n", 1)[1])
    bare = templat.load("copy")
    for first, second in ((named.series, bare.series), (named.spectra, bare.spectra)):
        for name in first:
            end = -1 if name == "defects" else None  # An area or a length.
            assert list(first[name].columns)[:end] == list(second[name].columns)[:end]


CHANGES = [("average_scalar_0.txt", places) for places in (
    [0, 2, 1, 3, 4, 5, 6], [0, 1, 3, 5, 2, 4, 6], [0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5, 6, None],
    [0, 1, 2, None, 3, 4, 5], [1, 0, 2, 3, 4, 5, 6])] + [
    ("average_scale_factor.txt", [0, 3, 2, 1, 4]), ("average_scale_factor.txt", [0, 1, 3, 4]),
    ("average_energy_conservation.txt", [0, 2, 3, 1]), ("average_energies.txt", [0, 2, 1, 4, 3, 5, 6, 7, 8, 9]),
    ("average_energies.txt", [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, None]), ("average_energies.txt", [0, 9, *range(1, 9)]),
    ("average_energies.txt", [0, 1, 3, 5, 9]), ("spectra_scalar_0.txt", [0, 1, 2, 3, None]),
    ("spectra_scalar_0.txt", [0, 3, 1, 2]), ("spectra_scalar_0.txt", [0, 1, 2]),
    ("spectra_scalar_0.txt", [0, 1, None, 2, 3])]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("file, places", CHANGES)
def test_an_altered_table_never_gives_a_column_a_wrong_name(recwarn, file, places, header):
    kind, name = file.removesuffix(".txt").split("_", 1)
    before = getattr(templat.load(copy_of("nmc-rk2")), kind.replace("average", "series"))[name]
    rewrite(Path("copy", file), places, header)
    after = getattr(templat.load("copy"), kind.replace("average", "series"))[name]
    named = [column for column in after.columns if column != "extra" and not column.startswith("column_")]
    for column in named:
        assert_array_equal(after[column], before[column])
    if header:
        assert not recwarn and len(named) == sum(j is not None for j in places) - 1 - len(getattr(after, "bins", ()))
        assert_array_equal(after.t, before.t)
    else:
        assert any(file in str(warning.message) for warning in recwarn)


def test_a_header_that_does_not_fit_its_table_names_nothing():
    Path("average_scale_factor.txt").write_text("#t a aDot H\n0 7 1 2 2\n")
    with pytest.warns(UserWarning, match="4 names for 5 columns"):
        assert "a" not in templat.load(".").series["scale_factor"].columns


def test_a_title_is_no_header_and_a_spreadsheets_error_no_comment():
    Path("average_scale_factor.txt").write_text("# my very first run\n0 1 2 2\n")
    assert templat.load(".").series["scale_factor"]["aDot"] == 2
    Path("average_scale_factor.txt").write_text("0 1 2 2\n#N/A 1 2 2\n")
    with pytest.raises(templat.InputError, match="average_scale_factor.txt:2: .*#N/A"):
        templat.load(".")


def test_the_report_of_a_folder_of_version_2_shows_its_units():
    run = templat.load(copy_of("lphi4-hdf5"))
    templat.plot(replace(run, series={"energies": run.series["energies"]}, snapshots={"S_0": run.snapshots["S_0"]},
                         spectra={"energy_gws": run.spectra["energy_gws"]}), formats=["png"])
    assert f"{math.sqrt(9e-4) * 5.6964e18:.8g}" in Path("copy/report.html").read_text()
    assert {"energies.png", "spectra_energy_gws.png", "slices_S_0.png"} <= {
        path.name for path in Path("copy/figures").iterdir()}
