"""Models that are compiled when they are run."""

import math
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat

ROOT = Path(__file__).resolve().parent.parent.parent
EXAMPLES = ROOT / "examples"


def assert_same_series(found, expected, tolerance):
    assert set(found.series) == set(expected.series)
    for name in ("energies", "scale_factor"):
        for column, values in expected.series[name].columns.items():
            assert_allclose(found.series[name][column], values, rtol=tolerance, atol=1e-30, err_msg=column)


def test_a_text_model_is_compiled_once_and_equals_the_built_in_one(program, results):
    model = Path(shutil.copy(EXAMPLES / "quartic.model", "my $(model) 'x'.model"))
    assert len(model.read_text().splitlines()) <= 15
    words = [ROOT / "models/lphi4.in", "N=12", "baseSeed=1"]
    assert program("run", model, *words, "tMax=1", "tBackupFreq=1", "outputfile=out", ranks=3).count("Compiling") == 1
    assert "Compiling" not in program("resume", next(Path("out").glob("*_backup.h5")), "tMax=2")
    assert_same_series(templat.load("out"), results("lphi4", *words[:2], "tMax=2"), 1e-9)

    model.write_text(model.read_text().replace("q / 2", "q / 3"))
    assert "has changed since" in program("resume", next(Path("out").glob("*_backup.h5")), "tMax=3", code=2)


def test_a_text_model_with_charges_equals_the_built_in_one(results):
    Path("charged.model").write_text("complex phi\ngauge U1\nparameter lambda\nalpha = 1\nf_star = phi_0\n"
                                     "omega_star = sqrt(lambda) * f_star\nphysical_potential = lambda * |phi|^4\n")
    words = [ROOT / "models/lphi4U1.in", "N=8", "tMax=1"]
    assert_same_series(results("charged.model", *words), results("lphi4U1", *words), 1e-9)


def test_new_models_of_both_kinds_agree_and_can_be_built_ahead(program, results):
    program("new", "mine")
    program("new", "text/mine.model")
    assert "exists already" in program("new", "mine", code=2)
    assert "Compiling" in program("build", "mine.cpp")
    assert "Compiling" not in program("run", "mine.cpp", "N=8", "tMax=0.1")
    assert_same_series(results("text/mine.model", "N=8", "tMax=1"), results("mine.cpp", "N=8", "tMax=1"), 1e-9)
    # A potential in GeV^4 is far outside the range of float.
    single, double = (results("text/mine.model", "N=8", "tMax=1", f"precision={precision}").series["energies"]["E_tot"]
                      for precision in ("float", "double"))
    assert_allclose(single, double, rtol=1e-4)


def test_a_mistake_in_cpp_is_reported_in_the_terms_of_the_model(program):
    shutil.copy(EXAMPLES / "my_model.in", "wrong.in")
    lines = (EXAMPLES / "my_model.cpp").read_text().splitlines()
    number = next(i for i, line in enumerate(lines) if "return terms" in line)
    lines[number] = "return terms(phi % chi);"
    Path("wrong.cpp").write_text("\n".join(lines))
    message = program("run", "wrong.cpp", code=2, ranks=2).split("error: wrong.cpp")[1].split("whole answer")[0]
    assert f"wrong.cpp:{number + 1}:" in message or f"wrong.cpp({number + 1})" in message
    assert "Real" in message and "Dual" not in message and len(message) < 900


VARYING_TEXT = """real phi chi psi
f_star = 1
omega_star = 1
table U = thermal.txt
table W = plain.txt
potential = U(phi, 4.25 / t^2) + 153/16 * H^2 * chi^2 / 2 + W(psi) / a^3
"""

VARYING_CPP = """#include "templat/simulation/model.hpp"
using namespace templat;
struct Varying {
  static constexpr int scalars = 3;
  PotentialTable thermal, plain;
  double hubble = 0, dilution = 1;
  explicit Varying(ModelSetup& setup) {
    setup.set("U", "thermal.txt");
    setup.set("W", "plain.txt");
    thermal = setup.table("U", 2);
    plain = setup.table("W");
    setup.set_units({.alpha = 0, .f_star = 1, .omega_star = 1});
  }
  void at_time(double t, double a, double rate) {
    thermal.move_to(4.25 / (t * t));
    hubble = rate;
    dilution = 1 / (a * a * a);
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 3>& f) const {
    return terms(thermal(f[0]) + 153.0 / 32 * pow<2>(hubble * f[1]) + dilution * plain(f[2]));
  }
};
const RegisterModel<Varying> registration("varying", "");
"""


@pytest.mark.parametrize("name, text", [("varying.model", VARYING_TEXT), ("varying.cpp", VARYING_CPP)],
                         ids=["text", "cpp"])
def test_a_potential_may_be_tabulated_and_depend_on_time(program, results, name, text):
    """With a^3 = t^2, each field has the mass squared 4.25 / t^2, so it is cos(2 ln t) / sqrt(t)."""
    Path("model").mkdir()
    model = Path("model", name)
    model.write_text(text)
    phi = np.linspace(-3, 3, 121)
    np.savetxt("model/thermal.txt", [(x, T, T * x**2 / 2) for T in (0.01, 1, 3, 9) for x in phi], header="phi T V")
    np.savetxt("model/plain.txt", np.c_[phi, 4.25 * phi**2 / 2], delimiter=",")
    words = ["N=4", "dx=10", "kCutOff=0", "t0=1", "tMax=3", "tOutputFreq=1", "initial_amplitudes=1 1 1",
             "initial_momenta=-0.5 -0.5 -0.5"]
    matter = [*words, "fixedBackground=true", "omegaEoS=0", "H0=2/3"]

    def errors(evolver, dt):
        series = results(model, *matter, f"evolver={evolver}", f"dt={dt}").series
        return np.array([series[f"scalar_{f}"]["<phi>"][-1] for f in range(3)]) - np.cos(2 * np.log(3)) / np.sqrt(3)

    for evolver, order in [("LF", 2), ("PV2", 2), ("VV4", 4), ("PV4", 4), ("RK3_4", 3)]:
        assert_allclose(np.log2(errors(evolver, 0.02) / errors(evolver, 0.01)), order, atol=0.15, err_msg=evolver)
    assert "RK4_5, because" in program("check", model, *words, "dt=0.01", code=2)
    program("run", model, *matter, "dt=0.1", "tBackupFreq=1", "outputfile=out")
    model = Path(shutil.move("model", "moved"), name)
    program("resume", "out/varying_backup.h5", f"modelFile={model}", "tMax=4")
    np.savetxt("moved/plain.txt", np.c_[phi, phi**2])
    assert "has changed" in program("resume", "out/varying_backup.h5", "tMax=5", code=2)
    late = [word for word in matter if not word.startswith("tMax")]
    said = program("run", model, *late, "dt=0.1", "tMax=30", code=3)
    first, last = map(float, re.search(r"steps from t = ([\d.]+) to ([\d.]+\d|\d+)", said).groups())
    assert first <= np.sqrt(4.25 / 0.01) <= last < first + 1 and "tables" in said  # There T leaves the table.


def test_a_potential_that_does_work_drives_the_expansion(results):
    """3 H^2 = 3 / a^4 + c H^2 gives a^2 = 1 + 2 t / sqrt(1 - c / 3)."""
    for term, c in ("", 0), (" + 0.75 * H^2", 0.75):
        Path("driven.model").write_text(f"real phi\nf_star = m_p\nomega_star = 1\npotential = 3 / a^4{term}\n")
        run = results("driven.model", "N=4", "dx=10", "kCutOff=0", "initial_amplitudes=0", "evolver=RK4_5", "dt=0.01",
                      "tMax=2")
        scale = run.series["scale_factor"]
        assert_allclose(scale["a"] ** 2, 1 + 2 * scale.t / np.sqrt(1 - c / 3), rtol=1e-7)
        assert_allclose(scale["H"] * scale["a"] ** 2, 1 / np.sqrt(1 - c / 3), rtol=1e-12)


def random_formula(generator, depth):
    """In the syntax of both a text model and Python."""
    if depth == 0:
        return generator.choice(["phi", "chi", "(-phi)", "g", "1.5", "(chi / g)"])
    x, y = (random_formula(generator, depth - 1) for _ in range(2))
    return generator.choice([f"({x} + {y})", f"({x} - {y})", f"({x} * {y})", f"({x} / (2 + cos({y})))", f"{x}**3",
                             f"(2 + sin({x}))**-2", f"abs({x})**g", f"sqrt(g + ({x})**2)", f"tanh({x})",
                             f"g**atan({x})", f"({x} * ({x} < {y} + 0.1))"]).join("()")


def test_random_formulas_compile_to_their_values_and_forces(results):
    generator = random.Random(1)
    formulas = [random_formula(generator, 3) for _ in range(12)]
    Path("random.model").write_text("real phi chi\nparameter g\nf_star = -2\nomega_star = 5\n"
                                    + "".join(f"physical_potential = {formula}\n" for formula in formulas))
    for _ in range(3):
        phi, chi, g = generator.uniform(-1, 1), generator.uniform(-1, 1), generator.uniform(1, 2)

        def terms(phi, chi):
            return np.array([eval(formula, vars(math) | {"phi": phi, "chi": chi, "g": g}) for formula in formulas])

        series = results("random.model", "N=4", "dx=1", "kCutOff=0", "expansion=false", "dt=1e-9", "tMax=1e-9",
                         f"g={g}", f"initial_amplitudes={phi} {chi}").series
        energies = [series["energies"][f"Vpot_term_{i}"][0] for i in range(len(formulas))]
        assert_allclose(energies, terms(phi, chi) / 100, rtol=1e-12)
        slopes = [(terms(phi + dx, chi + dy) - terms(phi - dx, chi - dy)).sum() / 2e-6 for dx, dy in 1e-6 * np.eye(2)]
        assert_allclose([series[f"scalar_{f}"]["<pi>"][-1] for f in (0, 1)], 1e-9 * np.array(slopes) / 50, rtol=1e-6)


CHOOSING_TEXT = """real phi
parameter omegaEoSTable = 49
f_star = 10
omega_star = 1
let sign = phi / 100
let gev = phi^2 + H
potential = asin(sign) + 2 * acos(sign) + asinh(phi) + atanh(sign) + erf(sign)
potential = max(min(phi, 1e50, 60), -phi / 2, 3) + floor(phi / 8) * sign(sign) * phi
potential = (phi >= omegaEoSTable and not phi > 55 or phi <= -7) * sqrt(|phi - 20| - 15)
physical_potential = min(gev, 300^2)
set mean.lets = sign + gev
"""


def test_a_text_model_makes_choices_and_shares_its_definitions(results):
    """Its parameter has the name of a key that gives way."""
    def terms(phi, side):
        holds = 49 <= side <= 55 or side <= -7
        return np.array([math.asin(phi / 100) + 2 * math.acos(phi / 100) + math.asinh(phi) + math.atanh(phi / 100)
                         + math.erf(phi / 100), max(min(phi, 60), -phi / 2, 3) + side // 8 * abs(phi),
                         math.sqrt(abs(phi - 20) - 15) if holds else 0, min(phi**2, 900)])

    Path("choosing.model").write_text(CHOOSING_TEXT)
    for phi in -7, 1, 20, 49, 70:
        series = results("choosing.model", "N=4", "dx=1", "kCutOff=0", "expansion=false", "dt=1e-20", "tMax=1e-20",
                         "evolver=RK2", f"initial_amplitudes={10 * phi}").series
        assert_allclose([series["energies"][f"Vpot_term_{i}"][0] for i in range(4)], terms(phi, phi), rtol=1e-14)
        slope = (terms(phi + 1e-5, phi) - terms(phi - 1e-5, phi)).sum() / 2e-5
        assert_allclose(series["scalar_0"]["<pi>"][-1], -1e-20 * slope, rtol=1e-7)
        assert_allclose(series["observables"]["lets"][0], phi / 100 + 100 * phi**2, rtol=1e-14)


def test_a_scan_passes_on_the_formulas_of_a_model_file(program):
    shutil.copy(EXAMPLES / "quartic.model", ".")
    shutil.copy(ROOT / "models/lphi4.in", "quartic.in")
    program("scan", "quartic.model", "N=4", "tMax=0.1", "kCutOff=0", "mean.square=chi^2", "expansion=false",
            "--vary", "start.chi=1,max(1,2)",
            "-o", "scan")
    squares = [templat.load(path).series["observables"]["square"][0]
               for path in sorted(Path("scan").glob("*/*/run.h5"))]
    assert_array_equal(squares, [1, 4])


def test_an_ensemble_ends_with_its_first_run_that_stops(program):
    program("scan", "lphi4", "N=4", "tMax=3", "tOutputFreq=0.01", "kCutOff=0", "startSpectrum.phi=0.01", "mean.u=phi^4",
            "stopWhen=u<0.2", "--seeds", "3", "--no-report", "-o", "scan")
    ends = [templat.load(path).series["energies"].t[-1] for path in Path("scan").rglob("run.h5")]
    assert len(set(ends)) > 1
    assert templat.load(next(Path("scan").rglob("ensemble.h5"))).series["energies"].t[-1] == min(ends)


@pytest.mark.parametrize("is_local", [False, True])
def test_a_text_copy_of_a_model_of_strings_equals_it(results, is_local):
    Path("local.model").write_text("complex psi\ngauge U1\nalpha = 1\nf_star = 1\nomega_star = 1\n"
                                   "potential = fat * (|psi|^2 - 1/2)^2\nset strings.global = psi\n")
    Path("both.in").write_text("N = 16\nlSide = 10\ndt = 0.1\nfixedBackground = true\nomegaEoS = 1/3\n"
                               "t0 = 5\ntMax = 8\n"
                               "lcorr = 1\ndoDiffusion = true\ntmaxdiff = 0.3\ndtdiff = 0.03\nmaskDefectCores = true\n"
                               "doResolutionPreserving = true\nsRP = 0\ntRP0 = 5\ntOutputFreq = 1\ntOutputInfreq = 3\n"
                               f"ICtype_{'U1' if is_local else 'S'} = DefectsNetwork\n")
    measures = ["both.in", "lambda=1", "vev=1", "measureDefectsEnergies=true", "measureDefectsStructure=true"]
    if is_local:
        built_in = results("defects_U1LocalStrings", *measures)
        copy = results("local.model", "both.in", "cmplx_field_initial_norm=0", "cmplx_momentum_initial_norm=0", ranks=2)
    else:
        built_in = results("defects_ONGlobal", *measures, "nFields=2")
        copy = results(EXAMPLES / "global_strings.model", "both.in", "initial_amplitudes=0 0", ranks=2)
    ours, theirs = copy.series["defects_global"], built_in.series["defects"]
    assert ours["size"].min() > 0
    for column, values in theirs.columns.items():
        if column in ours.columns or column == "winfindLengthStrings":
            assert_allclose(ours[column if column in ours.columns else "size"], values, rtol=1e-10, err_msg=column)
    assert_allclose(copy.series["energies"]["E_tot"], built_in.series["energies"]["E_tot"], rtol=1e-10)
    assert_allclose(copy.spectra["masked_global"]["pi"], built_in.spectra["masked"]["pi"], rtol=1e-10)


def test_a_potential_in_gev_may_hold_a_part_while_the_model_keeps_its_own_names(results):
    """The last term is 0.3 |psi|^3 cos(3 arg psi). The result is that of the field's ordinary differential equation."""
    Path("tilted.model").write_text("complex psi\nparameter fat = 0.15\nlet psi_im = 2\nf_star = 10\nomega_star = 1\n"
                                    "potential = |psi|^2 + |psi|^4\nset mean.own = fat * psi_im\n"
                                    "physical_potential = fat * psi_im * psi_re * (4 * psi_re^2 - 3 * |psi|^2) / 10\n"
                                    "set mean.re = psi_re\nset mean.im = |psi| * sin(psi_phase)\n")
    found = results("tilted.model", "N=4", "dx=1", "dt=0.01", "evolver=RK4_5", "tMax=10", "expansion=false",
                    "kCutOff=0", "cmplx_field_initial_norm=10", "cmplx_momentum_initial_norm=0",
                    "cmplx_field_initial_phase=0.4").series["observables"]
    assert_allclose([found[name][-1] for name in ("re", "im", "own")], [-1.051884, -0.141304, 0.3], atol=1e-5)
