import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import templat
from templat._agreement import compare
from templat._verdict import Verdict

EDGES = np.linspace(0, 10, 6)


def made_up_run(gradient=lambda t: 0 * t, power=lambda t, k: k + 0 * t, k_ir=1.0):
    t = np.linspace(0, 10, 101)
    k = k_ir * np.arange(1, 10 / k_ir + 1)
    energies = {"E^kin_scal0": 1 - gradient(t), "E^grad_scal0": gradient(t), "E_tot": np.ones_like(t)}
    spectrum = templat.Spectrum(t=t, k=k, columns={"phi": power(t[:, None], k)}, units={},
                                bins={"multiplicity": np.full_like(k, 800)})
    return templat.Run(prefix="", model="", status="", parameters={"deltaKBin": "1", "dimensions": "3"},
                       units={"kIR": k_ir, "dx": math.pi / 8}, spectra={"scalar_0": spectrum},
                       series={"energies": templat.Series(t=t, columns=energies, units={})})


def verdict_on(base, refined):
    return Verdict(base, {"N doubled": compare(base, refined, EDGES)}, EDGES, 0.1)


@pytest.mark.parametrize("factor, until", [(1.09, 10), (1.11, 4), (1 / 1.11, 4), (math.nan, 4)])
def test_trust_ends_at_the_first_window_beyond_the_tolerance(factor, until):
    refined = made_up_run(lambda t: np.where((t > 4.01) & (t < 6.01), 0.2 * factor, 0.2))
    assert verdict_on(made_up_run(lambda t: 0.2 + 0 * t), refined).record()["trusted_until"] == until


def test_phases_and_negligible_energies_do_not_count():
    for shapes in ([lambda t: 0.3 * np.sin(math.pi * t)**2, lambda t: 0.3 * np.cos(math.pi * t)**2],
                   [lambda t: 1e-9 + 0 * t, lambda t: 1e-5 + 0 * t]):
        assert verdict_on(*map(made_up_run, shapes)).record()["trusted_until"] == 10


def test_the_trusted_band_ends_where_spectra_part_or_at_the_nyquist_wavenumber():
    # 800 modes scatter by 0.05, so the largest factor that agrees is 1.1 exp(0.1) = 1.216.
    refined = made_up_run(power=lambda t, k: k * np.where((t > 6.01) & (k > 5), 1.23, 1.2))
    bands = [row["scalar_0"] for row in verdict_on(made_up_run(), refined).wavenumbers().rows]
    assert bands == 3 * ["1 to 8"] + 2 * ["1 to 5"]


def test_the_bins_of_a_doubled_box_are_merged_into_the_original_ones():
    # The mean of 1 + cos(2 pi k) over a bin of width 1 is 1, though it is 2 at every centre.
    larger = made_up_run(power=lambda t, k: 1 + np.cos(2 * math.pi * k) + 0 * t, k_ir=0.5)
    difference = compare(made_up_run(power=lambda t, k: 1 + 0 * t * k), larger, EDGES).spectra["scalar_0"]
    assert_allclose(difference[:, :-1], 0)  # The last bin reaches past the data.


def test_the_reruns_share_their_modes_and_their_times(command):
    code, said = command("converge", "lphi4", "N=8", "q=1", "dt=0.16", "tMax=3", "tOutputFreq=0.4", "kIR=1.1",
                         "tuning=off", "--no-report")
    assert code == 0 and "dt is halved too" in said and "kCutOff is set" in said
    runs = {name: templat.load(f"converge/{name}") for name in ("base", "dt", "N", "box")}
    assert [(run.parameters["N"], run.parameters["dt"], run.units["kIR"]) for run in runs.values()] == [
        ("8", "0.16", 1.1), ("8", "0.08", 1.1), ("16", "0.08", 1.1), ("16", "0.16", 0.55)]
    assert runs["box"].parameters["seedBoxMultiple"] == "2"
    for run in runs.values():
        assert_allclose(run.series["energies"].t, runs["base"].series["energies"].t)
    # The same modes, and no others, give the same variance.
    assert_allclose(*(runs[name].series["scalar_1"]["rms(phi)"][0] for name in ("base", "N")), 1e-12)
    # Leapfrog is of second order.
    errors = [abs(runs[name].series["energy_conservation"]["rel_diff_friedmann"]).max() for name in ("base", "dt")]
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.25)
    assert json.loads(Path("converge/convergence.json").read_text())["trusted_until"] == pytest.approx(19 * 0.16)


def with_a_field(run, spread):
    t = run.series["energies"].t
    run.series["scalar_1"] = templat.Series(t=t, columns={"rms(phi)": spread(t)}, units={})
    return run


def test_the_headline_first_names_what_disagrees_before_the_energies_do():
    base = with_a_field(made_up_run(lambda t: 0.2 + 0 * t), np.ones_like)
    refined = with_a_field(made_up_run(lambda t: np.where(t > 6.01, 0.4, 0.2), lambda t, k: k * (1 + (t > 4.01))),
                           lambda t: 1.0 + (t > 2.01))
    verdict = verdict_on(base, refined)
    assert verdict.headline().splitlines()[:4] == [
        "Not everything can be trusted to 10% for as long as the energies.",
        "Trusted only up to t = 2: the series scalar_1.", "Trusted only up to t = 4: the spectrum scalar_0.",
        "The energies and the expansion can be trusted to 10% up to t = 6. Then they change with N doubled."]
    assert (verdict.record()["all_trusted_until"], verdict.record()["trusted_until"]) == (2, 6)
    assert verdict_on(base, base).headline().startswith("The energies and the expansion can be trusted to 10% over")
