"""Runs jobs side by side, and passes a request to stop on to them."""

import fcntl
import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ._errors import Exit, InputError
from ._job import Job
from ._program import Program
from ._signals import POLL_SECONDS, handling_stops


@contextmanager
def claimed(directory: Path) -> Iterator[int]:
    """Keeps other studies out. Jobs inherit the lock, so it outlasts a scan that is killed while they go on."""
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / ".lock", "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"runs are still going in {directory}. Wait for them, or choose another "
                             "--output.") from None
        except OSError:  # Some cluster file systems have no locks.
            yield file.fileno()
            return
        try:
            yield file.fileno()
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # An MPI daemon may linger with its copy.


class _Pool:
    def __init__(self, program: Program, lock: int) -> None:
        self.program, self.lock = program, lock
        self.running: dict[int, tuple[Job, subprocess.Popen[bytes]]] = {}
        self.stopping = False
        self.signals: deque[int] = deque()

    def note_signal(self, number: int, _frame: object) -> None:
        self.signals.append(number)

    def start(self, job: Job) -> None:
        slot = next(slot for slot in range(len(self.program.slots)) if slot not in self.running)
        command = [*self.program.command, *job.prepare()]
        with open(job.log, "ab") as log:
            # In a session of its own, or Ctrl-C would make mpiexec kill the ranks before they have saved.
            self.running[slot] = job, subprocess.Popen(
                command, env=self.program.slots[slot], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, pass_fds=[self.lock])

    def send(self, number: int) -> None:
        for _, process in self.running.values():
            process.send_signal(number)

    def pass_on_signals(self) -> None:
        while self.signals:
            number = self.signals.popleft()
            if not self.stopping:
                self.stopping = True
                self.send(signal.SIGUSR1)  # The one signal that launchers hand to the ranks.
                print("Stopping: the runs are writing checkpoints. Ctrl-C ends them at once.", flush=True)
            elif number == signal.SIGINT:  # A launcher must live long enough to kill its ranks.
                self.send(signal.SIGTERM if len(self.program.command) > 1 else signal.SIGKILL)

    def collect(self) -> Iterator[tuple[Job, Exit, int]]:
        for slot, (job, process) in list(self.running.items()):
            if (code := process.poll()) is None:
                continue
            del self.running[slot]
            if code == 0 and job.status() == "finished":
                yield job, Exit.DONE, code
            elif code == Exit.STOPPED or (self.stopping and code not in (Exit.BAD_INPUT, Exit.FAILED)):
                yield job, Exit.STOPPED, code
            else:
                yield job, Exit.FAILED, code

    def work_through(self, jobs: Sequence[Job]) -> list[Exit]:
        waiting, ends = deque(jobs), []
        while self.running or (waiting and not self.stopping):
            while waiting and len(self.running) < len(self.program.slots) and not self.stopping:
                self.start(waiting.popleft())
            time.sleep(POLL_SECONDS)
            self.pass_on_signals()
            for job, end, code in self.collect():
                ends.append(end)
                why = (f" with the code {code}: {job.complaint()}" if end == Exit.FAILED else
                       f", with warnings in {job.log}" if job.warnings() else "")
                print(f"[{len(ends)}/{len(jobs)}] {job.name}: {end.name.lower()}{why}", flush=True)
        return ends + [Exit.STOPPED] * len(waiting)


def run_jobs(program: Program, jobs: Sequence[Job], directory: Path, lock: int) -> Exit:
    """Runs or resumes those that are not finished. The outcome is STOPPED while any can be continued."""
    left = [job for job in jobs if job.status() != "finished"]
    print(f"{len(left)} of {len(jobs)} runs to do, {len(program.slots)} at a time, in {os.path.join(directory, '')}",
          flush=True)
    pool = _Pool(program, lock)
    with handling_stops(pool.note_signal):
        try:
            outcome = max(pool.work_through(left), default=Exit.DONE)
        finally:
            pool.send(signal.SIGUSR1)  # After an error here, leave no run behind.
            for _, process in pool.running.values():
                process.wait()
    if outcome == Exit.STOPPED:
        print("Stopped early. Repeat the command to continue.")
    return outcome
