"""The frozen models, held to exact solutions. Their fields are homogeneous, in flat space, unless a test says so."""

from pathlib import Path

import numpy as np
import pytest

import templat

both_languages = pytest.mark.parametrize("ending", ["model", "cpp"])


@pytest.fixture
def results(program):
    def run(model, *words):
        program("run", f"models/{model}", *words, "tuning=off", "outputfile=out", "overwriteFiles=true")
        return templat.load("out")

    return run


def close(values, expected, tolerance=1e-8):
    return np.abs(values - expected).max() < tolerance


def field(run, number):
    return run.series[f"scalar_{number}"]["<phi>"]


def de_sitter(hubble_in_gev):
    return "expansion=true", "fixedBackground=true", "omegaEoS=-1", f"H0={hubble_in_gev}"


def conformal_field(t):
    """Starts from rest at 1, with xi = 1/6 and H = 1."""
    return 2 * np.exp(-t) - np.exp(-2 * t)


def test_names_of_later_releases_stay_those_of_the_model(results):
    run = results("names.model")
    t = run.series["energies"].t
    fluid = 5 - 0.9 / 9 * (1 - np.cos(3 * t))
    zeta = field(run, 1)
    assert close(field(run, 0), fluid)
    assert close(run.series["energies"]["Vpot_term_2"], 2 * (1.5 * zeta - zeta**3 / 8))
    assert close(run.series["scalar_1"]["<pi^2>"] / 2, 2.75 - run.series["energies"]["Vpot_term_2"]) and zeta[-1] < 0.9
    observables = run.series["observables"]
    assert close(observables["mixed"], 3 * zeta + 5) and close(observables["signed"], 2 * fluid)
    assert close(observables["total"], sum(range(1, 75)))


def test_a_text_model_couples_a_field_to_curvature(results):
    with Path("models/names.model").open("a") as model:
        model.write("nonminimal zeta\n")
    run = results("names.model", "fluid_vx=0", "xis=1/6", *de_sitter(1))
    assert close(field(run, 1), conformal_field(run.series["energies"].t))


def test_a_cpp_model_has_its_header_parameters_units_names_and_defaults(results):
    run = results("scalars.cpp")
    phi = 0.25 + 0.75 * np.cos(3 * run.series["energies"].t)
    assert close(field(run, 0), phi) and close(run.series["observables"]["twice"], 2 * phi)
    assert [run.units[name] for name in ("alpha", "f_star_GeV", "omega_star_GeV")] == pytest.approx([0, 2e18, 2.435e17])


def test_a_cpp_model_couples_a_field_to_curvature(results):
    run = results("scalars.cpp", "curved=1", "xis=1/6", *de_sitter(2.435e17))
    assert close(field(run, 1), conformal_field(run.series["energies"].t))


def test_a_cpp_model_scales_its_fluctuations(results):
    plain, scaled = (results("scalars.cpp", "kCutOff=10", "tMax=0.1", *words).series["scalar_0"]
                     for words in ([], ["of_fields=2", "of_momenta=3"]))
    assert [scaled[name][0] / plain[name][0] for name in ("rms(phi)", "rms(pi)")] == pytest.approx([2, 3])


@both_languages
def test_frozen_fields_of_every_kind_oscillate_with_their_masses(ending, results):
    run = results(f"gauge.{ending}")
    t = run.series["energies"].t
    assert close(field(run, 0), np.cos(t))
    assert close(run.series["norm_cmplx_scalar_0"]["<phi>"], np.abs(np.cos(2 * t)))
    assert close(run.series["norm_SU2Doublet_0"]["<phi>"], np.abs(np.cos(3 * t)) / 2)
    assert run.parameters["CSU1_charges"] == {"model": "0 2", "cpp": "2"}[ending]
    assert {"norm_U1_0", "norm_U1_1", "norm_SU2_0"} <= set(run.series)


@both_languages
def test_frozen_functions_have_their_values_and_derivatives(ending, results):
    run = results(f"gauge.{ending}")
    energies, x = run.series["energies"], field(run, 1)
    terms = [18 * (x - 0.5)**2 + (3 * x - x**3) / 2,
             np.sqrt(x) + 2 * np.exp(-x) + 3 * np.expm1(x) - np.log(x) / 4 + np.log1p(x) / 5,
             np.sin(np.pi * x) + 2 * np.cos(x) + np.tan(x) / 3 - np.arctan(x) / 4,
             np.sinh(x) - 2 * np.cosh(x) + np.tanh(x) / 3,
             2 + x + x**1.5 + x**-2 / 100,
             x**3]
    for number, term in enumerate([energies.t, *terms], start=3):
        assert close(energies[f"Vpot_term_{number}"], term), number
    # Energy is conserved only if the force is the derivative of these terms.
    assert np.ptp(x) > 0.2 and np.ptp(energies["E^kin_scal1"] + sum(terms)) < 1e-7


@both_languages
def test_frozen_axion_is_driven_by_its_gauge_field(ending, results):
    run = results(f"gauge.{ending}", "kCutOff=2", "ICtype_S=Homogeneous", "ICtype_U1=BunchDavisTransverseU1",
                  "tMax=0.1", "tOutputFreq=0.002")
    axion = run.series["scalar_0"]
    # phi'' + phi = (c / beta) <E B>, with c = alphaLambda f_star / m_p and beta = (f_star / omega_star)^2.
    drive = 2 * (2 / 2.435) / 4 * run.series["topological_charges"]["<EB>_U1_0"]
    force = np.gradient(axion["<pi>"], axion.t) + axion["<phi>"]
    assert np.abs(drive).max() > 1e-4 and close(force[1:-1], drive[1:-1], 1e-5)


@both_languages
def test_frozen_metric_gives_a_straight_line_and_a_table_moves_with_time(ending, results):
    run = results(f"metric.{ending}")
    t = run.series["energies"].t
    assert close(field(run, 0), np.hypot(1, t)) and close(field(run, 1), np.arctan(t))
    assert close(field(run, 2), -t**3 / 6)


@both_languages
def test_frozen_potential_knows_the_scale_factor_and_the_hubble_rate(ending, results):
    run = results(f"metric.{ending}", *de_sitter(0.5))
    energies, pushed = run.series["energies"], field(run, 2)
    assert pushed[-1] < -0.1 and close(energies["Vpot_term_1"], 0.5 * np.exp(energies.t) * pushed)
