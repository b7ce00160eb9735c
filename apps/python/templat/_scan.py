"""`templat scan`."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ._ensemble import ensemble_of
from ._errors import Exit
from ._grid import directory_name, points_of, seeds_of
from ._hdf5 import ENSEMBLE_FILE, write_ensemble
from ._job import Job
from ._load import load
from ._pool import run_jobs
from ._program import Parameters
from ._quantities import key_figures
from ._run import Run
from ._study import Study, write_csv
from ._tables import Table


@dataclass(frozen=True)
class _Point:
    values: Parameters
    directory: Path
    jobs: list[Job]


def _name(values: Parameters) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())


def _plan(study: Study, axes: Sequence[str], seed_words: str | None) -> tuple[Path, list[_Point]]:
    """Checks every point before any runs, so that a typing error costs seconds."""
    seeds = seeds_of(seed_words) if seed_words is not None else []
    grid = points_of(axes, len(seeds) or 1)

    def resolve(index: int) -> Parameters:
        return study.resolve(grid[index], f"at {_name(grid[index])}: " if axes else "", index).parameters

    if len(grid) > 1:
        print(f"Checking {len(grid)} points", flush=True)
    with ThreadPoolExecutor(len(study.program.slots)) as threads:
        resolved = list(threads.map(resolve, range(len(grid))))
    root = study.directory(resolved[0], "scan")
    seeds = seeds or [study.lasting_seed(grid[0], resolved[0], sorted(root.glob("*/seed=*/run.in")))]
    points = []
    for values, parameters in zip(grid, resolved):
        directory = root / (directory_name(values) or "ensemble")
        jobs = [Job(_name(values | {"seed": seed}), directory / directory_name({"seed": seed}), study.model,
                    parameters | {"baseSeed": seed}) for seed in seeds]
        points.append(_Point(values, directory, jobs))
    return root, points


def _with_error(mean: float, error: float) -> str:
    """To the digit that the error reaches."""
    if not (error > 0 and math.isfinite(mean + error)) or mean == 0:
        return f"{mean:.5g}"
    digits = min(max(2 + math.floor(math.log10(abs(mean))) - math.floor(math.log10(error)), 2), 6)
    return f"{mean:.{digits}g} ± {error:.2g}"


def _summarise(root: Path, points: list[_Point]) -> tuple[Table, dict[str, Run]]:
    """Writes the tables and the ensembles. Only finished runs count towards a mean."""
    each_run, exact, readable, means = [], [], [], {}
    for point in points:
        figures = {job.name: key_figures(load(job.directory)) for job in point.jobs if job.status() == "finished"}
        for job in point.jobs:
            each_run.append({**point.values, "seed": job.parameters["baseSeed"], "status": job.status(),
                             "directory": str(job.directory.relative_to(root)),
                             **{name: repr(value) for name, value in figures.get(job.name, {}).items()}})
        exact.append({**point.values, "seeds": str(len(figures))})
        readable.append(dict(exact[-1]))
        if not figures:
            continue
        for name in next(iter(figures.values())):
            values = np.array([of_run.get(name, math.nan) for of_run in figures.values()])
            mean = float(values.mean())
            error = float((values - values[0]).std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan
            exact[-1] |= {name: repr(mean), f"{name}_error": repr(error)}
            readable[-1][name] = _with_error(mean, error)
        mean_run = ensemble_of(load(job.directory) for job in point.jobs if job.name in figures)
        write_ensemble(point.directory / ENSEMBLE_FILE, mean_run)
        means[_name(point.values) or "mean"] = mean_run
    write_csv(root / "runs.csv", Table("", each_run))
    write_csv(root / "summary.csv", Table("", exact))
    return Table("Summary", readable, "Means over the finished seeds at the last time, with standard errors."), means


def scan(study: Study, axes: Sequence[str], seeds: str | None) -> Exit:
    root, points = _plan(study, axes, seeds)
    outcome = run_jobs(study.program, [job for point in points for job in point.jobs], root)
    if outcome == Exit.STOPPED:  # A scheduler that asked for the stop will not wait.
        return outcome
    summary, means = _summarise(root, points)
    print(f"\n{summary.text()}\n\nTables: {root / 'summary.csv'} and runs.csv", flush=True)
    if study.with_report and means:
        from ._report import write_report

        print("Report:", write_report(means, f"{root}/", f"Scan of {study.model}", tables=[summary]))
    return outcome
