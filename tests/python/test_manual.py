"""The tutorial and the guides, followed as a reader would, with the pages' own files, commands and scripts.

`templat check` runs as it is written. To save time, each simulation gets the smaller lattice that its test names. The
convergence test ends at t = 48, within the resonance. It draws no report, and neither does the scan. Figures are saved
in one format, and for one field of each kind.
"""

import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import templat

DOCS = Path(__file__).resolve().parent.parent.parent / "docs"
# These install the program that is under test.
INSTALLING = ["scripts/build", 'export PATH="$PWD/build/bin:$PATH" PYTHONPATH="$PWD/build/python"']


@pytest.fixture
def follow(program):
    """Does what a page says. Returns what its commands printed, and the variables that its scripts left."""
    def run(page, *smaller):
        keys, study = [*smaller, "tuning=off"], ["--no-report", "--jobs", "1"]
        added = {"run": keys, "scan": [*keys, *study], "converge": [*keys, "tMax=48", *study],
                 "plot": ["--formats", "png", "--fields", "1"]}
        printed, variables = "", {}
        Path("examples").symlink_to(DOCS.parent / "examples")
        for before, language, block in re.findall(r"(.*?)^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.S | re.M):
            if language == "ini":
                Path(re.findall(r"`(\w+\.in)`", before)[-1]).write_text(block)
            elif language == "python":
                exec(compile(block, page, "exec"), variables)
            elif language == "sh":
                for name, verb, *words in (shlex.split(line) for line in block.splitlines() if line not in INSTALLING):
                    assert name == "templat"
                    more = added.get(verb, [])
                    replaced = tuple(word.split("=")[0] + "=" for word in more if word in smaller)
                    printed += program(verb, *(word for word in words if not word.startswith(replaced)), *more)
            else:
                assert language == "text"
                for model in re.findall(r"The model `(examples/[\w.]+)`", before):
                    assert block in Path(model).read_text()
        return printed, variables

    plt.switch_backend("agg")
    yield run
    plt.close("all")


def floquet_rate(q, k, amplitude):
    """The rate of growth of X'' + (k^2 + q y^2) X = 0, where y'' = -y^3, from one period of y^2 by leapfrog."""
    half_period, steps = 3.708149355 / amplitude, 1000
    dt = half_period / steps
    y, y_dot = amplitude, 0
    x, x_dot = np.eye(2)[:, :, None] * np.ones_like(k)
    for _ in range(steps):
        y, x = y + y_dot * dt / 2, x + x_dot * dt / 2
        y_dot, x_dot = y_dot - y**3 * dt, x_dot - (k**2 + q * y**2) * x * dt
        y, x = y + y_dot * dt / 2, x + x_dot * dt / 2
    return np.arccosh(np.maximum(abs(x[0] + x_dot[1]) / 2, 1)) / half_period


def test_the_tutorial_leads_to_a_spectrum_of_waves_today(follow):
    printed, script = follow("tutorial.md", "N=16", "kIR=0.3")
    predictions = re.findall(r"^# [a-z]+: .*", (DOCS / "tutorial.md").read_text(), re.M)
    assert len(predictions) == 4 and [line for line in predictions if line not in printed] == []
    assert "the violation in energy_conservation is 0.0023" in printed
    assert "The energies and the expansion can be trusted to 10% over the whole run" in printed
    assert len(script["axes"].lines) == 4 and any(script["trusted"]) and Path("waves_today.pdf").exists()
    assert Path("results/waves/report.html").exists() and Path("results/paper/figures/spectra_today_gws.png").exists()

    run = templat.load("results/waves")
    energies, then, today = run.series["energies"], run.spectra["energy_gws"], run.spectra["today_gws"]
    gradients = (energies["E^grad_scal0"] + energies["E^grad_scal1"]) / energies["E_tot"]
    assert energies.t[np.argmax(gradients > 0.05)] == pytest.approx(108, abs=8)
    # Waves redshift as photons do, which have h^2 Omega = 2.473e-5, but miss the heat of the species that annihilate.
    dilution = 2.473e-5 * (106.75 / 2) * (3.931 / 106.75) ** (4 / 3)
    assert_allclose(today["h2Omega_GW"][-1], dilution * then["Omega_GW"][-1], rtol=0.002)
    # The band of the page, k = 1.5 at 47 MHz, and the order of its height.
    assert today["f"][-1][np.isclose(today.k, 1.5)] == pytest.approx(47e6, rel=0.02)
    assert 1e-10 < today["h2Omega_GW"][-1][today.k < 1.6].mean() < 9e-10


def test_the_guide_to_preheating_finds_the_rates_of_floquet_theory(follow):
    printed, _ = follow("guides/preheating.md", "N=24", "kIR=0.3", "tMax=65")
    assert "# resonance" in printed and Path("resonance.png").exists()
    k = np.linspace(0, 2, 401)
    for q, quoted in [(1, 0.167), (7, 0.242)]:
        run = templat.load(f"results/resonance/q={q}")
        t, a = run.series["scalar_1"].t, run.series["scale_factor"]["a"]
        amplitude = abs(a * run.series["scalar_0"]["<phi>"])[(t > 20) & (t < 50)].max()
        assert amplitude == pytest.approx(1.14, abs=0.005)
        fastest = floquet_rate(q, k, amplitude).max()
        assert fastest == pytest.approx(quoted, abs=0.001)
        # The spread holds the slower modes of the band too.
        slope = np.polyfit(t[t > 30], np.log(a * run.series["scalar_1"]["rms(phi)"])[t > 30], 1)[0]
        assert 0.9 * fastest < slope < fastest
    band = k[floquet_rate(3, k, amplitude) > 1e-3]
    assert_allclose(band[[0, -1]], [1.39, 1.50], atol=0.011)
    particles = templat.load("results/resonance/q=3").spectra["ON_scalar_1"]
    assert particles.k[particles["n"][-1].argmax()] == pytest.approx(1.5)


def test_the_guide_to_defects_reaches_scaling(follow):
    _, script = follow("guides/defects.md", "N=64")
    # Published networks of walls have area * t / (2 L^3) = 0.8 +- 0.1. So small a box adds its own scatter.
    assert 1 / (2 * script["slope"]) == pytest.approx(0.8, abs=0.2)
    assert list(Path("results/walls/figures").glob("*.gif"))
    length = templat.load("results/strings").series["defects"]["winfindLengthStrings"]
    assert 0 < length[-1] < length[0] / 4


def test_the_guide_to_axions_amplifies_one_helicity(follow):
    printed, script = follow("guides/axions.md", "N=32")
    assert "the gauge fields from k = 2.3 to 13, most at 8" in printed
    assert script["share"].max() == pytest.approx(0.14, abs=0.01)
    helicities = templat.load("results/axion").spectra["chiral_U1_0"]
    growth = {name: values[np.isclose(helicities.t, 2)][0, :5] / values[0, :5]
              for name, values in helicities.columns.items()}
    assert growth["plus"].max() > 1e6 and growth["minus"].max() < 1.5


def test_the_guide_to_axion_strings_measures_their_emission_until_the_walls_end_them(follow):
    _, script = follow("guides/axion-strings.md", "N=48", "t_on=22", "tMax=64", "tOutputInfreq=6")
    run, strings, walls, axions = (script[name] for name in ("run", "strings", "walls", "axions"))
    # A few strings cross each Hubble volume, and each is the edge of a wall.
    assert 0.3 < strings["zeta"][strings.t < 22].mean() < 1.2
    assert strings["size"][-1] < 0.01 * strings["size"][0] and walls["size"][-1] < 0.01 * walls["size"][0]
    loops = run.series["loops_pq"]
    assert_allclose(loops["length_closed"] + loops["length_wrapping"], strings["size"][::3], rtol=1e-12)
    # By Parseval's theorem the bins add up to the energy. Bin j has the width 1 / j in ln k.
    energy = (axions["corrected"] / np.arange(1, len(axions.k) + 1)).sum(axis=1)
    assert_allclose(energy[1:3], run.series["axion_pq"]["rho_axion"][1:3], rtol=0.05)
    comoving = (axions.t[:, None] / 10)**4 * axions["corrected"]
    assert_allclose(axions["emission"][1:], np.diff(comoving, axis=0) / 6, atol=1e-12)
    assert axions["emission"][1, :10].min() > 0 and np.isfinite(script["q"])


def test_the_guide_to_q_balls_keeps_a_bound_charge(follow, results):
    _, script = follow("guides/q-balls.md", "N=40", "lSide=40", "dt=0.2", "tMax=80")
    r = np.linspace(0, 30, 3001)
    first_charge = (2 * 0.85 * 4 * np.pi * r**2 / (1 + np.exp(r - 4.5))**2).sum() * 0.01
    assert script["run"].series["observables"]["box_charge"][0] == pytest.approx(first_charge, rel=1e-4)
    assert len(script["charge"]) == 17 and script["charge"].min() > 0.97 * first_charge
    assert np.ptp(script["charge"][-5:]) < 0.002 * first_charge
    assert script["energy"][-1] < 0.92 * script["charge"][-1]
    free = results("examples/q_ball.model", "N=16", "lSide=16", "absorption=0", "tMax=20").series["observables"]
    assert_allclose(free["box_charge"], free["box_charge"][0], rtol=1e-12)


def test_the_guide_to_oscillons_finds_lumps_that_last(follow):
    _, script = follow("guides/oscillons.md", "N=32", "lSide=6", "snapshots=E", "tOutputRareFreq=260")
    run, last = script["run"], script["last"]
    assert 5 < len(last) < 30 and script["catalogue"].t[0] > 100 and np.median(script["ages"]) > 40
    density = run.snapshots["E_Total"].read(-1)
    dense = density > 10 * density.mean()
    # The snapshot has the smallest regions too.
    assert 0 <= dense.sum() - last["sites"].sum() < 0.05 * dense.sum()
    assert script["share"] == pytest.approx(density[dense].sum() / density.sum(), rel=0.02) and script["share"] > 0.4


@pytest.mark.filterwarnings("ignore::templat.RunWarning")
def test_the_guide_to_the_electroweak_transition_ends_with_the_winding_as_chern_simons_number(follow):
    pytest.importorskip("templat._core")
    _, script = follow("guides/electroweak.md", "N=12", "tMax=2")
    assert Path("results/electroweak/figures/topology.png").exists()
    assert script["found"]["energies"]["E_tot"] < 1e-5 and abs(script["winding"]) == 1
    assert script["numbers"]["N_CS_improved"] == pytest.approx(script["winding"], abs=0.05)


def test_the_guide_to_a_transition_scales_a_flat_run_as_an_expanding_one_gives_it(follow, results):
    smaller = ["N=24", "lSide=6", "dt=0.1"]
    _, script = follow("guides/phase-transition.md", *smaller)
    assert Path("transition_today.png").exists() and Path("results/slow/figures/spectra_today_gws.png").exists()
    assert 0 < script["h2_omega"][script["peak"]] < 1e-11 and -1 < script["slope"] < 0
    # A run that hardly expands redshifts the same waves by itself. It has beta / H = 3000 and T = 200 GeV.
    hubble = np.pi * np.sqrt(106.75 / 90) * 200**2 / 2.435e18
    today = results("higgsless", *smaller, "expansion=true", f"omegaStar={3000 * hubble}",
                    f"fStar={np.sqrt(3 / 1.05) / 3000}*m_p").spectra["today_gws"]
    assert_allclose(today["f"][-1], 100 * script["f"], rtol=0.01)
    from_run = script["waves"]["Omega_GW"][-1] * script["h2_omega"] / script["growth"] / script["duration"]
    assert today["h2Omega_GW"][-1].sum() == pytest.approx(from_run.sum() / 100**2, rel=0.03)


def test_the_guide_to_inflation_goes_from_the_tilt_to_induced_waves_and_preheating(follow):
    printed, script = follow("guides/inflation.md", "N=24")
    # A plateau of n e-folds has n_s = 1 - 2 / n and r = 12 / n^2, up to terms of higher order.
    pivot = templat.load("results/starobinsky").linear.pivot
    assert pivot["n_s"] == pytest.approx(1 - 2 / 55, abs=0.002) and pivot["r"] == pytest.approx(12 / 55**2, rel=0.12)
    assert "70.0" in printed and Path("results/bump/report.html").exists()
    assert script["power"][script["peak"]] == pytest.approx(7.9e-4, rel=0.15)
    assert script["skewness"] > 0.05 and script["above"] > 0.0013 > script["below"]
    assert script["waves"]["f"][-1, script["loudest"]] == pytest.approx(1.4e-6, rel=0.3)
    assert script["energies"].t[0] == 1 and script["share"][-10:].mean() > 1000 * script["share"].min()
