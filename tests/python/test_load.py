import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat

RUNS = Path(__file__).resolve().parent.parent / "runs"


def test_snapshots_of_an_overwritten_run_are_left_out(simulate):
    simulate("lphi4", "tMax=0", "snapshots=S E_V", "snapshot.u=phi")
    simulate("lphi4", "tMax=0", "snapshots=E_V", "overwriteFiles=true")
    assert set(templat.load(".").snapshots) == {"E_V"}


def copy_of(reference):
    return Path(shutil.copytree(RUNS / "reference" / reference, "copy", ignore=shutil.ignore_patterns("*.h5")))


@pytest.mark.parametrize("model, words", [
    ("lphi4SU2U1", ["tMax=0.2", "withGWs=true", "flagON=true", "print_headers=false"]),
    ("lphi4", ["tMax=0.2", "dimensions=2", "spectraVerbosity=2", "expansion=false", "fn_verbosity=3"]),
    ("tanh2", ["tMax=0.2", "dimensions=1", "precision=float", "print_headers=true"]),
    ("NMC_lphi4", ["tMax=0.2", "print_headers=false"]),
    ("defects_U1LocalStrings", ["tMax=71", "tmaxdiff=1", "print_headers=true"]),
])
def test_the_text_files_give_the_names_units_and_values_of_run_h5(simulate, model, words):
    simulate(model, "outputfile=out", *words)
    whole = templat.load("out")
    Path(whole.prefix + "run.h5").unlink()
    text = templat.load("out")

    assert text.model == model
    assert text.parameters == whole.parameters
    assert text.units == pytest.approx({key: whole.units[key] for key in whole.units if key != "planck_mass_GeV"})
    assert (set(text.series), set(text.spectra)) == (set(whole.series), set(whole.spectra))
    for ours, theirs in ((whole.series, text.series), (whole.spectra, text.spectra)):
        for name, series in theirs.items():
            assert set(series.columns) == set(ours[name].columns)
            assert_allclose(series.t, ours[name].t, 1e-7)
            for column in series.columns:
                assert_allclose(series[column], ours[name][column], 1e-7)
                assert name == "defects" or series.units[column] == ours[name].units[column]
    for name, spectrum in text.spectra.items():
        assert_allclose(spectrum.k, whole.spectra[name].k, 1e-5)


@pytest.mark.parametrize("case", ["lphi4-lf-flat", "lphi4-vv4", "lphi4-gw", "lphi4U1-lf", "lphi4SU2U1-vv2"])
def test_cosmolattice_columns_obey_the_relations_that_their_names_promise(case):
    run = templat.load(RUNS / "reference" / case)
    energies = run.series["energies"]
    assert_allclose(sum(energies[name] for name in energies.columns if name != "E_tot"), energies["E_tot"], 1e-12)
    a = run.series["scale_factor"]["a"] if "scale_factor" in run.series else 1
    if "scalar_0" in run.series:
        field, spectrum = run.series["scalar_0"], run.spectra["scalar_0"]
        assert_allclose(energies["E^kin_scal0"], field["<pi^2>"] / (2 * a**2), 1e-10)
        # Parseval: the variance per ln k adds up to the variance.
        assert_allclose(np.sum(spectrum["phi"][0] * run.units["kIR"] / spectrum.k), field["rms(phi)"][0]**2, 1e-5)
        assert spectrum.bins["multiplicity"].sum() == int(run.parameters["N"])**3 - 1
    if "norm_U1_0" in run.series:
        ratio = energies["E^grad_U10"] * a**4 / run.series["norm_U1_0"]["<|B|^2>"]
        assert_allclose(ratio, ratio[0], 1e-10)


def test_the_waves_of_cosmolattice_1_3_get_todays_names():
    run = templat.load(RUNS / "reference/lphi4-gw")
    assert run.spectra["energy_gws"]["Omega_GW"][0, 0] == 1.607138402159839e-06
    assert run.series["energies_gws"]["rhoGW"][0] == 5.42171816349051e-14


def test_a_stored_run_of_format_1_loads():
    run = templat.load(RUNS / "format-1")
    assert_allclose(run.series["energies"]["E_tot"], np.loadtxt(RUNS / "format-1/average_energies.txt")[:, -1], 1e-14)


def test_files_cut_at_any_byte_give_their_whole_rows_and_blocks():
    whole = templat.load(directory := copy_of("lphi4-lf"))
    texts = {name: (directory / name).read_text() for name in ("average_energies.txt", "spectra_scalar_0.txt")}
    for size in range(0, 2400, 37):
        for name, text in texts.items():
            (directory / name).write_text(text[:size])
        run = templat.load(directory)
        rows = texts["average_energies.txt"][:size].count("\n")
        blocks = texts["spectra_scalar_0.txt"][:size].count("\n\n")
        assert ("energies" in run.series, "scalar_0" in run.spectra) == (rows > 0, blocks > 0)
        if blocks:
            assert_array_equal(run.series["energies"]["E_tot"], whole.series["energies"]["E_tot"][:rows])
            assert_array_equal(run.spectra["scalar_0"]["pi"], whole.spectra["scalar_0"]["pi"][:blocks])


def test_unknown_series_are_named_by_their_header_or_their_place():
    Path("average_new.txt").write_text("#t    x    y\r\n0    1    2\r\n")
    Path("average_bare.txt").write_text("0    1    nan\n")
    run = templat.load(".")
    assert run.series["new"]["y"] == [2]
    assert list(run.series["bare"].columns) == ["column_2", "column_3"]
    with pytest.raises(KeyError, match="the names are: x, y"):
        run.series["new"]["z"]


def test_runs_that_share_a_directory_are_told_apart_by_their_prefixes():
    for prefix, value in (("a_", 1), ("a_b_", 2)):
        Path(f"{prefix}average_energies.txt").write_text(f"#t E_tot\n0 {value}\n")
    assert [templat.load(prefix).series["energies"]["E_tot"][0] for prefix in ("a_", "a_b_")] == [1, 2]
    with pytest.raises(templat.InputError, match="several runs.*a_b_"):
        templat.load(".")


@pytest.mark.parametrize("row, cause", [("1 2\n", "has 2 columns"), ("1 2 x 4\n", "'x'")])
def test_a_damaged_row_is_reported_with_its_line(row, cause):
    with open(copy_of("lphi4-lf") / "average_scale_factor.txt", "a") as file:
        file.write(row)
    with pytest.raises(templat.InputError, match=f"average_scale_factor.txt:21: .*{cause}"):
        templat.load("copy")


def test_a_newer_or_truncated_run_file_is_refused_by_name(waves):
    shutil.copy(waves / "run.h5", ".")
    with h5py.File("run.h5", "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(templat.InputError, match="run.h5 has format version 2"):
        templat.load("run.h5")
    Path("run.h5").write_bytes((waves / "run.h5").read_bytes()[:5000])
    with pytest.raises(templat.InputError, match="run.h5 cannot be read"):
        templat.load(".")
