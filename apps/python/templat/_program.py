"""The templat program, and how many runs of it this machine takes at once."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile, gettempdir

from ._errors import Exit, InputError
from ._signals import POLL_SECONDS, handling_stops

Parameters = dict[str, str]

_SECONDS_TO_END = 5


def parse_parameters(text: str) -> Parameters:
    """Of text that the program wrote; only the program reads what people type."""
    return {key: re.sub(r"""^(["'])(.*(#|//).*)\1$""", r"\2", value)
            for key, value in re.findall(r"^([\w.]+) = (.*)$", text, re.MULTILINE)}


def parameter_line(key: str, value: str) -> str:
    """Quotes keep what would start a comment."""
    quote = "" if "#" not in value and "//" not in value else "'" if '"' in value else '"'
    return f"{key} = {quote}{value}{quote}\n"


def as_words(parameters: Mapping[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in parameters.items()]


@dataclass(frozen=True)
class Checked:
    parameters: Parameters
    stable_dt: float | None
    warnings: list[str]
    free: list[str]
    """The keys that do not change the results."""


@dataclass(frozen=True)
class Program:
    command: list[str]
    """With the MPI launcher, if a run has several ranks."""
    slots: list[dict[str, str]]
    """The environment of each run that may go at one time."""

    def check(self, model: str, inputs: Sequence[Sequence[str]], contexts: Sequence[str]) -> list[Checked]:
        """Of each input. A context opens the message if that one is refused."""
        checks = []
        for output, errors in _ask_each([[*self.command, "check", model, *words] for words in inputs], self.slots,
                                        contexts):
            limit = re.search(r"^#.*needs dt < ([\d.e+-]*\d)", output, re.MULTILINE)
            checks.append(Checked(parse_parameters(output), float(limit[1]) if limit else None,
                                  re.findall("^warning: (.*)", errors, re.MULTILINE),
                                  " ".join(re.findall("^# free: (.*)", output, re.MULTILINE)).split()))
        return checks


class _Question:
    """A short command. It has a session of its own, so that it can be ended with the compiler that it may start."""

    def __init__(self, command: list[str], environment: Mapping[str, str], context: str) -> None:
        self.command, self.context = command, context
        self.files = [TemporaryFile(), TemporaryFile()]
        self.process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=self.files[0],
                                        stderr=self.files[1], start_new_session=True)

    def has_ended(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def end(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            if self.process.poll() is None:
                os.killpg(self.process.pid, number)
                self.has_ended(_SECONDS_TO_END)
        for file in self.files:
            file.close()

    def answer(self) -> tuple[str, str]:
        for file in self.files:
            file.seek(0)
        output, errors = (file.read().decode(errors="surrogateescape").replace("\r\n", "\n") for file in self.files)
        code = self.process.returncode
        if code in (Exit.STOPPED, -signal.SIGTERM, -signal.SIGUSR1):  # A scheduler signals every process of a job.
            raise KeyboardInterrupt
        if code != 0:
            # An MPI launcher adds its own complaint, between rows of dashes.
            said = re.split("^-{20}", errors.partition("error: ")[2], flags=re.MULTILINE)[0] or errors
            raise InputError(self.context + (said.strip() or f"{shlex.join(self.command)} ended with the code {code}."))
        return output, errors


def _ask_each(commands: Sequence[list[str]], slots: Sequence[Mapping[str, str]],
              contexts: Sequence[str]) -> list[tuple[str, str]]:
    """The output and the errors of each command, with one going in each slot. A signal ends them all."""
    answers: list[tuple[str, str]] = []
    going: deque[_Question] = deque()
    signals: list[int] = []
    with handling_stops(lambda number, _: signals.append(number)):
        try:
            while len(answers) < len(commands) and not signals:
                if len(going) < len(slots) and (index := len(answers) + len(going)) < len(commands):
                    going.append(_Question(commands[index], slots[index % len(slots)], contexts[index]))
                elif going[0].has_ended(POLL_SECONDS) and not signals:
                    answers.append(going[0].answer())
                    going.popleft().end()
        finally:
            for question in going:
                question.end()
    if signals:
        raise KeyboardInterrupt
    return answers


def _ask(*command: str) -> str:
    return _ask_each([list(command)], [os.environ], [""])[0][0]


def _visible_gpus() -> list[str]:
    if listed := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return listed.split(",")
    if shutil.which("nvidia-smi"):
        return re.findall(r"^GPU (\d+):", _ask("nvidia-smi", "-L"), re.MULTILINE)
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
    backend = re.search(r"^Kokkos .*, (\w+)", _ask(path, "info"), re.MULTILINE)
    on_gpu = backend is not None and backend[1].lower() in ("cuda", "hip", "sycl")
    gpus = _visible_gpus() if on_gpu else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = jobs or max(1, (len(gpus) if on_gpu else cores) // ranks)

    defaults = {"OMP_NUM_THREADS": str(max(1, cores // (count * ranks)))}
    defaults["TEMPLAT_BACKGROUND_SHARE"] = str(0.5 / count)  # All runs see the same free memory.
    if count > 1:  # Runs know nothing of each other, so all would bind to the first cores.
        defaults |= {"OMP_PROC_BIND": "false", "OMPI_MCA_hwloc_base_binding_policy": "none",
                     "PRTE_MCA_hwloc_default_binding_policy": "none"}
    # Open MPI's launchers would share one temporary folder, and one that ends may remove it under one that starts.
    folder = os.path.join(gettempdir(), f"templat.{os.getuid()}.{os.getpid()}")
    slots = [defaults | {"OMPI_MCA_orte_top_session_dir": f"{folder}.{i}"} | dict(os.environ) for i in range(count)]
    for i, slot in enumerate(slots if gpus and not launcher.startswith("srun") else []):  # Slurm hands out its own.
        slot["CUDA_VISIBLE_DEVICES"] = ",".join(dict.fromkeys(gpus[(i * ranks + r) % len(gpus)] for r in range(ranks)))
    return Program(command, slots)
