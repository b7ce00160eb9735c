"""`templat converge`."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ._agreement import compare
from ._errors import Exit, InputError
from ._files import FORMAT_VERSION, Array, write_text
from ._inflation import counts_efolds
from ._job import RECORD_FILE, Job, about_the_run
from ._load import load
from ._page import discard_report
from ._pool import claimed, run_jobs
from ._program import Parameters
from ._quantities import without_late_measurements
from ._regridding import is_regridded
from ._run import Named, Run
from ._study import Study
from ._tables import Table, table_of_warnings
from ._verdict import Verdict

TESTS = {"dt": "dt halved", "N": "N doubled", "box": "box doubled"}
_RECORD = "convergence.json"
_DEFAULT_PHASE_PER_STEP = "0.25"  # `templat check` lists this key only if it was given.
_SAFE_SHARE_OF_LIMIT = 0.7  # The limit is that of the start, and masses grow.
# A mean over a window needs several.
_LEAST_MEASUREMENTS = {"tOutputFreq": 200, "tOutputInfreq": 40, "tOutputObjects": 40}


@dataclass(frozen=True)
class _Rerun:
    parameters: Parameters
    compared_with: str = ""
    note: str = ""


def _scaled(parameters: Parameters, **factors: float) -> Parameters:
    """The lattices and the steps that a run moves to later follow its first ones."""
    scaled = {key: f"{float(parameters[key]) * factor:.17g}" for key, factor in factors.items()
              if float(parameters.get(key, -1)) > 0}
    later = {"regridN": factors.get("N", 1), "regridDt": factors.get("dt", 1)} if is_regridded(parameters) else {}
    return parameters | scaled | {key: " ".join(f"{float(word) * factor:.17g}" for word in parameters[key].split())
                                  for key, factor in later.items()}


def _with_half_step(parameters: Parameters) -> Parameters:
    """phasePerStep sets the substeps of the clock of e-folds, and the steps of the induced waves."""
    if counts_efolds(parameters) or parameters.get("inducedGWs") == "true":
        parameters = _scaled({"phasePerStep": _DEFAULT_PHASE_PER_STEP} | parameters, phasePerStep=0.5)
    return _scaled(parameters, dt=0.5)


def _has_box_from_horizon(study: Study, parameters: Parameters) -> bool:
    """A model may have a parameter called kIROverH, but only the program's key can stand in for kIR."""
    if "kIROverH" not in parameters:
        return False
    try:
        study.resolve_alone({key: value for key, value in parameters.items() if key not in ("kIR", "lSide", "dx")})
    except InputError:
        return False
    return True


def _has_start_for_its_box(parameters: Parameters) -> bool:
    return parameters.get("nucleation") in ("exponential", "simultaneous", "list") or any(
        key.startswith(("startBubbles.", "startArray."))
        or (key.startswith("start.") and re.search(r"\b(L|N|kIR)\b", value))
        for key, value in parameters.items())


def _is_for_snapshots(key: str, given: Parameters) -> bool:
    if key.startswith("mask."):
        return not any(key.replace("mask", kind, 1) in given for kind in ("mean", "spectrum"))
    return bool(re.fullmatch(r"snapshots(_diffusion)?|snapshot\..*|snapshotWhen|snap_\w+coord", key))


def _base(given: Parameters, keep_cutoff: bool) -> _Rerun:
    if given.get("load_file", "none").lower() != "none":
        raise InputError("load_file fixes the lattice, so it cannot be refined. Test the run that made that file.")
    base = {key: value for key, value in given.items() if not _is_for_snapshots(key, given) and key != "save_dir"}
    if "stopWhen" in base:
        base["stopWhen"] = "0"  # All runs must reach the same time.
    base["saveUnbinnedSpectra"] = "false"
    # Times are rounded to whole steps. Rounding them here makes every rerun measure at the same ones.
    dt, start, n = float(base["dt"]), float(base["t0"]), int(base["N"])
    steps = math.ceil((float(base["tMax"]) - start) / dt - 0.5)
    if steps < 1:
        raise InputError(f"tMax = {base['tMax']} leaves no step to compare. Give a later one.")
    base["tMax"] = f"{start + steps * dt:.15g}"
    for key in ("tOutputFreq", "tOutputInfreq", "tOutputRareFreq", "tOutputVerb", *base.keys() & {"tOutputObjects"}):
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
    halved = _Rerun(_scaled(_with_half_step(base.parameters), dtdiff=0.5), "base")
    if "dt" in tests:
        plan["dt"] = halved
    if "N" in tests:
        # Diffusion is stable for a step that goes as dx^2.
        finer = _scaled(base.parameters, N=2, dx=0.5, dtdiff=0.25)
        # The least object that is listed keeps its volume.
        sites = 2**int(finer["dimensions"])
        finer = _scaled(finer, **{key: sites for key in finer if key.startswith("objectMinSites.")})
        limit = study.resolve_alone(_scaled(finer, dt=0.25), f"with {TESTS['N']}: ").stable_dt
        if limit is not None and float(finer["dt"]) < _SAFE_SHARE_OF_LIMIT * limit:
            plan["N"] = _Rerun(finer, "base")
        else:
            plan["dt"] = halved
            finer, change = _with_half_step(finer), "halved too"
            if limit is not None and float(finer["dt"]) >= limit:  # With viscosity the limit goes as dx^2.
                finer, change = _with_half_step(finer), "quartered"
            plan["N"] = _Rerun(finer, "dt", f"dt is {change}, to stay stable, so this is compared with the run that "
                               "has dt halved")
    if "box" in tests and _has_start_for_its_box(base.parameters):
        print("The box is not doubled, since that would change the start.\n")
    elif "box" in tests:
        larger = {"seedBoxMultiple": "1"} | base.parameters
        if _has_box_from_horizon(study, larger):
            larger = _scaled(larger, kIROverH=0.5)
        plan["box"] = _Rerun(_scaled(larger, N=2, kIR=0.5, lSide=2, seedBoxMultiple=2), "base",
                             "the modes that the smaller box lacks are drawn anew")
    return plan


def _window_edges(base: Run, windows: int) -> Array:
    """Of equal windows, each long enough to hold a spectrum."""
    t = base.series["energies"].t
    interval = max(float(base.parameters.get(key, 0)) for key in _LEAST_MEASUREMENTS)
    edges: Array = np.linspace(t[0], t[-1], min(windows, int((t[-1] - t[0]) / interval + 1e-9)) + 1)
    return edges


def _load_alike(jobs: Mapping[str, Job], checked_warnings: list[str]) -> dict[str, Run]:
    """With what all of them measured throughout, since another version of the program may measure more."""
    runs = {key: without_late_measurements(load(job.directory)) for key, job in jobs.items()}
    series = set.intersection(*(set(run.series) for run in runs.values()))
    spectra = set.intersection(*(set(run.spectra) for run in runs.values()))
    checked = {key: checked_warnings * (key == "base") + about_the_run(job.checked.warnings)
               for key, job in jobs.items()}
    return {key: replace(run, series=Named({name: each for name, each in run.series.items() if name in series}),
                         spectra=Named({name: each for name, each in run.spectra.items() if name in spectra}),
                         warnings=list(dict.fromkeys([*checked[key], *jobs[key].warnings()])))
            for key, run in runs.items()}


def _present(study: Study, root: Path, runs: Mapping[str, Run], verdict: Verdict, reruns: Table) -> None:
    warnings = {name: run.warnings for name, run in runs.items()}
    write_text(root / _RECORD, json.dumps({"format": "templat convergence", "format_version": FORMAT_VERSION,
                                           **verdict.record(), "warnings": warnings}))
    tables = [verdict.times(), verdict.wavenumbers()]
    print("", *(table.text() for table in (*tables, table_of_warnings(warnings)) if table.rows), verdict.headline(),
          sep="\n\n", flush=True)
    if study.with_report:
        from ._report import write_report

        print("Report:", write_report(runs, f"{root}/", f"Convergence of {study.model}", charts=verdict.charts(),
                                      tables=[Table("Verdict", reruns.rows, verdict.headline()), *tables]))


def converge(study: Study, tests: Sequence[str], tolerance: float, windows: int, keep_cutoff: bool) -> Exit:
    checked = study.resolve([{}], [""])[0]
    given = checked.parameters
    root = study.directory(given, "converge")
    names = {"base": "base", **TESTS}
    records = [root / key / RECORD_FILE for key in names]
    given["baseSeed"] = study.lasting_seed({}, given, [record for record in records if record.exists()])
    plan = _plan(study, _base(given, keep_cutoff), tests)
    if len(plan) == 1:
        raise InputError("there is no rerun to compare with. Add dt or N to --tests.")
    jobs = {key: Job(names[key], root / key, study.model, study.resolve_alone(rerun.parameters, f"with {names[key]}: "))
            for key, rerun in plan.items()}
    reruns = Table(f"Runs, all with the seed {given['baseSeed']}", [
        {"run": job.name, "N": job.parameters["N"], "dt": job.parameters["dt"], "note": plan[key].note}
        for key, job in jobs.items()])
    print(reruns.text() + "\n", flush=True)
    with claimed(root) as lock:
        study.require_one_physics(jobs.values())
        # An earlier verdict is not this command's, which may stop before it has one.
        (root / _RECORD).unlink(missing_ok=True)
        discard_report(f"{root}/")
        # The large lattices go first, so that the small ones fill in beside them.
        if outcome := run_jobs(study.program, sorted(jobs.values(), key=lambda job: -int(job.parameters["N"])), root,
                               lock):
            return outcome
        study.require_one_physics(jobs.values(), after_running=True)
        runs = _load_alike(jobs, checked.warnings)
        edges = _window_edges(runs["base"], windows)
        verdict = Verdict(runs["base"], {names[key]: compare(runs[rerun.compared_with], runs[key], edges)
                                         for key, rerun in plan.items() if rerun.compared_with}, edges, tolerance)
        _present(study, root, {names[key]: run for key, run in runs.items()}, verdict, reruns)
    return Exit.DONE
