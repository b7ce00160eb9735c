"""The examples of docs/couplings.md, against ordinary differential equations that are solved here."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from templat import charts

ROOT = Path(__file__).resolve().parent.parent.parent
EXAMPLES = ROOT / "examples"
M_P = 2.435e18


def solve(rates, start, times, substeps=50):
    """The classical Runge-Kutta method. Returns one row for each variable."""
    states = [np.array(start, dtype=float)]
    for begin, end in zip(times, times[1:]):
        y, h = states[-1], (end - begin) / substeps
        for t in begin + h * np.arange(substeps):
            k1 = np.array(rates(t, *y))
            k2 = np.array(rates(t + h / 2, *(y + h / 2 * k1)))
            k3 = np.array(rates(t + h / 2, *(y + h / 2 * k2)))
            y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + np.array(rates(t + h, *(y + h * k3))))
        states.append(y)
    return np.array(states).T


def lattice_k(k, dx):
    return 2 / dx * np.sin(k * dx / 2)


def test_the_manual_quotes_the_examples():
    page = (ROOT / "docs/couplings.md").read_text()
    blocks = re.findall(r"The model `(examples/[\w.]+)`[^`]*```text\n(.*?)```", page, re.S)
    assert len(blocks) == 2 and all(block in (ROOT / model).read_text() for model, block in blocks)


def test_an_alpha_attractor_moves_as_it_does_in_polar_coordinates(results):
    run = results(EXAMPLES / "alpha_attractor.model", "N=4", "kCutOff=0", "tMax=10", "dt=0.01",
                  "initial_amplitudes=4e17 0", "initial_momenta=0 2e29")
    radius, turning = 4e17 / (0.05 * M_P), 2e29 / (0.05 * M_P * 1.5e13)
    momentum = radius * turning

    # The metric is d rho^2 + sinh(rho)^2 d angle^2.
    def rates(_, rho, speed, angle, a):
        rate = momentum / (a**3 * np.sinh(rho)**2)
        hubble = 0.05 * np.sqrt((speed**2 + (np.sinh(rho) * rate)**2 + np.tanh(rho)**2) / 6)
        force = np.sinh(rho) * np.cosh(rho) * rate**2 - np.tanh(rho) / np.cosh(rho)**2
        return speed, force - 3 * hubble * speed, rate, a * hubble

    rho, _, angle, a = solve(rates, [np.arcsinh(radius), 0, 0, 1], run.series["scalar_0"].t, 500)
    assert_allclose(run.series["scalar_0"]["<phi>"], np.sinh(rho) * np.cos(angle), atol=1e-7)
    assert_allclose(run.series["scalar_1"]["<phi>"], np.sinh(rho) * np.sin(angle), atol=1e-7)
    assert_allclose(run.series["scale_factor"]["a"], a, rtol=1e-8)
    assert_allclose(run.series["observables"]["angular_momentum"], momentum, rtol=1e-8)


def test_an_inflaton_amplifies_a_magnetic_mode_as_its_equation_says(results):
    run = results(EXAMPLES / "magnetogenesis.model", "N=8", "kIR=1", "kCutOff=0", "tMax=8", "evolver=VV4",
                  "start.U1_0_Ax=cos(z)", "mean.mode=2*U1_0_Ax*cos(z)")
    k = lattice_k(1, 2 * np.pi / 8)

    def rates(_, phi, speed, a, mode, momentum):
        hubble, f = np.sqrt((speed**2 + phi**2) / 6), np.exp(phi * M_P / 3e17)
        return speed, -3 * hubble * speed - phi, a * hubble, momentum / (a * f), -f * k**2 * mode / a

    mode = solve(rates, [2.45e18 / M_P, -2.6e31 / (M_P * 1.5e13), 1, 1, 0], run.series["observables"].t)[3]
    assert abs(mode).max() > 30
    assert_allclose(run.series["observables"]["mode"], mode, atol=1e-3 * abs(mode).max())


def test_both_polarisations_of_a_dark_photon_follow_their_equations(results):
    k = 0.3
    run = results(EXAMPLES / "dark_photon.model", "N=8", f"kIR={k}", "kCutOff=0", "tMax=30", "evolver=VV4",
                  f"start.U1_0_Ax=cos({k}*z)", f"start.U1_0_Az=cos({k}*z)")
    k = lattice_k(k, 2 * np.pi / (8 * k))

    # For the potential of Proca, with no Stueckelberg field.
    def rates(t, phi, speed, across, across_momentum, along, along_momentum):
        a, mass_squared = np.sqrt(1 + 0.02 * t), 0.16 * np.exp(2 * phi)
        return (speed, -0.03 / a**2 * speed - phi, across_momentum / a, -(k**2 / a + a * mass_squared) * across,
                (1 + k**2 / (a**2 * mass_squared)) * along_momentum / a, -a * mass_squared * along)

    energies = run.series["energies"]
    phi, _, across, _, along, along_momentum = solve(rates, [1, 0, 1, 0, 1, 0], energies.t)
    a, mass_squared, beta = np.sqrt(1 + 0.02 * energies.t), 0.16 * np.exp(2 * phi), 1e12
    for column, expected in {"E^grad_U10": k**2 * across**2 / a**4,
                             "E^kin_mass_U10": (k * along_momentum)**2 / (mass_squared * a**6),
                             "E^grad_mass_U10": mass_squared * (across**2 + along**2) / a**2}.items():
        assert_allclose(4 * beta * energies[column], expected, atol=1e-3 * expected.max())
    labels = [line.get_label() for line in charts.energies(run, ax=Figure().add_subplot()).lines]
    assert "mass, U(1)" in labels


def test_gauge_fields_start_with_half_a_quantum_in_each_mode(results):
    run = results(EXAMPLES / "gauge_vacuum.model", "kIR=0.4", "kCutOff=4", "tMax=0.4", ranks=2)
    n = np.stack(np.meshgrid(*[np.arange(-15, 17)] * 3)).reshape(3, -1)
    n = n[:, (n**2).sum(axis=0) <= 100]
    omega = np.linalg.norm(lattice_k(0.4 * n, 2 * np.pi / (32 * 0.4)), axis=0)
    both_polarisations = 1e-8 * omega.sum() / (2 * np.pi / 0.4)**3
    energies = run.series["energies"]
    # Half is magnetic. The electric energy also holds the Coulomb field of the doublet's fluctuations.
    assert energies["E^grad_U10"][0] == pytest.approx(both_polarisations / 2, rel=0.04)
    assert energies["E^grad_SU2"][0] == pytest.approx(3 * both_polarisations / 2, rel=0.03)
    for field in ("U1_0", "SU2_0"):
        assert run.series[f"gauss_{field}"]["av|LHS-RHS|_over_av|LHS+RHS|"].max() < 1e-9


def test_chromo_natural_inflation_follows_its_homogeneous_equations(results):
    run = results(EXAMPLES / "chromo_natural.model", "N=4", "kIR=200", "kCutOff=0", "dt=0.001")
    f, g, c = 0.5, 2e-6, 100
    beta = (np.sqrt(3) * f * M_P**2 / 7.7e14**2)**2

    # C is q times the unit matrix.
    def rates(_, phi, speed, q, q_dot, a):
        gauge_energy = 1.5 * (q_dot**2 / a**2 + g**2 * q**4 / a**4) / beta
        hubble = f * np.sqrt((speed**2 / 2 + 3 / f**2 * (1 - np.cos(phi)) + gauge_energy) / 3)
        return (speed, -3 * hubble * speed - 3 / f**2 * np.sin(phi) + 3 * c * g * q**2 * q_dot / (beta * a**3),
                q_dot, -hubble * q_dot - 2 * g**2 * q**3 / a**2 - c * g * speed * q**2 / a, a * hubble)

    axion = run.series["scalar_0"]
    height = np.sqrt(1 - np.cos(1.8e18 / (f * M_P)))
    q = (beta * np.sin(1.8e18 / (f * M_P)) / (f**2 * g * c * height))**(1 / 3)
    phi, _, q, _, a = solve(rates, [axion["<phi>"][0], axion["<pi>"][0], q, height * q, 1], axion.t, 200)
    assert_allclose(axion["<phi>"] - phi[0], phi - phi[0], atol=1e-3 * np.ptp(phi))
    hubble = run.series["scale_factor"]["H"]
    assert_allclose(run.series["observables"]["mass_over_hubble"], g * q / (a * hubble), rtol=1e-3)
    # Without the gauge field, the axion would be at the bottom of its potential within an e-fold.
    assert np.ptp(phi) < 0.07 and a[-1] > 2.5


def test_the_energy_of_a_mass_has_a_snapshot(results):
    run = results(EXAMPLES / "dark_photon.model", "N=8", "tMax=1", "snapshots=E_A_M")
    energies = run.series["energies"]
    expected = energies["E^kin_mass_U10"][0] + energies["E^grad_mass_U10"][0]
    assert run.snapshots["E_A_M_0"].read(0).mean() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("lines, name", [("gauge U1\nmetric U1", "the kinetic function of U1_0"),
                                         ("metric phi chi", "the field-space metric")])
def test_a_function_without_a_value_ends_the_run_with_its_place(tmp_path, lines, name):
    model = tmp_path / "root.model"
    model.write_text("real phi chi\nf_star = 1\nomega_star = 1\npotential = phi + chi^2\n"
                     f"{lines} = sqrt(phi + 1) / 2\n")
    done = subprocess.run([os.environ["TEMPLAT_PROGRAM"], "run", model, "N=4", "dx=1", "dt=0.01", "tMax=9", "kCutOff=0",
                           "initial_amplitudes=0 0", "evolver=RK2", "expansion=false", f"outputfile={tmp_path}"],
                          text=True, capture_output=True)
    assert f"{name} is not positive at x = 0, y = 0, z = 0" in done.stderr


@pytest.mark.parametrize("name", ["alpha_attractor", "magnetogenesis", "dark_photon", "gauge_vacuum", "chromo_natural"])
def test_the_examples_run_as_they_are_without_a_warning(results, name):
    assert not results(EXAMPLES / f"{name}.model").warnings
