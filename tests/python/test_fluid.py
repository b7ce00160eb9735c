"""The fluid against a plain copy of its equations, in model files, and in the figures."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain_fluid import ahead, centred, evolved, fluid_rates, recover

import templat
from templat._agreement import compare

ROOT = Path(__file__).resolve().parent.parent.parent
FLUID = ["fluid_E", "fluid_S_0", "fluid_S_1", "fluid_S_2"]
STIRRED = ["startSpectrum.fluid_compressional=0.03", "startSpectrum.fluid_vortical=0.03", "startSpectrum.fluid_e=0.01"]
TWO_SCALARS = """real phi chi
fluid
alpha = 0.5
f_star = m_p
omega_star = 1
let step = phi^2 * (3 - 2 * phi)
potential = 2 * phi^2 * (1 - phi)^2 + 0.5 * (1 - step) + chi^2 * (1 + phi^2)
radiation = 1 - 0.2 * step + 0.3 * chi^2
drag chi = 0.7 * fluid_T * (1 + phi^2)
drag phi = 0.4 + chi^2 / fluid_T
"""


@pytest.fixture
def saved(program):
    """Runs a model to t = 0 and for five steps of 0.05. Returns those arrays of both states, each with three axes."""
    def run(model, names, *words):
        states = []
        for end in (0, 0.25):
            program("run", model, *words, "dt=0.05", f"tMax={end}", "baseSeed=1", f"save_dir={end}/",
                    f"outputfile={end}/")
            with h5py.File(next(Path(str(end)).glob("*_DATE_*"))) as file:
                state = np.array([file[f"{name}(x)"][()] for name in names]).squeeze()
            states.append(state.reshape(*state.shape, *[1] * (4 - state.ndim)))
        return states

    return run


def radiation_era(t, alpha):
    """a and a' of a fixed background with w = 1/3 and a first Hubble rate of 0.3."""
    a = (1 + (2 - alpha) * 0.3 * t)**(1 / (2 - alpha))
    return a, 0.3 * a**(alpha - 1)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_viscous_expanding_fluid_follows_its_equations(saved, dimensions):
    first, last = saved("fluid", FLUID, "N=9", "dx=0.4", f"dimensions={dimensions}", *STIRRED, "fluidEoS=0.2",
                        "fluidViscosity=0.05", "expansion=true", "fixedBackground=true", "H0=0.3")
    expected = evolved(first, lambda state, t: fluid_rates(state, *radiation_era(t, 1), alpha=1, dx=0.4, w=0.2,
                                                           nu=0.05)[0], 0, 0.05, 5)
    assert abs(last - first).max() > 0.05
    assert_allclose(last, expected, rtol=0, atol=1e-12)


def test_an_expanding_higgsless_transition_follows_its_equations(saved):
    bubbles = np.array([[0, 1.0, 0.3, 3.5], [0.12, 2.5, 2.0, 1.1]])
    first, last = saved("higgsless", FLUID, "N=9", "dx=0.4", "transitionStrength=0.4", "fluidDensity=2",
                        "nucleation=list", f"bubbleList={' '.join(map(str, bubbles.flat))}", *STIRRED,
                        "expansion=true", "fixedBackground=true", "H0=0.3")
    assert recover(first, 0.8, 1 / 3)[0].mean() == pytest.approx(2, rel=1e-12)
    apart = (0.4 * np.indices((9, 9, 9))[..., None] - bubbles[:, 1:].T[:, None, None, None] + 1.8) % 3.6 - 1.8
    arrival = (bubbles[:, 0] + np.linalg.norm(apart, axis=0) / 0.8).min(-1)

    def rates(state, t):
        a, a_dot = radiation_era(t, 1)
        vacuum = a**4 * 0.8 * (1 - np.clip(0.5 + 0.8 * (t - arrival) / 0.4, 0, 1))
        return fluid_rates(state, a, a_dot, alpha=1, dx=0.4, vacuum=vacuum)[0]

    assert (arrival < 0.45).sum() > 1
    assert_allclose(last, evolved(first, rates, 0, 0.05, 5), rtol=0, atol=1e-12)


def test_two_scalars_with_varying_drags_follow_their_equations_and_keep_the_energy(saved, program, results):
    Path("two.model").write_text(TWO_SCALARS)
    start = [*STIRRED, "kCutOff=0", "initial_amplitudes=0.4*m_p 0.2*m_p", "startSpectrum.phi=0.02",
             "startSpectrum.chi=0.02", "startSpectrum.chi_dot=0.1", "N=9", "dx=0.4"]
    first, last = saved("two.model", [*FLUID, "scalar_0", "scalar_1", "pi_scalar_0", "pi_scalar_1"], *start,
                        "fixedBackground=true", "H0=0.3")

    def rates(state, t):
        a, a_dot = radiation_era(t, 0.5)
        fields, momenta = state[4:6], state[6:]
        phi, chi = fields
        of_fluid, e, lorentz, v = fluid_rates(state[:4], a, a_dot, alpha=0.5, dx=0.4)
        radiation = 1 - 0.2 * phi**2 * (3 - 2 * phi) + 0.3 * chi**2
        temperature = (e / (3 * radiation))**0.25 / a
        gradients = np.array([centred(fields, axis, 0.4) for axis in range(3)])
        drags = np.array([0.4 + chi**2 / temperature, 0.7 * temperature * (1 + phi**2)])
        force = (temperature**4 * np.array([-1.2 * phi * (1 - phi), 0.6 * chi])
                 - drags * lorentz * (momenta / a**3 + (v[:, None] * gradients).sum(0) / a))
        of_fluid[0] -= a**1.5 * (force * momenta).sum(0)
        of_fluid[1:] += a**3.5 * (force * gradients).sum(1)
        slopes = np.array([phi * (1 - phi) * (1 - 8 * phi) + 2 * phi * chi**2, 2 * chi * (1 + phi**2)])
        laplacian = sum(ahead(fields, axis) + ahead(fields, axis, -1) - 2 * fields for axis in range(3)) / 0.4**2
        return np.concatenate([of_fluid, momenta / a**2.5, a**1.5 * laplacian + a**3.5 * (force - slopes)])

    assert_allclose(last, evolved(first, rates, 0, 0.05, 5), rtol=0, atol=1e-12)

    # The evolver is of third order.
    errors = [results("two.model", *start, "expansion=false", f"dt={dt}", "tMax=1").series["energy_conservation"]
              ["energy_cons"][-1] for dt in (0.02, 0.01)]
    assert errors[0] < 1e-4 and errors[0] / errors[1] == pytest.approx(8, rel=0.1)

    def refusal(*words, code=2):
        return program("run", "two.model", "N=16", "dimensions=1", "dx=1", "kCutOff=0", "dt=0.3", "tMax=30",
                       "overwriteFiles=true", *words, code=code)

    assert "needs conformal time" in refusal("nucleation=simultaneous", "bubbleCount=1")
    assert "at every site of the start" in refusal("start.phi=2*(x<1)", "start.fluid_e=30*(x<1)")
    assert "has become too long" in refusal("scaleFactor=exp(-0.1*t)", "fluidTemperature=0.1", code=3)


def test_a_text_model_needs_no_field_for_a_fluid(results):
    Path("walls.model").write_text("fluid higgsless\nalpha = 1\nf_star = m_p\nomega_star = 1\n")
    words = [ROOT / "models/higgsless.in", "N=12", "lSide=3", "tMax=1"]
    own, shipped = (results(model, *words).series["energies_gws"]["rhoGW"] for model in ("walls.model", "higgsless"))
    assert own[-1] > 0
    assert_allclose(own, shipped, rtol=0)


@pytest.mark.parametrize("lines, message", [
    ("fluid\nfluid", ":2:1: write, once, `fluid` or `fluid higgsless`"),
    ("fluid higgs", "write, once, `fluid`"),
    ("fluid higgsless\nreal phi\npotential = 0", "has no fields"),
    ("fluid\ncomplex psi\npotential = 0", "cannot be combined with `complex` of line 2"),
    ("fluid\nreal phi\nnonminimal phi\npotential = 0", "cannot be combined with `nonminimal`"),
    ("fluid\nreal phi\nmetric phi = 2\npotential = 0", "cannot be combined with `metric`"),
    ("fluid\npotential = 1", "a potential needs a field"),
    ("real phi\npotential = 0\nradiation = 1", "Add the lines `fluid`"),
    ("fluid\nreal phi\npotential = 0\ndrag chi = 1", "'chi' is not a real field"),
    ("fluid\nreal phi\npotential = 0\ndrag phi = 1\ndrag phi = 2", "has a drag already"),
    ("fluid\nreal phi\nlet heat = fluid_T^2\npotential = heat * phi^2", ":4: only a drag can hold fluid_T"),
])
def test_a_mistake_about_a_fluid_is_named_with_its_line(program, lines, message):
    Path("bad.model").write_text(lines + "\nf_star = 1\nomega_star = 1\n")
    assert message in program("check", "bad.model", "N=8", "dx=1", "dt=0.1", code=2)


def test_the_figures_show_the_fluid_and_its_transition(results):
    run = results("higgsless", "N=12", "lSide=3", "tMax=2", "tOutputInfreq=1", "snapshots=fluid_T", ranks=2)
    assert_allclose((3 * run.snapshots["fluid_T"].read(-1)**4).mean(), run.series["fluid"]["e"][-1])
    templat.plot(run, output="out", formats=["png"])
    figures = {path.stem for path in Path("out").rglob("*.png")}
    assert {"fluid", "transition", "wave_efficiency", "spectra_fluid", "slices_fluid_T"} <= figures
    report = Path("out/report.html").read_text()
    assert "The temperature of the fluid" in report and "2209.04369" in report and "Borges" in report


def test_a_program_reads_the_quantities_of_a_fluid():
    sim = templat.Simulation("fluid", N=8, baseSeed=1)
    sim.step(2)
    e, *z = recover(np.array([sim.host_copy(name) for name in FLUID]), 0, 1 / 3)
    along_x, heat = sim.host_copy("fluid_vx"), sim.host_copy("fluid_e")
    assert_allclose(along_x, z[0] / np.sqrt(4 * e / 3 + np.square(z).sum(0)), rtol=0, atol=1e-14)
    assert_allclose(heat, e, rtol=1e-14)
    with pytest.raises(templat.InputError, match="Edit one of those: fluid_E"), sim.edit("fluid_vx", on_host=True):
        pass


def test_converge_judges_the_flow_and_allows_for_viscosity(command):
    line = ["dimensions=1", "N=64", "lSide=16", "withGWs=false", "baseSeed=1", "tuning=off", "--no-report"]
    code, said = command("converge", "higgsless", *line, "nucleation=simultaneous", "bubbleCount=3", "tMax=2",
                         "dt=0.04", "fluidViscosity=0.1")
    assert code == 0 and "dt is quartered" in said and "The box is not doubled" in said
    base, halved = templat.load("converge/base"), templat.load("converge/dt")
    differences = compare(base, halved, np.linspace(0, 2, 3)).series
    assert differences["fluid"].max() < 0.01 and differences["transition"].max() < 1e-12


def test_the_fluid_uses_only_the_public_interface():
    for path in (ROOT / "templat/physics/fluid").iterdir():
        code = path.read_text()
        assert "detail" not in code and "namespace templat {" not in code, path
        for header in re.findall(r'#include "(.*)"', code):
            assert header == "templat/simulation/extending.hpp" or header.startswith("templat/physics/fluid/"), path
