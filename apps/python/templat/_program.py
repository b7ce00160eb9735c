"""The templat program, and how many runs of it this machine takes at once."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._errors import InputError

Parameters = dict[str, str]


def parse_parameters(text: str) -> Parameters:
    """Of text that the program wrote; only the program reads what people type."""
    return dict(re.findall(r"^([\w.]+) = (.*)$", text, re.MULTILINE))


def as_words(parameters: Mapping[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in parameters.items()]


@dataclass(frozen=True)
class Checked:
    parameters: Parameters
    stable_dt: float | None
    warnings: list[str]


@dataclass(frozen=True)
class Program:
    command: list[str]
    """With the MPI launcher, if a run has several ranks."""
    slots: list[dict[str, str]]
    """The environment of each run that may go at one time."""

    def check(self, model: str, words: Sequence[str], context: str = "", slot: int = 0) -> Checked:
        done = _ask([*self.command, "check", model, *words], self.slots[slot % len(self.slots)], context)
        limit = re.search(r"^#.*needs dt < ([\d.e+-]*\d)", done.stdout, re.MULTILINE)
        return Checked(parse_parameters(done.stdout), float(limit[1]) if limit else None,
                       re.findall("^warning: (.*)", done.stderr, re.MULTILINE))


def _ask(command: list[str], environment: Mapping[str, str], context: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                          errors="surrogateescape")
    if done.returncode != 0:
        # An MPI launcher adds its own complaint, between rows of dashes.
        said = re.split("^-{20}", done.stderr.partition("error: ")[2], flags=re.MULTILINE)[0] or done.stderr
        raise InputError(context + (said.strip() or f"{shlex.join(command)} ended with the code {done.returncode}."))
    return done


def _visible_gpus() -> list[str]:
    if listed := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return listed.split(",")
    if shutil.which("nvidia-smi"):
        return re.findall(r"^GPU (\d+):", _ask(["nvidia-smi", "-L"], os.environ).stdout, re.MULTILINE)
    return []


def _launcher(words: str, ranks: int) -> list[str]:
    try:
        command = shlex.split(words or "mpiexec")
    except ValueError as error:
        raise InputError(f"--launcher {words}: {error}. Write it as you would in a shell.") from None
    if not command or not shutil.which(command[0]):
        raise InputError(f"the launcher {words or 'mpiexec'!r} was not found. Name yours with --launcher.")
    return [*command, "-n", str(ranks)]


def find_program(jobs: int | None, ranks: int, launcher: str) -> Program:
    name = os.environ.get("TEMPLAT_PROGRAM") or "templat"
    if not (path := shutil.which(name)):
        raise InputError(f"the program {name} was not found. Put it on PATH, or name it in TEMPLAT_PROGRAM.")
    command = [*(_launcher(launcher, ranks) if ranks > 1 or launcher else []), path]
    backend = re.search(r"^Kokkos .*, (\w+)", _ask([path, "info"], os.environ).stdout, re.MULTILINE)
    on_gpu = backend is not None and backend[1].lower() in ("cuda", "hip", "sycl")
    gpus = _visible_gpus() if on_gpu else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = jobs or max(1, (len(gpus) if on_gpu else cores) // ranks)

    defaults = {"OMP_NUM_THREADS": str(max(1, cores // (count * ranks)))}
    if count > 1:  # Runs know nothing of each other, so all would bind to the first cores.
        defaults |= {"OMP_PROC_BIND": "false", "OMPI_MCA_hwloc_base_binding_policy": "none",
                     "PRTE_MCA_hwloc_default_binding_policy": "none"}
    slots = [defaults | dict(os.environ) for _ in range(count)]
    for i, slot in enumerate(slots if gpus and not launcher.startswith("srun") else []):  # Slurm hands out its own.
        slot["CUDA_VISIBLE_DEVICES"] = ",".join(dict.fromkeys(gpus[(i * ranks + r) % len(gpus)] for r in range(ranks)))
    return Program(command, slots)
