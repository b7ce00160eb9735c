"""Uses each public name of the Python package of release 0.1.0. Run it beside the stored runs `scalars` and `scan`."""

from pathlib import Path

import numpy as np

import templat
from templat import InputError, Run, Series, Snapshot, Spectrum, load, plot, write_xdmf

assert {"InputError", "Run", "Series", "Snapshot", "Spectrum", "load", "plot", "write_xdmf"} <= set(templat.__all__)

run = load("scalars")
assert isinstance(run, Run) and "energies" in repr(run)
assert (run.model, run.status, run.prefix, run.parameters["N"]) == ("lphi4", "finished", "scalars/", "6")
dx = 2 * np.pi / 0.7 / 6
units = {"alpha": 1, "f_star_GeV": 5.6964e18, "omega_star_GeV": 5.6964e16, "planck_mass_GeV": 2.435e18, "dx": dx,
         "kIR": 0.7}
assert all(np.isclose(run.units[name], value) for name, value in units.items())
assert load(path=Path("scalars/run.h5")).prefix == run.prefix

energies = run.series["energies"]
assert isinstance(energies, Series) and np.allclose(energies.t, np.arange(6) / 10) and not energies.errors
assert np.allclose(sum(energies.columns.values()), 2 * energies["E_tot"], rtol=1e-12, atol=0)
assert energies.units["E_tot"] == "f_star^2 omega_star^2"

snapshot = run.snapshots["S_1"]
assert isinstance(snapshot, Snapshot) and snapshot.path == Path("scalars/snapshot_scalar_singlet.h5")
assert snapshot.shape == (6, 6, 6) and snapshot.origin == (0, 0, 0) and np.allclose(snapshot.spacing, dx)
assert np.allclose(snapshot.t, [0, 0.2, 0.4, 0.5])
chi = snapshot.read()
assert np.array_equal(snapshot.read(index=3, where=(0, slice(1, 3))), chi[0, 1:3])
assert np.isclose(chi.std(), run.series["scalar_1"]["rms(phi)"][-1], rtol=1e-10, atol=0)

# The variance per ln k sums to the variance.
spectrum = run.spectra["scalar_1"]
assert isinstance(spectrum, Spectrum) and np.array_equal(spectrum.t, snapshot.t) and spectrum.units["phi"] == "f_star^2"
assert np.isclose(np.sum(spectrum["phi"][-1] * 0.7 / spectrum.k), chi.var(), rtol=1e-10, atol=0)
assert spectrum.bins["multiplicity"].sum() == 6**3 - 1
assert {"k_mean", "k_variance", "k_min", "k_max"} <= set(spectrum.bins)

# The ensemble has one finished run so far.
assert np.array_equal(load("scan/q=3").series["energies"]["E_tot"], load("scan/q=3/seed=1").series["energies"]["E_tot"])

written = write_xdmf(run=run)
assert snapshot.path.with_suffix(".xmf") in written and written == write_xdmf("scalars")
assert "S_1" in snapshot.path.with_suffix(".xmf").read_text()

# Results of one's own can be drawn beside a run's.
series = Series(t=energies.t, columns=energies.columns, units=energies.units, errors={})
power = Spectrum(t=spectrum.t, columns=spectrum.columns, units=spectrum.units, k=spectrum.k, bins=spectrum.bins)
own = Run(prefix="own/", model="own", status="finished", parameters={}, units=run.units, series={"energies": series},
          spectra={"scalar_1": power}, snapshots={})
report = plot(own, "scan/q=3/seed=1", output="report", labels=["made up", "stored"], formats=["svg"], fields=1)
assert report == Path("report/report.html") and "made up" in report.read_text()
assert list(Path("report/figures").glob("*.svg"))

try:
    load("missing/run")
except InputError as error:
    assert isinstance(error, ValueError) and "missing/run" in str(error)
    print("All answers are right.")
