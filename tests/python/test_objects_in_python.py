"""Declared defects, catalogues, topology, correlators and regridding, as the package reads, draws and drives them."""

import gc
import json
import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import templat
from templat import charts
from templat._charts import charts_of
from templat._citations import table_of_citations
from templat._look import Look

pytestmark = pytest.mark.filterwarnings("error", "ignore::templat.RunWarning", "ignore::DeprecationWarning",
                                        "ignore:a short trial")

# Without an input file, a shipped model would take the other keys from its example.
STRINGS = """nFields=2; lambda=1; vev=2; lSide=8; fixedBackground=true; omegaEoS=1/3; dt=0.05; t0=5; tMax=7
ICtype_S=DefectsNetwork; lcorr=1; tOutputFreq=0.5; tOutputInfreq=0.5; tOutputRareFreq=0.5; snapshots=S
strings.s=scalar_0,scalar_1; axionSpectrum.s=true; loops.s=true; maskDefectCores=true; walls.w=scalar_0
objects.o=(scalar_0>0.6)*(abs(t-6)>0.1); objectIntegrals.o=scalar_0,max(1,0); objects.never=-1
objectIntegrals.never=max(1,0),2; correlator.c=scalar_0; correlatorTimes=5.5 100
spectrum.m=scalar_0; mask.m=s_core<0.3; maskCorrection.m=true"""
MOVES = ["regridN=12 6", "regridTimes=5.5 6.5"]
# A plane wave of chi that is all but free, in a box of the side 2 pi.
WAVE = {"kIR": 1, "dt": 0.02, "kCutOff": 0, "q": 1e-12, "expansion": "false", "baseSeed": 1, "tuning": "off"}


def network_input(directory):
    (path := Path(directory, "strings.input")).write_text(STRINGS.replace("; ", "\n") + "\n")
    return path


@pytest.fixture(scope="module")
def network(simulate, tmp_path_factory):
    def run(*words):
        directory = tmp_path_factory.mktemp("network")
        simulate("defects_ONGlobal", f"input={network_input(directory)}", *words, f"outputfile={directory}")
        return directory

    return run


@pytest.fixture(scope="module")
def moved(network):
    """It has 8, 12 and 6 sites along an axis in turn."""
    return network(*MOVES)


def without_run_file(directory):
    return templat.load(shutil.copytree(directory, "text", ignore=shutil.ignore_patterns("run.h5")))


def new_axes():
    return Figure().add_subplot()


def assert_same_tables(found, expected, name):
    assert set(found.columns) == set(expected.columns), name
    assert np.allclose(found.t, expected.t, 1e-12, 0), name
    for column, values in expected.columns.items():
        assert found.units[column] == expected.units[column], (name, column)
        assert np.allclose(found[column], values, 1e-12, 0, equal_nan=True), (name, column)


def assert_text_has_what_hdf5_has(directory):
    whole, text = templat.load(directory), without_run_file(directory)
    assert set(text.series) == set(whole.series) and set(text.spectra) == set(whole.spectra)
    for name in whole.series:
        assert_same_tables(text.series[name], whole.series[name], name)
    for name, spectrum in whole.spectra.items():
        assert_same_tables(text.spectra[name], spectrum, name)
        k = spectrum.bins["k_mean"] if whole.parameters["spectraVerbosity"] == "1" else spectrum.k
        assert np.allclose(text.spectra[name].k, k, 1e-5, 0)
        assert np.array_equal(text.spectra[name].bins["multiplicity"], spectrum.bins["multiplicity"])
    assert set(text.catalogues) == set(whole.catalogues)
    for name in whole.catalogues:
        assert_same_tables(text.catalogues[name], whole.catalogues[name], name)
    assert np.isclose(text.units["dx"], whole.units["dx"])


@pytest.mark.parametrize("words", ["spectraVerbosity=0", "spectraVerbosity=1 deltaKBin=0.3 flagON=true",
                                   "spectraVerbosity=2 print_headers=true deltaKBin=2", "hdf5Spectra=true",
                                   "hdf5Averages=true", "dimensions=2 loops.s=false"])
def test_the_text_of_a_run_that_moved_has_what_its_hdf5_file_has(network, words):
    assert_text_has_what_hdf5_has(network(*MOVES, *words.split()))


@pytest.mark.parametrize("model, words", [
    ("lphi4SU2U1", "tMax=0.2"),
    ("defects_U1LocalStrings", "lSide=6 lcorr=1 tMax=70.2 tmaxdiff=0.1 strings.n=complex_0 maskDefectCores=true "
     "measureDefectsStructure=false measureDefectsEnergies=false")])
def test_the_text_of_gauge_fields_has_what_the_hdf5_file_has(simulate, model, words):
    simulate(model, *words.split(), "measureTopology=true", "print_headers=false", "outputfile=run/")
    assert "helicity_U1_0" in templat.load("run").series
    assert_text_has_what_hdf5_has("run")


def test_each_spectrum_ends_at_the_corner_of_its_own_lattice_and_sums_to_the_variance(moved):
    run = without_run_file(moved)
    spectrum, k_ir = run.spectra["scalar_0"], run.units["kIR"]
    assert list(np.isfinite(spectrum["phi"]).sum(axis=1)) == [round(3**0.5 * n / 2) for n in (8, 12, 12, 6, 6)]
    assert np.allclose(np.nansum(spectrum["phi"] * k_ir / spectrum.k, axis=1), run.series["scalar_0"]["rms(phi)"]**2,
                       1e-5)


def test_a_catalogue_agrees_with_the_snapshots_of_each_lattice(moved):
    run = templat.load(moved)
    objects, field = run.catalogues["objects_o"], run.snapshots["S_0"]
    assert list(objects.times) == list(field.t) == [5, 5.5, 6, 6.5, 7]
    assert all(objects[name].dtype == np.int64 for name in ("id", "parent", "sites", "wraps"))
    for index, t in enumerate(field.t):
        phi, now = field.read(index), objects.at(t + 0.1)
        inside, cell = (phi > 0.6) & (t != 6), (8 / len(phi))**3
        assert now["sites"].sum() == inside.sum() and list(now.times) == [t] and set(now.t) <= {t}
        assert np.isclose(now["integral_0"].sum(), cell * phi[inside].sum())
        assert np.allclose(now["volume"], now["integral_1"])
    assert len(objects.at(6)) == 0 < len(objects.at(5)) and list(objects.at().times) == [7]
    never = run.catalogues["objects_never"]
    assert len(never) == len(never.at(5)) == len(never.track(1)) == 0 and list(never.columns)[-1] == "integral_1"
    assert len(pickle.loads(pickle.dumps(run)).catalogues["objects_o"]) == len(objects)
    with pytest.raises(KeyError, match="the names are: loops_s"):
        run.catalogues["o"]


def test_the_loops_add_up_to_the_length_of_the_strings(moved):
    run = templat.load(moved)
    loops = run.catalogues["loops_s"]
    assert loops["windings"].dtype == np.int64 and loops.units["length"] == "1/omega_star"
    assert np.allclose([loops.at(t)["length"].sum() for t in loops.times], run.series["defects_s"]["size"])


def test_a_track_follows_a_ball_that_moves(results):
    balls = "max(1.1-(x-1-t)^2-(y-2)^2-(z-2)^2,1.1-(x-6)^2-(y-6)^2-(z-6)^2)"
    run = results("lphi4", "N=8", f"kIR={np.pi / 4}", "dt=0.1", "tMax=3", "tOutputObjects=1", f"objects.b={balls}")
    track = run.catalogues["objects_b"].track(1)
    assert list(track.t) == [0, 1, 2, 3] and list(track["sites"]) == [7] * 4
    assert np.allclose(track["x"], 1 + track.t) and np.allclose(track.at(2)["x"], 3)


def test_a_catalogue_that_is_being_written_has_only_whole_times(moved):
    whole = templat.load(moved).catalogues["objects_o"]
    directory = Path(shutil.copytree(moved, "cut", ignore=shutil.ignore_patterns("run.h5")))
    listing, series = directory / "objects_o.txt", directory / "average_objects_o.txt"
    text, counts = listing.read_text(), series.read_text()
    # First the listing is ahead of its series, and then behind it.
    for rows in (counts.splitlines(True)[:-1], counts):
        listing.write_text(text[:-9])
        series.write_text("".join(rows))
        cut = templat.load(directory).catalogues["objects_o"]
        assert list(cut.times) == [5, 5.5, 6, 6.5] and np.array_equal(cut["id"], whole["id"][whole.t < 7])
    listing.write_text(text.replace("5.5    ", "5.25    "))
    with pytest.warns(UserWarning, match="counts at t = 5.5"):
        assert list(templat.load(directory).catalogues["objects_o"].times) == [5]
    listing.write_text("5 oops\n" + text)
    run = templat.load(directory)  # It is read only when it is asked for.
    with pytest.raises(templat.InputError, match="objects_o.txt cannot be read"):
        run.catalogues["objects_o"]


@pytest.mark.parametrize("words, sides", [
    (["snapshot.where=x+10*y+100*z", "regridN=12 6", "regridTimes=0.205 0.403", "snap_lowercoord=1 2 3",
      "snap_uppercoord=7 8 8", "snap_stepcoord=1 2 1"], [8, 12, 6, 6]),
    (["snapshot.where=x", "dimensions=1", "regridN=10 6", "regridTimes=0 0.3"], [10, 10, 6, 6])])
def test_snapshots_have_their_own_sites_at_each_time(simulate, words, sides):
    simulate("lphi4", "kIR=1", "dt=0.02", "tMax=0.6", "tOutputRareFreq=0.2", *words, "outputfile=run/")
    run = templat.load("run")
    where = run.snapshots["where"]
    assert np.isclose(run.units["dx"], 2 * np.pi / 8) and where.shape == where.read().shape
    grids = ElementTree.parse(templat.write_xdmf(run)[0]).findall(".//Grid[@GridType='Uniform']")
    assert len(grids) == len(where.t) == 4
    for index, (side, grid) in enumerate(zip(sides, grids)):
        axes = where.coordinates(index)
        assert np.allclose(np.diff(axes[0]), 2 * np.pi / side)
        assert np.allclose(where.read(index), sum(10**d * x for d, x in enumerate(np.ix_(*axes))))
        origin, spacing, dataset = (item.text for item in grid.iter("DataItem"))
        with h5py.File(where.path) as file:
            values = file[dataset.partition(":")[2]][()]
        assert grid.find("Topology").get("Dimensions").split()[-values.ndim:] == list(map(str, values.shape))
        last = np.array(origin.split(), float)[-values.ndim:] + np.array(spacing.split(), float)[-values.ndim:] * (
            np.array(values.shape) - 1)
        assert np.isclose(values.flat[-1], last @ 10.0**np.arange(values.ndim))
        if values.ndim == 3:
            left, right, *_ = charts.snapshot(run, "where", index, ax=new_axes()).images[0].get_extent()
            assert np.allclose([left, right], [axes[2][0] - np.pi / side, axes[2][-1] + np.pi / side])
    with Image.open(charts.movie(run, "where", "movie.gif")) as movie:
        assert movie.n_frames == 4


def test_the_histogram_of_sizes_counts_by_powers_of_two_in_either_units(moved):
    run = templat.load(moved)
    sites = run.catalogues["objects_o"].at(5)["sites"]
    omega = run.units["omega_star_GeV"]
    for units, scale in (("program", 1), ("physical", 1 / omega)):
        x, y = charts.sizes(run, "o", 5 * scale, ax=new_axes(), units=units).lines[0].get_data()
        assert list(y[1:-1:2]) == list(np.bincount(np.log2(sites / sites.min()).astype(int)))
        assert np.isclose(x[0], sites.min() * scale**3)  # dx is 1.
    assert omega == 2 and charts.sizes(run, "never", ax=new_axes()).texts[0].get_text() == "no objects"


def test_every_bin_of_a_signed_spectrum_is_drawn(moved):
    spectrum = templat.load(moved).spectra["axion_s"]
    emission = spectrum["emission"][2]
    line, circles = charts.spectrum(moved, "axion_s", "emission", times=[6], ax=new_axes()).lines
    assert np.array_equal(line.get_ydata(), emission, equal_nan=True) and circles.get_fillstyle() == "none"
    assert np.array_equal(circles.get_data(), [spectrum.k[emission < 0], -emission[emission < 0]])
    # The times before the correlator's own are passed over, and at that time it is coherent.
    coherence = charts.spectrum(moved, "correlator_c_0", "coherence", ax=new_axes())
    assert len(coherence.lines) == 4 and np.allclose(coherence.lines[0].get_ydata()[:4], 1)


def test_the_report_draws_empty_and_negative_results_without_a_warning(moved):
    run = templat.load(moved)
    kept = {"defects_s", "axion_s", "loops_s", "objects_never", "regrid", "correlator_c_1"}
    few = templat.Run(**{**vars(run), "snapshots": {}, **{
        kind: {name: each for name, each in getattr(run, kind).items() if name in kept}
        for kind in ("series", "spectra")}})
    report = templat.plot(few, output="report", formats=["png"], units="physical").read_text()
    assert {path.stem for path in Path("report/figures").iterdir()} == {
        "defects_s", "axion_s", "loops_s", "sizes_loops_s", "objects_never", "sizes_objects_never", "spectra_axion_s",
        "spectra_correlator_c_1"}
    assert "<td>8 to 12</td>" in report and "at the program time 100" in report
    # A length has the dimension of an inverse energy, and omega_star is 2 GeV.
    overlaid = next(chart for chart in charts_of({"a": few, "b": few}, 4, Look(units="physical"))
                    if chart.name == "defects_s").figure.axes[0]
    assert overlaid.get_ylabel() == r"comoving length  $[\mathrm{GeV}^{-1}]$" and len(overlaid.lines) == 2
    assert np.allclose(overlaid.lines[0].get_ydata(), run.series["defects_s"]["size"] / 2)


def test_the_chern_simons_number_shares_its_axes_with_the_winding(results):
    run = results("lphi4SU2U1", "N=4", "tMax=0.2", "measureTopology=true")
    few = templat.Run(**{**vars(run), "spectra": {}, "series": {
        name: run.series[name] for name in ("chern_simons", "winding_SU2Doublet_0")}})
    (chart,) = charts_of({"": few}, 4)
    drawn = [line.get_ydata() for line in chart.figure.axes[0].lines]
    assert np.array_equal(drawn, [run.series["chern_simons"]["N_CS"], run.series["chern_simons"]["N_CS_improved"],
                                  run.series["winding_SU2Doublet_0"]["N_W"]])


def test_the_area_of_walls_is_cited_only_if_walls_were_declared(results):
    for words, is_cited in (([], False), (["walls.w=chi"], True)):
        assert ("Press, Ryden" in table_of_citations({"": results("lphi4", "N=4", "tMax=0.1", *words)}).text()) == (
            is_cited)


def test_an_ensemble_averages_the_counts_and_keeps_the_gaps(command):
    code, printed = command("scan", "defects_ONGlobal", network_input("."), "N=8", "tuning=off", *MOVES,
                            "correlatorTimes=6", "--seeds", 2, "--no-report", "-o", "scan")
    assert code == 0, printed
    mean, *members = map(templat.load, ["scan/ensemble", *Path("scan/ensemble").glob("seed=*")])
    assert not mean.catalogues and len(members) == 2
    assert np.allclose(mean.series["objects_o"]["number"],
                       [np.mean([len(run.catalogues["objects_o"].at(t)) for run in members])
                        for t in mean.series["objects_o"].t])
    assert np.allclose(mean.spectra["axion_s"]["emission"],
                       np.mean([run.spectra["axion_s"]["emission"] for run in members], axis=0), equal_nan=True)


def test_a_convergence_test_refines_the_later_lattices_and_compares_counts_per_volume(command):
    # Each period of this pattern has four objects, on any of the lattices.
    words = {**WAVE, "N": 6, "tMax": 0.8, "regridN": 8, "regridTimes": 0.4, "start.chi": "0.01*sin(x+0.1)",
             "objects.o": "cos(x)*cos(y)*cos(z)>0.9", "walls.w": "chi", "correlator.c": "chi", "correlatorTimes": 0.6}
    code, printed = command("converge", "lphi4", *(f"{key}={value}" for key, value in words.items()), "--tests",
                            "dt,box", "--no-report", "-o", "study")
    assert code == 0, printed
    box, halved = templat.load("study/box"), templat.load("study/dt")
    assert list(box.series["regrid"]["N_after"]) == [16] and float(halved.parameters["regridDt"]) == 0.005
    assert set(box.series["objects_o"]["number"]) == {32}
    verdict = json.loads(Path("study/convergence.json").read_text())
    assert verdict["trusted_until"] == verdict["series"]["objects_o"]["trusted_until"] == pytest.approx(0.8)
    assert verdict["spectra"]["correlator_c_0"]["trusted"][0][0] and "regrid" not in verdict["series"]


def test_a_simulation_follows_its_moves():
    sim = templat.Simulation("lphi4", N=8, tMax=1, regridN=[16, 12], regridTimes=[0.1, 0.2], regridDt=[0.01, 0.025],
                             keys={"start.chi": "0.01*sin(x)"}, **WAVE)
    seen = []
    sim.observe(lambda s: seen.append((s.shape[0], s.dt, s.field("chi").shape[0])), every=0.1)
    sim.step(4)
    early, copy = sim.field("chi"), sim.host_copy("chi")
    assert sim.step(1 + 10 + 2) and sim.t == pytest.approx(0.25)
    assert seen == [(16, 0.01, 16), (12, 0.025, 12)] and sim.units["dx"] == pytest.approx(2 * np.pi / 12)
    x = np.arange(12)[sim.own_sites[0], None, None] * sim.units["dx"]
    with sim.edit("chi", on_host=True) as chi:
        assert np.allclose(chi, 0.01 * np.cos(0.25) * np.sin(x), 0, 2e-5)
        chi[...] = np.cos(2 * x)
    assert sim.measure()["scalar_1"]["<phi^2>"] == pytest.approx(0.5)
    sim.save("state.h5")
    sim.close()
    assert sim.shape == templat.Simulation.resume("state.h5").shape == (12, 12, 12)
    del sim
    gc.collect()
    others = [np.ones(12**3) for _ in range(200)]  # These would take its memory, had that been freed.
    assert early.shape == (8, 8, 8) and others
    # A GPU alternates between two copies of a field, so only on a CPU does the old array keep its last values.
    assert not isinstance(early, np.ndarray) or np.allclose(early, copy, 0, 1e-4)


def test_the_parts_of_charged_fields_have_their_formula_names():
    sim = templat.Simulation("lphi4U1", N=8, kIR=1, dt=0.01, tMax=1, kCutOff=0, baseSeed=1, tuning="off",
                             cmplx_field_initial_phase=0.3, regridN=12, regridTimes=0.05,
                             keys={"start.U1_0_Ax": "1e-3*sin(y)", "mean.re": "phi_re", "mean.im": "phi_im^2",
                                   "mean.rate": "phi_re_dot", "mean.A": "U1_0_Ax*sin(y)",
                                   "mean.E": "U1_0_Ax_dot*sin(y)"})
    for side in (8, 12):
        wave = np.sin(2 * np.pi * np.arange(side) / side)[:, None]
        part = sim.host_copy
        found = {"re": part("phi_re"), "im": part("phi_im")**2, "rate": part("phi_re_dot"),
                 "A": part("U1_0_Ax") * wave, "E": part("U1_0_Ax_dot") * wave}
        for name, values in found.items():
            assert values.mean() == pytest.approx(sim.measure()["observables"][name], rel=1e-10, abs=1e-18), name
        assert sim.t > 0 or found["A"].mean() == pytest.approx(5e-4)
        sim.step(6)
