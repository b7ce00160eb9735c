"""Inflation from Python: linear theory, reading a run, its figures, and scans and convergence tests of it."""

import html
import json
import math
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

import templat
from templat import charts

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
STAROBINSKY = EXAMPLES / "starobinsky.model"
PLANCK_MASS = 2.435e18
# Two massive fields, with everything that a run of inflation can measure.
TWO_FIELDS = {"nFields": 2, "initial_amplitudes": 3e19, "initial_momenta": 0, "clock": "efolds", "kIROverH": 10,
              "kCutOff": -1, "dt": 0.02, "tMax": 6.5, "tOutputInfreq": 2, "laplacianOrder": 4, "deltaN": "true",
              "deltaNEfolds": 1, "inducedGWs": "true", "inducedEnd": 5, "newtonianPotential": "true", "withGWs": "true",
              "snapshots": "zeta", "covariance": "false"}
FINAL_SPECTRA = ("zeta", "linear", "induced_gws")


def words(keys):
    return [f"{key}={value}" for key, value in keys.items()]


def new_axes():
    return Figure().add_subplot()


def figures_in(directory):
    return {path.stem for path in Path(directory, "figures").glob("*.png")}


@pytest.fixture(scope="module")
def two_fields(simulate, tmp_path_factory):
    directory = tmp_path_factory.mktemp("two_fields")
    simulate("nflation", *words(TWO_FIELDS), f"outputfile={directory}")
    return templat.load(directory)


def test_the_pivot_of_starobinsky_inflation_has_its_known_values():
    theory = templat.linear(STAROBINSKY)
    found = [theory.pivot[name] for name in ("P_R", "n_s", "r")]
    np.testing.assert_allclose(found, [2.25349e-9, 0.96490, 3.5496e-3], rtol=1e-4)
    assert np.ptp(theory.background["efolds"]) == pytest.approx(70.0077, rel=1e-4)
    assert theory.units["background"]["phi_dot"] == "f_star omega_star"
    assert not theory.floquet and not theory.warnings and not list(Path().iterdir())


def test_a_power_law_has_exact_spectra_and_a_field_may_have_the_name_of_a_column():
    # V = exp(-phi / sqrt(5)) has epsilon = 1/10 on its attractor, where H^2 = V / 2.9 and phi_dot = H / sqrt(5).
    model = "real epsilon\nf_star = m_p\nomega_star = 1e13\npotential = exp(-epsilon / sqrt(5))\n"
    theory = templat.linear(model, initial_amplitudes=0, initial_momenta=PLANCK_MASS * 1e13 / math.sqrt(14.5),
                            clock="efolds", tMax=20, keys={"linearK": [100, 1000, 3]}, pivotEfolds=12,
                            outputfile="out/")
    for each in (theory, templat.load("out").linear):
        np.testing.assert_allclose(each.spectrum["n_s"], 7 / 9, rtol=1e-4)
        np.testing.assert_allclose(each.spectrum["r"], 1.6, rtol=1e-4)
        np.testing.assert_allclose(each.background["epsilon"], 0.1, rtol=1e-4)
        np.testing.assert_allclose(each.background["epsilon_"], each.background["efolds"] / math.sqrt(5), rtol=1e-4)
        assert each.units == theory.units


def test_floquet_exponents_have_a_row_for_each_amplitude():
    # With q = 1, the exponent peaks at 0.14699 for k^2 = 0.229, and both it and k scale with the amplitude.
    peak = math.sqrt(0.229)
    floquet = templat.linear("lphi4", q=1, floquetAmplitudes=[1, 2], floquetK=[0, 2 * peak, 3]).floquet
    assert list(floquet["amplitude"]) == [1, 2]
    np.testing.assert_allclose(floquet["k"], [0, peak, 2 * peak])
    np.testing.assert_allclose([floquet["mu"][0, 1], floquet["mu_chi"][1, 2] / 2], 0.14699, atol=1e-4, rtol=0)


def test_linear_theory_warns_at_the_callers_line_and_refuses_bad_input():
    with pytest.warns(templat.RunWarning, match="does not reach back") as given:
        theory = templat.linear(STAROBINSKY, pivotEfolds=100, linearK=[5, 5, 1])
    assert given[0].filename == __file__ and theory.warnings == [str(given[0].message)]
    assert math.isnan(theory.pivot["n_s"])
    with pytest.raises(templat.InputError, match="linearK"):
        templat.linear(STAROBINSKY, linearK=[2, 1, 5])


def test_a_folder_of_linear_theory_alone_gets_a_report(program, command):
    program("linear", STAROBINSKY, "linearK=5 50 5", "outputfile=spectra/")
    assert command("plot", "spectra", "--formats", "png")[0] == 0
    assert figures_in("spectra") == {"linear_background", "linear_spectrum"}
    assert "n_s = 0.9649 and r = 0.00355" in Path("spectra/report.html").read_text()

    program("linear", "lphi4", "floquetAmplitudes=1 2 3 4 5 6 7 8", "floquetK=0 2 4", "outputfile=bands/")
    assert command("plot", "bands", "--formats", "png")[0] == 0
    assert figures_in("bands") == {"linear_floquet"}
    (mesh,) = charts.floquet("bands", ax=new_axes()).collections
    np.testing.assert_array_equal(mesh.get_array().ravel(), templat.load("bands").linear.floquet["mu"].ravel())
    few = templat.linear("lphi4", floquetAmplitudes=[1, 2], floquetK=[0, 2, 4])
    np.testing.assert_array_equal([line.get_ydata() for line in charts.floquet(few, ax=new_axes()).lines],
                                  few.floquet["mu"])
    with pytest.raises(templat.InputError, match="no column of linear theory called 'n_s'"):
        charts.linear(few, "n_s")


def test_a_damaged_table_of_linear_theory_leaves_the_run_readable(two_fields):
    shutil.copytree(two_fields.prefix, "copy")
    Path("copy/linear_pivot.txt").write_text("# templat 0.1.0, format version 1\n#k P_R P_S P_t n_s r\n1 2 3\n")
    Path("copy/linear_spectrum.txt").write_text("A user's own notes.\n")
    with pytest.warns(UserWarning, match="linear_pivot.txt:3"):
        run = templat.load("copy")
    assert run.linear is None and run.series.keys() == two_fields.series.keys()


def test_the_tables_of_a_run_obey_their_definitions(two_fields):
    zeta = two_fields.snapshots["zeta"].read()
    pdf, bispectra = two_fields.tables["pdf_zeta"], two_fields.tables["bispectrum_zeta"]
    density, edges = np.histogram(zeta, 50, density=True)
    np.testing.assert_allclose(pdf["density"], [density])
    np.testing.assert_allclose(pdf["zeta"], [(edges[1:] + edges[:-1]) / 2])
    np.testing.assert_allclose(bispectra["f_NL_squeezed"], 5 * bispectra["B_squeezed"] / (6 * bispectra["D_squeezed"]))
    assert bispectra["T_equilateral"][0, 0] == pytest.approx(120)
    assert list(pdf.t) == [6.5] and pdf.units["t"] == "e-folds" and bispectra.units["B_squeezed"] == "1/omega_star^6"


@pytest.mark.parametrize("form", ["print_headers=false", "print_headers=true spectraVerbosity=2",
                                  "hdf5Spectra=true hdf5Averages=true", "saveUnbinnedSpectra=true"])
def test_a_run_is_read_alike_without_its_run_h5(simulate, two_fields, form):
    simulate("nflation", *words(TWO_FIELDS), *form.split(), "outputfile=out/")
    Path("out/run.h5").unlink()
    run = templat.load("out")
    assert all(list(run.spectra[name].t) == pytest.approx([6.5]) for name in FINAL_SPECTRA)
    for kind, names in (("series", ["inflation", "newtonian", "zeta"]), ("tables", ["pdf_zeta", "bispectrum_zeta"]),
                        ("spectra", ["curvature", "tensor", "newtonian", *FINAL_SPECTRA])):
        for name in names:
            found, expected = getattr(run, kind)[name], getattr(two_fields, kind)[name]
            assert found.columns.keys() == expected.columns.keys()
            assert found.units.items() <= expected.units.items()
            np.testing.assert_allclose(found.t, expected.t)
            for column in expected.columns:
                np.testing.assert_allclose(found[column], expected[column], rtol=1e-13)


def test_a_users_tables_may_have_the_same_names(simulate, command):
    simulate("lphi4", "tMax=1", "tOutputInfreq=0.5", "outputfile=out/")
    with h5py.File("out/run.h5", "r+") as file:
        for name in ("zeta", "inflation"):
            file.copy("averages/scale_factor", f"averages/{name}")
        file.copy("spectra/scalar_0", "spectra/linear")
    templat.plot("out", formats=["png"], fields=1)
    assert {"zeta", "inflation", "spectra_linear"} <= figures_in("out")
    assert ">Inflation<" not in Path("out/report.html").read_text()

    Path("out/run.h5").unlink()
    Path("out/average_inflation.txt").write_text("#t H mine\n0 1 2\n")
    Path("out/spectra_linear.txt").write_text("#1:k 2:mine 3:multiplicity\n1 5 18\n\n")
    run = templat.load("out")
    assert run.series["inflation"].units == {"t": "1/omega_star", "H": "", "mine": ""}
    assert list(run.spectra["linear"].t) == [0]


@pytest.mark.filterwarnings("ignore::templat.RunWarning")
def test_a_simulation_has_the_final_results_after_its_last_step(two_fields):
    with templat.Simulation("nflation", N=8, baseSeed=1, tuning="off", **TWO_FIELDS | {"snapshots": None}) as sim:
        assert "pdf_zeta" not in sim.spectra()
        sim.advance()
        found = sim.spectra()
    np.testing.assert_array_equal(found["pdf_zeta"]["density"], two_fields.tables["pdf_zeta"]["density"][0])
    np.testing.assert_array_equal(found["zeta"]["P_zeta"], two_fields.spectra["zeta"]["P_zeta"][0])
    np.testing.assert_array_equal(found["zeta"]["<zeta^2>"], two_fields.series["zeta"]["<zeta^2>"])


def test_physical_units_leave_the_efolds_alone(two_fields):
    axes = charts.series(two_fields, "inflation", "H", ax=new_axes(), units="physical")
    course = two_fields.series["inflation"]
    assert axes.get_xlabel().startswith("e-folds")
    np.testing.assert_allclose(axes.lines[0].get_data(), [course.t, 1.5e13 * course["H"]])
    axes = charts.bispectrum(two_fields, "squeezed", ax=new_axes(), units="physical")
    table = two_fields.tables["bispectrum_zeta"]
    np.testing.assert_allclose(axes.lines[0].get_data(), [1.5e13 * table["k"][0], table["f_NL_squeezed"][0]])


def test_the_charts_draw_the_lattice_over_theory(two_fields):
    lattice, theory = charts.curvature(two_fields, "P_S", ax=new_axes()).lines
    np.testing.assert_array_equal(lattice.get_ydata(), two_fields.spectra["curvature"]["P_S"][-1])
    np.testing.assert_array_equal(theory.get_ydata(), two_fields.spectra["linear"]["P_S"][-1])

    axes = charts.pdf_zeta(two_fields, ax=new_axes())
    variance = two_fields.snapshots["zeta"].read().var()
    zeta, density = axes.lines[1].get_data()
    np.testing.assert_allclose(density, np.exp(-zeta**2 / (2 * variance)) / math.sqrt(2 * math.pi * variance))
    assert axes.get_yscale() == "log"

    waves, lisa = charts.induced_waves(two_fields, "lisa", ax=new_axes()).lines
    induced = two_fields.spectra["induced_gws"]
    np.testing.assert_array_equal(waves.get_data(), [induced["f"][0], induced["h2Omega_GW"][0]])
    assert lisa.get_label() == "LISA"


def test_without_its_own_prediction_a_run_is_drawn_over_that_of_templat_linear(two_fields, program):
    shutil.copytree(two_fields.prefix, "copy")
    with h5py.File("copy/run.h5", "r+") as file:
        del file["spectra/linear"]
    k = two_fields.spectra["curvature"].k
    program("linear", "nflation", *words(TWO_FIELDS), "N=8", f"linearK={k[0]} {k[-1]} 9", "outputfile=copy/")
    x, y = charts.curvature("copy", ax=new_axes()).lines[1].get_data()
    assert len(x) == 9
    np.testing.assert_allclose(y[[0, -1]], two_fields.spectra["linear"]["P_R"][0, [0, -1]], rtol=1e-4)
    templat.plot("copy", formats=["png"], fields=1)
    assert {"newtonian", "spectra_newtonian", "spectra_tensor", "slices_zeta", "linear_spectrum"} <= figures_in("copy")


def test_the_starobinsky_example(program, command):
    program("run", STAROBINSKY, "N=16", "vacuumAmplitudes=fixed", "baseSeed=1", "tuning=off", "outputfile=out/")
    assert command("plot", "out", "--formats", "png")[0] == 0
    assert {"inflation", "curvature", "spectra_curvature", "pdf_zeta", "bispectrum_zeta"} <= figures_in("out")
    assert "arXiv:2506.11797" in Path("out/report.html").read_text()
    # The spectrum is a power law through the pivot, which leaves the horizon 3 e-folds after the start.
    run = templat.load("out")
    course, spectrum = run.series["inflation"], run.spectra["zeta"]
    pivot = math.exp(3) * np.interp(3, course.t, course["H"])
    k, power = spectrum.k[:5], spectrum["P_zeta"][0, :5]  # Later bins hold self-conjugate modes, which stay Gaussian.
    np.testing.assert_allclose(power, 2.25349e-9 * (k / pivot)**(0.96490 - 1), rtol=2e-3)


def test_the_ultra_slow_roll_example(program, command):
    program("run", EXAMPLES / "ultra_slow_roll.model", "N=32", "vacuumAmplitudes=fixed", "inducedEnd=5", "baseSeed=1",
            "tuning=off", "outputfile=out/")
    assert command("plot", "out", "--formats", "png", "--sensitivity", "lisa,pta")[0] == 0
    assert {"curvature", "pdf_zeta", "spectra_induced_gws"} <= figures_in("out")
    report = html.unescape(Path("out/report.html").read_text())
    assert "0% of the sites trapped" in report and "LISA: power-law" in report and "arXiv:1803.01038" in report
    np.testing.assert_allclose(templat.load("out").spectra["zeta"]["P_zeta"][0, [3, 6, 11]],
                               [3.425e-4, 7.857e-4, 4.940e-4], rtol=0.03)


def test_a_scan_averages_the_final_results(command):
    code, printed = command("scan", STAROBINSKY, "N=8", "dt=0.05", "tuning=off", "--vary", "kIROverH=20", "--vary",
                            "m=3e13,6e13", "--seeds", "2", "-o", "scan", "--no-report")
    assert code == 0, printed
    light, heavy = (templat.load(f"scan/kIROverH=20,m={m}") for m in ("3e13", "6e13"))
    np.testing.assert_allclose(heavy.spectra["zeta"]["P_zeta"], 4 * light.spectra["zeta"]["P_zeta"], rtol=1e-3)
    assert light.units["kIR"] == pytest.approx(20 * light.series["inflation"]["H"][0], rel=1e-3)

    seeds = [templat.load(f"{light.prefix}seed={seed}") for seed in (1, 2)]
    variances = [run.series["zeta"]["<zeta^2>"] for run in seeds]
    np.testing.assert_allclose(light.series["zeta"]["<zeta^2>"], np.mean(variances))
    np.testing.assert_allclose(light.series["zeta"].errors["<zeta^2>"], np.ptp(variances) / 2)
    # The bins of the mean span the extremes of both seeds, and keep the integral.
    (zeta,), (density,) = light.tables["pdf_zeta"]["zeta"], light.tables["pdf_zeta"]["density"]
    width = zeta[1] - zeta[0]
    assert zeta[0] - width / 2 == pytest.approx(min(run.series["zeta"]["min"][0] for run in seeds))
    assert zeta[-1] + width / 2 == pytest.approx(max(run.series["zeta"]["max"][0] for run in seeds))
    assert density.sum() * width == pytest.approx(1)


def test_a_convergence_test_refines_the_substeps_and_the_box(command):
    code, printed = command("converge", STAROBINSKY, "N=8", "dt=0.05", "tuning=off", "baseSeed=1", "--tests", "dt,box",
                            "-o", "test", "--no-report")
    assert code == 0, printed
    base, finer, larger = (templat.load(f"test/{name}") for name in ("base", "dt", "box"))
    assert [float(finer.parameters[key]) for key in ("dt", "phasePerStep")] == [0.025, 0.125]
    assert larger.units["kIR"] == pytest.approx(base.units["kIR"] / 2) and larger.parameters["kIROverH"] == "5"

    # Slow roll does not depend on the step. What is measured only at the end is judged only there.
    assert command("converge", STAROBINSKY, "N=8", "dt=0.05", "tuning=off", "baseSeed=1", "--tests", "dt",
                   "--tolerance", "1%", "-o", "test", "--no-report")[0] == 0
    verdict = json.loads(Path("test/convergence.json").read_text())
    assert verdict["all_trusted_until"] == verdict["series"]["zeta"]["trusted_until"] == pytest.approx(9)
    assert [any(row) for row in verdict["spectra"]["zeta"]["trusted"]] == [False] * 9 + [True]
    assert "linear" not in verdict["spectra"]
