"""`templat converge`."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ._agreement import compare
from ._errors import Exit, InputError
from ._files import FORMAT_VERSION, Array, write_text
from ._job import Job
from ._load import load
from ._pool import run_jobs
from ._program import Checked, Parameters, as_words
from ._run import Run
from ._study import Study
from ._tables import Table
from ._verdict import Verdict

TESTS = {"dt": "dt halved", "N": "N doubled", "box": "box doubled"}
_SAFE_SHARE_OF_LIMIT = 0.7  # The limit is that of the start, and masses grow.
_LEAST_MEASUREMENTS = {"tOutputFreq": 200, "tOutputInfreq": 40}  # A mean over a window needs several.


@dataclass(frozen=True)
class _Rerun:
    parameters: Parameters
    compared_with: str = ""
    note: str = ""


def _check(study: Study, parameters: Parameters, name: str) -> Checked:
    with TemporaryDirectory() as directory:
        # An empty file keeps the model's example from filling in the keys that were taken out.
        empty = Path(directory, "empty.in")
        empty.write_text("\n")
        return study.program.check(study.model, [str(empty), *as_words(parameters)], f"with {name}: ")


def _scaled(parameters: Parameters, **factors: float) -> Parameters:
    return parameters | {key: f"{float(parameters[key]) * factor:.17g}" for key, factor in factors.items()
                         if float(parameters.get(key, -1)) > 0}


def _base(given: Parameters, keep_cutoff: bool) -> _Rerun:
    if given.get("load_file", "none").lower() != "none":
        raise InputError("load_file fixes the lattice, so it cannot be refined. Test the run that made that file.")
    base = {key: value for key, value in given.items() if not key.startswith("snap") and key != "save_dir"}
    if "stopWhen" in base:
        base["stopWhen"] = "0"  # All runs must reach the same time.
    base["saveUnbinnedSpectra"] = "false"
    # Times are rounded to whole steps. Rounding them here makes every rerun measure at the same ones.
    dt, start, n = float(base["dt"]), float(base["t0"]), int(base["N"])
    steps = math.ceil((float(base["tMax"]) - start) / dt - 0.5)
    if steps < 1:
        raise InputError(f"tMax = {base['tMax']} leaves no step to compare. Give a later one.")
    base["tMax"] = f"{start + steps * dt:.15g}"
    for key in ("tOutputFreq", "tOutputInfreq", "tOutputRareFreq", "tOutputVerb"):
        between = min(math.floor(float(base[key]) / dt + 0.5), steps // _LEAST_MEASUREMENTS.get(key, 1))
        base[key] = f"{max(1, between) * dt:.15g}"

    side = max(float(base.get("lSide", -1)), n * float(base.get("dx", -1)), 2 * math.pi / float(base.get("kIR", -1)))
    nyquist = math.pi * n / side
    if keep_cutoff or 0 <= float(base["kCutOff"]) < nyquist * (1 - 1e-9):
        return _Rerun(base)
    base["kCutOff"] = f"{nyquist * (1 - 1e-8):.10g}"
    return _Rerun(base, note=f"kCutOff is set just under pi/dx = {nyquist:.4g} in all runs, so that a finer lattice "
                  "adds no vacuum energy")


def _plan(study: Study, base: _Rerun, tests: Sequence[str]) -> dict[str, _Rerun]:
    plan = {"base": base}
    halved = _Rerun(_scaled(base.parameters, dt=0.5, dtdiff=0.5), "base")
    if "dt" in tests:
        plan["dt"] = halved
    if "N" in tests:
        # Diffusion is stable for a step that goes as dx^2.
        finer = _scaled(base.parameters, N=2, dx=0.5, dtdiff=0.25)
        limit = _check(study, _scaled(finer, dt=0.5), TESTS["N"]).stable_dt
        if limit is not None and float(finer["dt"]) < _SAFE_SHARE_OF_LIMIT * limit:
            plan["N"] = _Rerun(finer, "base")
        else:
            plan["dt"] = halved
            plan["N"] = _Rerun(_scaled(finer, dt=0.5), "dt", "dt is halved too, to stay stable, so this is compared "
                               "with the run that has dt halved")
    if "box" in tests and any(key.startswith(("startBubbles.", "startArray.")) or (
            key.startswith("start.") and re.search(r"\b(L|N|kIR)\b", value)) for key, value in base.parameters.items()):
        print("The box is not doubled, since that would change the start.\n")
    elif "box" in tests:
        larger = {"seedBoxMultiple": "1"} | base.parameters
        plan["box"] = _Rerun(_scaled(larger, N=2, kIR=0.5, lSide=2, seedBoxMultiple=2), "base",
                             "the modes that the smaller box lacks are drawn anew")
    return plan


def _window_edges(base: Run, windows: int) -> Array:
    """Of equal windows, each long enough to hold a spectrum."""
    t = base.series["energies"].t
    interval = max(float(base.parameters[key]) for key in _LEAST_MEASUREMENTS)
    edges: Array = np.linspace(t[0], t[-1], min(windows, int((t[-1] - t[0]) / interval + 1e-9)) + 1)
    return edges


def converge(study: Study, tests: Sequence[str], tolerance: float, windows: int, keep_cutoff: bool) -> Exit:
    given = study.resolve({}).parameters
    root = study.directory(given, "converge")
    given["baseSeed"] = study.lasting_seed({}, given, list(root.glob("base/run.in")))
    plan = _plan(study, _base(given, keep_cutoff), tests)
    names = {"base": "base", **TESTS}
    jobs = {key: Job(names[key], root / key, study.model, _check(study, rerun.parameters, names[key]).parameters)
            for key, rerun in plan.items()}
    reruns = [{"run": job.name, "N": job.parameters["N"], "dt": job.parameters["dt"], "note": plan[key].note}
              for key, job in jobs.items()]
    print(Table(f"Runs, all with the seed {given['baseSeed']}", reruns).text() + "\n", flush=True)
    # The large lattices go first, so that the small ones fill in beside them.
    if outcome := run_jobs(study.program, sorted(jobs.values(), key=lambda job: -int(job.parameters["N"])), root):
        return outcome

    runs = {key: load(job.directory) for key, job in jobs.items()}
    edges = _window_edges(runs["base"], windows)
    verdict = Verdict(runs["base"], {names[key]: compare(runs[rerun.compared_with], runs[key], edges)
                                     for key, rerun in plan.items() if rerun.compared_with}, edges, tolerance)
    write_text(root / "convergence.json",
               json.dumps({"format": "templat convergence", "format_version": FORMAT_VERSION, **verdict.record()}))
    tables = [verdict.times(), verdict.wavenumbers()]
    print("", *(table.text() for table in tables), verdict.headline(), sep="\n\n", flush=True)
    if study.with_report:
        from ._report import write_report

        print("Report:", write_report({names[key]: run for key, run in runs.items()}, f"{root}/",
                                      f"Convergence of {study.model}", charts=verdict.charts(),
                                      tables=[Table("Verdict", reruns, verdict.headline()), *tables]))
    return Exit.DONE
