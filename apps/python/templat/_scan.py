"""`templat scan`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ._ensemble import ensemble_of
from ._errors import Exit, InputError
from ._grid import directory_name, point_named, points_of, seeds_of
from ._hdf5 import ENSEMBLE_FILE, write_ensemble
from ._job import Job
from ._load import load
from ._page import discard_report
from ._pool import claimed, run_jobs
from ._program import Checked, Parameters
from ._quantities import key_figures
from ._run import Run
from ._study import Study, write_csv
from ._tables import Table, table_of_warnings

_TABLES = ("runs.csv", "summary.csv")
_OWN_HEADS = ("seed", "seeds", "status", "directory", "warnings", "t", "a", "E_tot", "gradient_share")
_MOST_PRINTED_WARNINGS = 10


@dataclass(frozen=True)
class _Point:
    values: Parameters
    directory: Path
    checked: Checked

    def job(self, model: str, seed: str) -> Job:
        return Job(_name(self.values | {"seed": seed}), self.directory / directory_name({"seed": seed}), model,
                   replace(self.checked, parameters=self.checked.parameters | {"baseSeed": seed}))

    def seeds_on_disk(self) -> list[str]:
        return [point_named(path.name)["seed"] for path in sorted(self.directory.glob("seed=*"))]

    def cells(self) -> Parameters:
        """A model's parameter may have the name of one of the tables' own columns."""
        return {key + "_varied" * (key in _OWN_HEADS): value for key, value in self.values.items()}


def _name(values: Parameters) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())


def _plan(study: Study, axes: Sequence[str], seed_words: str | None) -> tuple[Path, list[_Point], list[str]]:
    """Checks every point before any runs, so that a typing error costs seconds."""
    seeds = seeds_of(seed_words) if seed_words is not None else []
    grid = points_of(axes, len(seeds) or 1)
    if len(grid) > 1:
        print(f"Checking {len(grid)} points", flush=True)
    first_seed = {"baseSeed": seeds[0]} if seeds else {}
    checks = study.resolve([values | first_seed for values in grid],
                           [f"at {_name(values)}: " if axes else "" for values in grid])
    root = study.directory(checks[0].parameters, "scan")
    seeds = seeds or [study.lasting_seed(grid[0], checks[0].parameters, sorted(root.glob("*/seed=*/run.in")))]
    return root, [_Point(values, root / (directory_name(values) or "ensemble"), checked)
                  for values, checked in zip(grid, checks)], seeds


def _other_points(study: Study, root: Path, points: list[_Point]) -> Iterator[_Point]:
    """Those on the same axes that only an earlier command listed, as this command would have them."""
    listed = {point.directory for point in points}
    for directory in sorted(set(root.glob("*=*")) - listed):
        values = point_named(directory.name)
        if values.keys() == points[0].values.keys() and any(directory.glob("seed=*")):
            with suppress(InputError):  # The point may have named a file that is gone.
                yield _Point(values, directory, study.program.check(study.model, [study.words_with(values)], [""])[0])


def _with_error(mean: float, error: float) -> str:
    """To the digit that the error reaches."""
    if not (error > 0 and math.isfinite(mean + error)) or mean == 0:
        return f"{mean:.5g}"
    digits = min(max(2 + math.floor(math.log10(abs(mean))) - math.floor(math.log10(error)), 2), 6)
    return f"{mean:.{digits}g} ± {error:.2g}"


def _warnings_of(point: _Point, jobs: Sequence[Job]) -> dict[str, list[str]]:
    """By the job's name. What only the check warned of, such as a missed resonance, holds for every seed."""
    own = {job.name: job.warnings() for job in jobs}
    given = {text for texts in own.values() for text in texts}
    return {name: [*(text for text in point.checked.warnings if text not in given), *texts]
            for name, texts in own.items()}


def _mean_of(jobs: Sequence[Job], warnings: dict[str, list[str]]) -> Run:
    rows = table_of_warnings({f"seed {job.parameters['baseSeed']}": warnings[job.name] for job in jobs}).rows
    return ensemble_of((load(job.directory) for job in jobs), [
        row["warning"] if row["run"] == "all" or len(jobs) == 1 else f"{row['run']}: {row['warning']}" for row in rows])


def _summarise(root: Path, points: Sequence[tuple[_Point, list[Job]]]) -> tuple[Table, dict[str, Run]]:
    """Writes the tables and the ensembles. Only finished runs count towards a mean."""
    each_run, exact, readable, means = [], [], [], {}
    texts, counts = [], []
    for point, jobs in points:
        statuses, warnings = {job.name: job.status() for job in jobs}, _warnings_of(point, jobs)
        finished = [job for job in jobs if statuses[job.name] == "finished"]
        figures = {job.name: key_figures(load(job.directory)) for job in finished}
        for job in jobs:
            each_run.append({**point.cells(), "seed": job.parameters["baseSeed"], "status": statuses[job.name],
                             "directory": str(job.directory.relative_to(root)),
                             **{name: repr(value) for name, value in figures.get(job.name, {}).items()}})
            texts.append(" | ".join(warnings[job.name]))
        exact.append({**point.cells(), "seeds": str(len(figures))})
        readable.append(dict(exact[-1]))
        counts.append(str(len({text for job in finished for text in warnings[job.name]})))
        if not figures:
            continue
        for name in next(iter(figures.values())):
            values = np.array([of_run.get(name, math.nan) for of_run in figures.values()])
            mean = float(values.mean())
            error = float((values - values[0]).std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan
            exact[-1] |= {name: repr(mean), f"{name}_error": repr(error)}
            readable[-1][name] = _with_error(mean, error)
        means[_name(point.values) or "mean"] = mean_run = _mean_of(finished, warnings)
        write_ensemble(point.directory / ENSEMBLE_FILE, mean_run)
    write_csv(root / "runs.csv", Table("", each_run).with_last_column("warnings", texts))
    write_csv(root / "summary.csv", Table("", exact).with_last_column("warnings", counts))
    summary = Table("Summary", readable, "Means over the finished seeds at the last time, with standard errors.")
    return summary.with_last_column("warnings", counts), means


def _discard_summaries(root: Path, points: Sequence[tuple[_Point, list[Job]]]) -> None:
    """They describe the runs of an earlier command, and this one may stop before it has replaced them."""
    for name in _TABLES:
        (root / name).unlink(missing_ok=True)
    discard_report(f"{root}/")
    for point, jobs in points:
        (point.directory / ENSEMBLE_FILE).unlink(missing_ok=True)
        if any(job.status() != "finished" for job in jobs):
            discard_report(f"{point.directory}/")


def _print_summary(root: Path, summary: Table, means: dict[str, Run]) -> None:
    print(f"\n{summary.text()}\n")
    if rows := table_of_warnings({name: mean.warnings for name, mean in means.items()}).rows:
        note = f"The first of {len(rows)}; runs.csv has them all." if rows[_MOST_PRINTED_WARNINGS:] else ""
        print(Table("Warnings", rows[:_MOST_PRINTED_WARNINGS], note).text() + "\n")
    print(f"Tables: {root / 'summary.csv'} and runs.csv", flush=True)


def scan(study: Study, axes: Sequence[str], seed_words: str | None) -> Exit:
    root, points, seeds = _plan(study, axes, seed_words)
    planned = [(point, [point.job(study.model, seed) for seed in seeds]) for point in points]
    jobs = [job for _, its_jobs in planned for job in its_jobs]
    with claimed(root) as lock:
        on_disk = [*points, *_other_points(study, root, points)]
        study.require_one_physics(point.job(study.model, seed) for point in on_disk for seed in point.seeds_on_disk())
        _discard_summaries(root, planned)
        outcome = run_jobs(study.program, jobs, root, lock)
        if outcome == Exit.STOPPED:  # A scheduler that asked for the stop will not wait.
            return outcome
        study.require_one_physics(jobs, after_running=True)
        summary, means = _summarise(root, planned)
        _print_summary(root, summary, means)
        if study.with_report and means:
            from ._report import write_report

            print("Report:", write_report(means, f"{root}/", f"Scan of {study.model}", tables=[summary]))
    return outcome
