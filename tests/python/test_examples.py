"""The shipped examples, against the results that their comments state."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

ROOT = Path(__file__).resolve().parent.parent.parent
EXAMPLES = ROOT / "examples"


def test_an_oscillon_keeps_its_frequency_and_its_energy(results):
    measured = results(EXAMPLES / "oscillon.model", "eps=0.05", "dx=0.5").series["observables"]
    t, centre = measured.t, measured["centre"]
    before = np.flatnonzero(centre[:-1] * centre[1:] < 0)
    crossings = t[before] + (t[1] - t[0]) * centre[before] / (centre[before] - centre[before + 1])
    omega = np.pi / np.diff(crossings).mean()
    assert 1 - omega**2 == pytest.approx(0.05**2, rel=0.02)
    assert centre[-100:].max() == pytest.approx(np.sqrt(2) * 0.05, rel=0.02)
    assert_allclose(measured["core_energy"] * 512, 2 * 0.05, rtol=0.01)


@pytest.mark.parametrize("vacua", [2, 5])
def test_axion_walls_follow_their_mass(results, vacua):
    tension = results(EXAMPLES / "axion_walls.model", f"vacua={vacua}").series["observables"]["tension"]
    assert_allclose(tension[[0, -1]], 8 * np.array([0.4, 1]) / vacua**2, rtol=0.005)


def test_a_free_field_reaches_equipartition(results):
    measured = results(EXAMPLES / "thermal.model", "lambda=0", "cooling=0", "tMax=60").series["observables"]
    assert measured["site_kinetic"][0] < 0.5  # Bose-Einstein modes above the temperature are empty.
    assert measured["site_kinetic"][10:].mean() == pytest.approx(2 / 2, rel=0.015)


def test_a_cooling_field_breaks_its_symmetry(results):
    measured = results(EXAMPLES / "thermal.model").series["observables"]
    assert measured["order"][:40].max() < 0.02
    assert measured["order"][-1] == pytest.approx(1 - 0.4**2, rel=0.02)


@pytest.mark.parametrize("evolver, order", [("RK3_3", 3), ("RK4_5", 4)])
def test_a_kinetic_coupling_conserves_energy_and_charge_at_the_order_of_the_evolver(results, evolver, order):
    def drifts(dt):
        series = results(EXAMPLES / "kinetic_coupling.model", f"evolver={evolver}", f"dt={dt}").series
        return np.array([np.ptp(series["energies"]["E_tot"]), np.ptp(series["observables"]["charge"])])

    assert_allclose(np.log2(drifts(0.01) / drifts(0.005)), order, atol=0.2)


def test_a_metric_weights_the_energies_and_the_source_of_waves(results):
    def measure(b):
        series = results(EXAMPLES / "kinetic_coupling.model", f"b={b}", "start.phi=0", "dt=0.001", "tMax=0.002",
                         "start.chi=sin(2*pi*x/L)+sin(2*pi*y/L)*cos(2*pi*x/L)", "withGWs=true", ranks=2).series
        energies, waves = series["energies"], series["energies_gws"]
        return np.array([energies["E^kin_scal1"][0], energies["E^grad_scal1"][0], waves["rhoGW"][-1]])

    assert_allclose(measure(1) / measure(0), np.exp([1, 1, 2]), rtol=1e-4)


def test_a_kinetic_coupling_obeys_the_friedmann_equation(results, program):
    model = Path("planckian.model")
    model.write_text(re.sub(r"_star = 1", "_star = m_p", (EXAMPLES / "kinetic_coupling.model").read_text()))
    words = [EXAMPLES / "kinetic_coupling.in", "expansion=true", "initial_amplitudes=1e18 0"]
    series = results(model, *words, "dt=0.02").series
    assert series["scale_factor"]["a"][-1] > 2
    assert np.abs(series["energy_conservation"]["rel_diff_friedmann"]).max() < 1e-6
    assert "metric" in program("check", model, *words, "evolver=VV2", code=2)


def test_one_bubble_follows_a_hyperbola_and_only_two_radiate(results):
    def evolve(bubbles):
        return results(EXAMPLES / "bubbles.model", f"startBubbles.phi={bubbles}", "tMax=12", "tOutputInfreq=12").series

    one = evolve("1, 8, 1, 1, 24 24 24")
    radius = np.cbrt(one["observables"]["true_vacuum"] * 48**3 * 3 / (4 * np.pi))
    assert_allclose(radius, np.hypot(8, one["observables"].t), rtol=0.03)
    two = evolve("2, 8, 1, 1, 14 24 24, 34 24 24")
    assert two["energies_gws"]["rhoGW"][-1] > 30 * one["energies_gws"]["rhoGW"][-1]


def test_where_the_energies_cancel_the_waves_are_written_without_the_ratio(results):
    """Without its constant, the potential gives critical bubbles no energy at all."""
    Path("zero.model").write_text((EXAMPLES / "bubbles.model").read_text().replace("(1 - phi^2 *", "(0 - phi^2 *"))
    words = [EXAMPLES / "bubbles.in", "N=48", "tMax=4", "startBubbles.phi=2 8 1 1 14 24 24 34 24 24"]
    cancelled, shifted = results("zero.model", *words), results(EXAMPLES / "bubbles.model", *words)
    (warning,) = cancelled.warnings
    assert "mean nothing" in warning and "rho_gws" in warning and not shifted.warnings
    assert cancelled.series["energy_conservation"]["energy_cons"].max() < 0.002
    assert_allclose(cancelled.spectra["rho_gws"]["drho_GW"][-1],
                    shifted.spectra["energy_gws"]["Omega_GW"][-1] * shifted.series["energies"]["E_tot"][-1], rtol=1e-6)


def test_bubbles_that_overlap_are_named(results):
    words = [EXAMPLES / "bubbles.model", "N=48", "tMax=2", "dt=0.1", "withGWs=false"]
    warnings = results(*words, "startBubbles.phi=2 8 1 1 2 9 9 42 9 9").warnings
    assert "bubbles 1 and 2" in warnings[0] and "are 8 apart" in warnings[0] and "at least 16 apart" in warnings[0]
    assert "Lower dt" not in "".join(warnings)
    assert not results(*words, "startBubbles.phi=2 8 1 1 2 9 9 32 9 9").warnings


@pytest.mark.parametrize("name", ["axion_walls", "kinetic_coupling", "my_model", "oscillon", "thermal"])
def test_an_example_warns_of_nothing(results, name):
    assert not results(EXAMPLES / f"{name}.model").warnings


def test_the_manual_quotes_the_files():
    manual = (ROOT / "docs/models.md").read_text()
    quoted = re.findall(r"`(examples/[\w.]+)`[^`]*?:\n\n```\w*\n(.*?)```", manual, re.DOTALL)
    assert len(quoted) >= 3
    for name, text in quoted:
        assert text in (ROOT / name).read_text(), name
