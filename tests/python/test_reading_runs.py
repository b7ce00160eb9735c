"""What `load` makes of runs that are going, were killed, were continued, or have awkward names."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat
from templat._charts import charts_of
from templat._series_charts import series_charts
from templat._spectrum_charts import spectrum_chart

SNAPSHOTS = "snapshot_scalar_singlet.h5"


@pytest.fixture
def copy(waves):
    return Path(shutil.copytree(waves, "copy", ignore=shutil.ignore_patterns("figures", "report.html")))


def as_the_first_release_wrote(directory):
    with h5py.File(directory / "run.h5", "r+") as file:
        for name in ("files", "warnings"):
            file.attrs.pop(name, None)


@pytest.mark.parametrize("is_old", [False, True])
def test_the_snapshots_of_another_run_are_not_listed(simulate, is_old):
    simulate("lphi4", "tMax=0", "snapshots=S E_V E_S_K", "snapshot.u=phi", "outputfile=other")
    simulate("lphi4", "tMax=0", "snapshots=E", "outputfile=own")
    for path in Path("other").glob("*snapshot*.h5"):
        shutil.copy(path, "own")
    if is_old:
        as_the_first_release_wrote(Path("own"))
    assert set(templat.load("own").snapshots) == {"E_Total"}


@pytest.mark.parametrize("version, name, times", [(1, "1.5", [0, 0.5, 1]), (2, "partial", [0, 0.5, 1]),
                                                  (2, "1.000000000001", [0, 0.5, 1, 1.000000000001])])
def test_only_whole_snapshots_are_listed(copy, version, name, times):
    length = (copy / SNAPSHOTS).stat().st_size
    (copy / f"{SNAPSHOTS}.journal").write_text(f"templat journal, format version {version}\n{length}\n")
    with h5py.File(copy / SNAPSHOTS, "r+") as file:
        file[f"S_0/{name}"] = np.zeros_like(file["S_0/1."])
    assert templat.load(copy).snapshots["S_0"].t.tolist() == times


@pytest.mark.parametrize("where", [(), (1,), (slice(None), 1), (slice(None, None, 2), slice(1, 2), 3), (-1, 0, 2),
                                   (2, slice(None), slice(None, None, 2)), (slice(0, 0), 0, 0)])
def test_a_part_of_a_snapshot_is_that_part_of_the_whole(waves, where):
    snapshot = templat.load(waves).snapshots["S_1"]
    assert_array_equal(snapshot.read(1, where), snapshot.read(1)[where])


@pytest.mark.parametrize("locking", [None, "TRUE", "FALSE"])
def test_a_run_loads_while_h5py_has_its_files_open_and_takes_no_lock(copy, locking):
    script = f"""import fcntl, h5py, templat
from templat._files import reading_hdf5
for mode in ("r", "r+"):
    with h5py.File("copy/run.h5", mode), h5py.File("copy/{SNAPSHOTS}", mode):
        assert templat.load("copy").snapshots["S_1"].read().any()
with reading_hdf5("copy/{SNAPSHOTS}"), open("copy/{SNAPSHOTS}") as writer:
    fcntl.flock(writer, fcntl.LOCK_EX | fcntl.LOCK_NB)
"""
    environment = {key: value for key, value in os.environ.items() if key != "HDF5_USE_FILE_LOCKING"}
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], check=True,
                   env=environment | ({"HDF5_USE_FILE_LOCKING": locking} if locking else {}))


def test_the_journal_gives_the_last_whole_state_of_a_file_that_a_kill_left_unreadable(copy):
    last, whole = templat.load(copy).snapshots["S_1"].read(), (copy / SNAPSHOTS).read_bytes()
    (copy / f"{SNAPSHOTS}.journal").write_bytes(b"templat journal, format version 2\n%d\n0 1000\n%s1000 500\n%s" % (
        len(whole), whole[:1000], whole[1000:1500]))
    (copy / SNAPSHOTS).write_bytes(bytes(1500) + whole[1500:] + bytes(99))
    assert_array_equal(templat.load(copy).snapshots["S_1"].read(), last)


@pytest.mark.filterwarnings("ignore:.*cannot be read")
def test_every_snapshot_that_is_listed_during_a_run_and_after_a_kill_is_whole():
    words = ["run", "lphi4", "N=16", "tMax=30", "tOutputRareFreq=0.01", "snapshots=S", "tuning=off", "outputfile=out"]
    counts = set()

    def read_the_last():
        for snapshot in templat.load("out").snapshots.values():
            assert snapshot.read().all()
            counts.add(len(snapshot.t))

    with subprocess.Popen([os.environ["TEMPLAT_PROGRAM"], *words], stdout=subprocess.DEVNULL,
                          env=os.environ | {"HDF5_USE_FILE_LOCKING": "TRUE"}) as run:
        try:
            while len(counts) < 6 and run.poll() is None:
                try:
                    read_the_last()
                except templat.InputError:  # The run has only just started.
                    time.sleep(0.01)
        finally:
            run.kill()
    read_the_last()
    assert counts


def test_names_of_observables_may_be_those_of_the_layout(command):
    names = ["errors", "k", "f", "multiplicity", "x_min", "phi"]
    code, said = command("scan", "lphi4", "N=8", "tMax=0.4", "tuning=off", "--seeds", 2, "--no-report", "snapshots=S",
                         *(f"mean.{name}=chi^2" for name in names), "spectrum.x_7=chi", "snapshot.S_0=chi",
                         "snapshot.u_diffusion=chi", "print_headers=false")
    assert code == 0, said
    first, second, mean = (templat.load(f"scan/ensemble/{name}") for name in ("seed=1", "seed=2", ""))
    x, y = (run.series["scalar_1"]["<phi^2>"] for run in (first, second))
    for name in names:
        assert_allclose(first.series["observables"][name], x)
        assert_allclose(mean.series["observables"][name], (x + y) / 2)
        assert_allclose(mean.series["observables"].errors[name], abs(x - y) / 2)
    assert set(first.snapshots) == {"S_0", "S_1", "observable_S_0", "u_diffusion"}
    charts = {chart.name: chart for chart in charts_of({"mean": mean}, 1)}
    assert "spectra_observable_x_7" in charts
    assert {axes.get_ylabel() for axes in charts["observables"].figure.axes} == set(names)
    Path(first.prefix, "run.h5").unlink()
    assert set(templat.load(first.prefix).series["observables"].columns) == set(names)


def test_columns_that_only_some_appended_runs_wrote_are_left_out_with_a_message(copy):
    with h5py.File(copy / "run.h5", "r+") as file:
        file["averages/energies/E^kin_scal2"] = [1.0]
        file.create_group("averages/observables").update({"t": [0.0, 1, 0, 1], "b": [1.0, 2], "c": [1.0, 2]})
    with pytest.warns(UserWarning, match=r"the columns (E\^kin_scal2|b, c) are left out"):
        run = templat.load(copy)
    assert "observables" not in run.series and "E^kin_scal2" not in run.series["energies"].columns
    assert "energies" in [chart.name for chart in series_charts({"run": run}, ["energies"])]


def test_a_spectrum_that_a_resumed_run_added_has_its_own_times_in_the_text_files(simulate, program):
    simulate("lphi4", "tMax=0.5", "tOutputInfreq=0.2", "tBackupFreq=0.3", "outputfile=out")
    program("resume", "out/lphi4_backup.h5", "tMax=0.8", "spectrum.c=chi", "flagON=true")
    whole = templat.load("out")
    assert_allclose(whole.spectra["observable_c"].t, [0.4, 0.6, 0.8])
    Path("out/run.h5").unlink()
    times = Path("out/average_spectra_times.txt")
    for count in (3, 2):  # The second is a run that has written its last spectra, but not yet their time.
        text = templat.load("out")
        for name in ("observable_c", "ON_scalar_1"):
            assert_allclose(text.spectra[name].t, [0.4, 0.6, 0.8][:count])
        assert_allclose(text.spectra["observable_c"]["power"], whole.spectra["observable_c"]["power"][:count])
        times.write_text("".join(times.read_text().splitlines(True)[:-1]))


def test_the_energy_of_the_waves_per_ln_k_is_named_and_drawn(copy):
    (copy / "run.h5").unlink()
    run = templat.load(copy)
    total = np.interp(run.spectra["rho_gws"].t, run.series["energies"].t, run.series["energies"]["E_tot"])
    assert_allclose(run.spectra["rho_gws"]["drho_GW"][-1], run.spectra["energy_gws"]["Omega_GW"][-1] * total[-1])
    chart = spectrum_chart({"run": run}, "rho_gws")
    assert chart.section == "Gravitational waves"
    assert re.search(r"rho_.*GW.*ln k.*f_\\star\^2", chart.figure.axes[0].get_ylabel())


def test_warnings_are_kept_with_the_results_and_shown_in_the_report(program):
    said = program("run", "lphi4", "N=8", "q=1", "dt=0.2", "tOutputFreq=0.2", "tMax=1", "tuning=off", "outputfile=out")
    run = templat.load("out")
    assert run.warnings and run.warnings == re.findall("^warning: (.*)", said, re.MULTILINE)
    Path("out/run.h5").unlink()
    assert templat.load("out").warnings == run.warnings
    bare = templat.Run(prefix="", model="", status="", parameters={}, units={}, spectra={}, warnings=["a < b"],
                       series={"scale_factor": run.series["scale_factor"]})
    assert "a &lt; b" in templat.plot(bare, output="report", formats=[]).read_text()


def test_a_new_report_leaves_no_figure_of_the_last_and_no_other_file_goes():
    Path("figures").mkdir()
    Path("figures/mine.png").touch()
    for name in ("first", "second"):
        Path(f"average_{name}.txt").write_text("#t x\n0 1\n")
        templat.plot(".", formats=["png"])
        Path(f"average_{name}.txt").unlink()
    assert sorted(os.listdir("figures")) == ["mine.png", "second.png"]


def test_the_cost_of_listing_snapshots_grows_as_their_number(copy):
    def seconds(count):
        with h5py.File(copy / SNAPSHOTS, "w") as file:
            for t in range(count):
                file[f"S_0/{t}."] = np.ones((2, 2, 2))
        start = time.process_time()
        templat.write_xdmf(copy)
        return time.process_time() - start

    assert seconds(3200) < 2.5 * 16 * seconds(200)
