"""A doubtful number comes with a warning, and the cure that a message names works when it is followed."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import templat

MODELS = Path(__file__).resolve().parent.parent.parent / "models"
NUMBER = r"([\d.e+-]*\d)"
AXION = ["axionU1_m2phi2", "evolver=RK3_4", "kCutOff=-1", "tNonLinearAxionU1=-1"]
NETWORK = ["defects_ONGlobal", "N=16", "lSide=8", "lcorr=1.5", "tmaxdiff=1", "dtdiff=0.02", "t0=2", "tRP0=2", "tMax=6"]


def only(warnings, words):
    (found,) = [warning for warning in warnings if words in warning]
    return found


def named(pattern, text):
    return re.search(pattern.format(NUMBER), text)[1]


def warnings_in(said):
    return re.findall("^warning: (.*)", said, re.MULTILINE)


@pytest.mark.parametrize("start", ["start.phi=0.01*sin(2*pi*x/L)", "startBubbles.chi=1,2,1,0.01", "noiseTemperature=1"])
def test_the_step_of_the_waves_is_checked_whatever_the_start(program, start):
    words = ["run", "lphi4", "input=flat.in", "kCutOff=0", "withGWs=true", "evolver=VV8", start, "friction.chi=0.1"]
    Path("flat.in").write_text("N=8\ndx=1\ndt=0.6\ntMax=30\nexpansion=false\nlambda=1e-6\nq=0\n"
                               "initial_amplitudes=1e18 0\ninitial_momenta=0 0\n")
    said = program(*words, code=2)
    assert "unstable for the gravitational waves" in said
    program(*words, "doLFforGWs=false", "outputfile=staged")
    assert templat.load("staged").series["energies_gws"]["rhoGW_over_rho"].max() < 1


def test_waves_that_become_unstable_end_the_run(program):
    """As a falls, the step limit of the waves, 2 a dx / sqrt(12), falls below dt before that of VV8."""
    words = ["run", "nflation", "nFields=2", "N=8", "dx=1", "evolver=VV8", "withGWs=true", "scaleFactor=1-t/200",
             "tMax=60", "tOutputFreq=5", "tOutputInfreq=5", "tOutputRareFreq=60", "overwriteFiles=true"]
    said = program(*words, "dt=0.5", code=3)
    assert "become unstable" in said and "swamped the gravitational waves" in said
    assert "unstable" not in program(*words, "dt=" + named("error: .*Lower dt to {}", said))


def test_a_mass_that_grows_in_flat_space_is_watched(program):
    """phi rolls up from 0, and with it the mass of chi."""
    words = ["run", "lphi4", "N=8", "expansion=false", "kCutOff=0", "start.phi=-1", "start.phi_dot=3", "q=1e4",
             "start.chi=1e-30*sin(2*pi*x/L)", "tOutputInfreq=0.1", "tMax=0.8", "overwriteFiles=true"]
    said = program(*words, "dt=0.0125")
    assert "unstable" not in program(*words, "dt=" + named("become unstable.*Lower dt to {}", said))


def test_the_peak_of_a_mass_between_two_spectra_is_not_missed(program):
    said = program("run", "lphi4", "N=8", "fixedBackground=true", "H0=1e9", "initial_momenta=3e32 0", "dt=0.018",
                   "tMax=3.4", "tOutputInfreq=4", "tOutputFreq=0.018")
    assert "become unstable" in said


def test_an_observable_without_a_value_is_named(results):
    only(results("lphi4", "N=4", "tMax=0", "mean.r=log(chi)").warnings, "observable r is not finite")
    assert not results("lphi4", "N=4", "tMax=0", "mean.r=(chi>0)*log(chi)").warnings


def test_a_stable_but_inaccurate_step_is_named_with_an_accurate_one(results):
    words = ["tanh2", "N=16", "kIR=1", "kCutOff=-1", "tMax=1", "tOutputFreq=1", "Lambda4=1.8e65", "q=39000",
             "initial_amplitudes=2.4e18 0", "initial_momenta=-2e31 0"]

    def daughter(run):
        return sum(run.series["energies"][name][-1] for name in ("E^kin_scal1", "E^grad_scal1", "Vpot_term_1"))

    coarse = results(*words, "dt=0.01")
    fine = results(*words, "dt=" + named("use dt = {}", only(coarse.warnings, "not accurate")))
    exact = daughter(results(*words, "dt=0.0005", "evolver=VV6"))
    assert daughter(coarse) > 2 * exact
    assert not fine.warnings and daughter(fine) == pytest.approx(exact, rel=0.01)


def test_both_cures_for_the_growth_of_rk2_work(results):
    words = ["lphi4", "N=8", "tMax=20", "tOutputFreq=20"]
    warning = only(results(*words, "dt=0.02", "evolver=RK2").warnings, "RK2 amplifies")
    assert not results(*words, "dt=" + named("Lower dt to {}", warning), "evolver=RK2").warnings
    assert not results(*words, "dt=0.02", "evolver=RK4_5").warnings


def test_the_cure_for_a_violation_of_the_energy_works(results):
    words = ["lphi4", "N=4", "q=0", "kCutOff=0", "expansion=false", "tOutputFreq=0.4", "tOutputInfreq=2"]
    assert only(results(*words, "dt=0.2").warnings, "violation").endswith("Lower dt.")
    assert not results(*words, "dt=0.02").warnings


def test_a_vacuum_that_drives_the_expansion_is_blamed_on_the_cutoff(results):
    words = [*AXION, "N=16", "kIR=400", "dt=0.0005", "tMax=0.005"]
    warnings = results(*words).warnings
    assert "Lower dt" not in "".join(warnings)
    cutoff = named("kCutOff = {}", only(warnings, "vacuum fluctuations hold"))
    cured = results(*[word for word in words if "kCutOff" not in word], f"kCutOff={cutoff}")
    energies = cured.series["energies"]
    assert not cured.warnings and energies["E^kin_U10"][0] + energies["E^grad_U10"][0] < 0.02 * energies["E_tot"][0]


def test_an_axions_instability_is_held_against_the_lattice(results):
    words = [*AXION, "kIR=4", "dt=0.005", "tMax=0.2"]
    warning = only(results(*words, "N=8").warnings, "instability reaches")
    # At the start it is alpha_Lambda |d phi / dt| / (m_p m).
    assert float(named("reaches k = {}", warning)) == pytest.approx(13 * 3.0714e31 / 2.435e18 / 1.5e13, rel=0.01)
    assert not results(*words, "N=" + named("Raise N to {}", warning)).warnings


def test_a_linear_regime_that_lasts_too_long_is_not_blamed_on_the_step(results):
    words = ["axionU1_m2phi2", "evolver=RK4_5", "N=8", "kIR=4", "Mass=3e15", "initial_momenta=-6e33", "tMax=1.8"]
    warnings = "\n".join(results(*words, "tNonLinearAxionU1=2").warnings)
    assert re.search("violation in energy.*Lower tNonLinearAxionU1", warnings) and "Lower dt" not in warnings
    assert "violation in energy" not in "".join(results(*words, "tNonLinearAxionU1=0").warnings)


def test_inflation_with_fluctuations_warns_and_without_them_does_not(results):
    words = ["nflation", "nFields=2", "N=4", "initial_amplitudes=2e19", "initial_momenta=0", "tMax=0.6", "dt=0.001"]
    only(results(*words).warnings, "left the horizon")
    assert not results(*words, "kCutOff=0").warnings


def test_a_failure_names_its_cause(program):
    inflating = ["run", "nflation", "N=4", "initial_amplitudes=2e19", "initial_momenta=0", "kCutOff=0", "tMax=1.5",
                 "overwriteFiles=true"]
    said = program(*inflating, "precision=float", code=3)
    assert "Use precision = double" in said and "Lower dt" not in said
    program(*inflating, "precision=double")
    said = program("run", "lphi4", "N=8", "q=-3000", "expansion=false", "outputfile=negative", code=3)
    assert "no minimum" in said.split("error:")[1] and "Lower dt" not in said.split("error:")[1]
    assert "is negative" in program("run", "lphi4", "N=8", "friction.phi=-50", "outputfile=fed", code=3)


def test_a_resolved_network_warns_of_nothing_and_narrow_cores_are_named(results):
    for fields in (1, 2, 3):
        assert not results(*NETWORK, "sRP=0", f"nFields={fields}").warnings
    assert not results("defects_U1LocalStrings", *NETWORK[1:]).warnings
    warning = only(results(*NETWORK[:-1], "tMax=7", "doResolutionPreserving=false").warnings, "cores of the defects")
    finer = [word for word in NETWORK[:-1] if not word.startswith(("N=", "dtdiff", "tRP0"))]
    assert not results(*finer, "tMax=7", "doResolutionPreserving=false", "dtdiff=0.003",
                       "N=" + named("Raise N to {}", warning)).warnings
    assert "sRP = 0" in warning and not results(*NETWORK[:-1], "tMax=7", "sRP=0").warnings


def test_an_external_spectrum_must_cover_the_lattice_and_be_positive(program):
    """The modes lie from 1.2e12 to 8.3e12 GeV."""
    def check(rows, code=0):
        Path("spectrum.txt").write_text(rows)
        return program("run", "lphi4", "N=8", "tMax=0", "ext_PS1=spectrum.txt", "overwriteFiles=true", code=code)

    assert "all take one row" in check("1 1 1\n10 1 1\n")
    assert "first or last row" in check("1e12 1 1\n3e12 1 1\n")
    assert "negative power in its line 2" in check("1e12 1 1\n1e13 -1 1\n", code=2)
    assert "spline is negative" in check("1e12 1 1\n2e12 1e-4 1\n3e12 1e-8 1\n1e13 1e-9 1\n")
    assert not warnings_in(check("1e12 1e-13 1e12\n1e13 1e-14 1e13\n"))
    assert "0 for every mode" in program("run", "lphi4", "N=8", "tMax=0", "startSpectrum.phi=k>100", "outputfile=0")


def test_a_bath_cannot_be_dropped_from_a_loaded_state(program):
    program("run", "lphi4", "N=4", "tMax=1", "tBackupFreq=1", "friction.phi=1", "bath=true", "outputfile=first")
    words = ["run", "lphi4", "load_file=first/lphi4_backup.h5", "tMax=2", "outputfile=second"]
    assert "Keep bath = true" in program(*words, "bath=false", code=2)
    assert not warnings_in(program(*words, "friction.phi=0"))


@pytest.mark.parametrize("order", [4, 6])
def test_the_energy_of_a_wide_stencil_is_nowhere_negative_and_has_the_laplacians_mean(results, order):
    run = results("lphi4", "N=12", "dx=1", "tMax=0", "kCutOff=0", f"laplacianOrder={order}", "snapshots=S E_S_G",
                  "start.chi=(x<4)*(y>2)+0.1*sin(z^2)")
    chi, energy = run.snapshots["S_1"].read(), run.snapshots["E_S_G_1"].read()
    weights = {4: [4 / 3, -1 / 12], 6: [3 / 2, -3 / 20, 1 / 90]}[order]
    laplacian = sum(weight * (np.roll(chi, r, axis) + np.roll(chi, -r, axis) - 2 * chi)
                    for r, weight in enumerate(weights, 1) for axis in range(3))
    assert energy.min() >= 0 and energy.mean() == pytest.approx(-np.mean(chi * laplacian) / 2, rel=1e-13)


@pytest.mark.parametrize("change, can_load", [
    ("dt=0.005", True), ("q=100", True), ("evolver=VV4", True), ("N=16", False), ("lambda=1e-13", False),
    ("kCutOff=2", False), ("expansion=false", False)])
def test_resume_names_a_command_only_if_that_makes_the_change(program, change, can_load):
    program("run", "lphi4", "N=8", "tMax=0.2", "tBackupFreq=0.2", "outputfile=it's here")
    said = program("resume", "it's here/lphi4_backup.h5", change, "tMax=0.4", code=2)
    command = re.search("templat (run .*)", said)
    assert bool(command) == can_load
    if command:
        program(*shlex.split(command[1]))
        key, value = change.split("=")
        continued = templat.load("it's here/continued")
        assert continued.parameters[key] == value and continued.series["energies"].t[-1] == pytest.approx(0.4)


@pytest.mark.parametrize("words", [
    ["N=8", "q=2", "kIR=2", "tMax=100"], ["N=8", "tMax=200"], ["N=16", "tMax=200", "kCutOff=2"],
    ["N=4", "q=0", "kIR=0.5", "tMax=600", "dt=0.2"]])
def test_the_cure_for_a_missed_resonance_works(program, words):
    (warning,) = warnings_in(program("check", "lphi4", *words))
    cure = dict(re.findall(rf"(N|kIR|kCutOff|dt) (?:to|=) {NUMBER}", warning.split(". ")[-1]))
    settings = dict(word.split("=") for word in words) | cure
    assert cure and not warnings_in(program("check", "lphi4", *map("=".join, settings.items())))


def test_the_band_of_one_field_is_right(program):
    """The parameter Mp stays at its default, and a key may still use it."""
    Path("t4.model").write_text("real phi\nparameter p = 4\nparameter Mp = 0.03\nlet M = Mp * m_p\n"
                                "let V0 = 3 * pi^2 * 2.1e-9 * M^2 * m_p^2 / 60^2\n"
                                "alpha = 3 * (p - 2) / (p + 2)\nf_star = M\n"
                                "omega_star = sqrt(p * V0) / M\nphysical_potential = V0 * tanh(|phi| / M)^p\n")
    words = ["t4.model", "initial_amplitudes=4 * Mp * m_p", "startAtEndOfInflation=true", "kIR=0.1", "evolver=VV2",
             "dt=0.1", "tMax=450", "tOutputInfreq=150", "baseSeed=1"]
    said = program("check", *words, "N=16")
    assert float(named("initial_amplitudes = {}", said)) == pytest.approx(4 * 0.03 * 2.435e18)
    assert "Raise N to 40" in said and "Raise N to 40" in program("run", *words, "N=16", "outputfile=coarse")
    # A line has the same modes, at a small part of the cost.
    program("run", *words, "dimensions=1", "N=256", "outputfile=line")
    spectrum = templat.load("line").spectra["scalar_0"]
    peak = spectrum.k[np.argmax(spectrum["phi"][2])]
    assert float(named("most at {}", said)) == pytest.approx(peak, abs=0.06)


def test_a_hilltop_grows_at_its_rate_and_warns_of_nothing(program):
    Path("well.model").write_text("real phi\nf_star = 1e15\nomega_star = 1e10\npotential = (phi^2 - 1)^2 / 4\n")
    said = program("check", "well.model", "N=16", "kIR=0.5", "dt=0.01", "tMax=4", "expansion=false",
                   "initial_amplitudes=1e12")
    assert not warnings_in(said)
    k = float(named("most at {}", said))
    assert float(named("mean rate of {}", said)) == pytest.approx(np.sqrt(1 - k**2), rel=0.05)


def test_warnings_stay_with_the_results_across_a_resume(program):
    program("run", "lphi4", "N=4", "tMax=0.2", "tBackupFreq=0.2", "tolerance=1", "outputfile=out", ranks=2)
    program("resume", "out/lphi4_backup.h5", "tMax=0.4", "hdf5FlushFreq=3")
    first, second = templat.load("out").warnings
    assert "tolerance is not used" in first and "hdf5FlushFreq has no effect" in second
    assert warnings_in(Path("out/lphi4.infos").read_text()) == [first, second]


@pytest.mark.parametrize("model", sorted(path.stem for path in MODELS.glob("*.in")))
def test_a_shipped_model_starts_without_a_warning_also_from_the_output_of_check(program, model):
    said = program("check", model)
    assert not warnings_in(said)
    Path("resolved.in").write_text(re.sub("(?m)^(tMax|tmaxdiff) = .*", "", said))
    more = ["tmaxdiff=0", "tMax=70"] if "defects" in model else ["tMax=0"]
    assert not warnings_in(program("run", model, "resolved.in", *more))
