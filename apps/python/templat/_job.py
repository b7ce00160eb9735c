"""One run of a scan or a convergence test. Its directory is all its state, so any interruption can be resumed."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ._errors import InputError
from ._files import require_known_version, write_text
from ._hdf5 import RUN_FILE, read_heading
from ._identity import keys_of_files
from ._program import Checked, Parameters, as_words, parameter_line, parse_parameters

RECORD_FILE = "run.in"
_RECORD_VERSION = 2  # Version 1 has no digests of files, and no quotes.
# A job's files have fixed places.
_PLACES = ("input", "outputfile", "backup_dir", "save_dir", "fn_verbosity", "overwriteFiles", "appendToFiles",
           "progress")
# A resumed job takes these from the present command.
_OF_EACH_ATTEMPT = ("maxWallTime", "tBackupFreq", "tOutputVerb", "tuning", "tuningPin", "hdf5FlushFreq", "unknownKeys")
_ON_AN_IDLE_KEY = re.compile(r"(command line|.*run\.in:\d+): \S+ (has no effect|is not used|is ignored)")


@dataclass(frozen=True)
class Record:
    """A job's run.in."""

    version: int
    model: str
    parameters: Parameters


def read_record(path: Path) -> Record:
    text = path.read_text(encoding="utf-8", errors="surrogateescape")
    if not (head := re.match(r"# templat job, format version (\d+), model (.*)", text)):
        raise InputError(f"{path}:1: this is not the record of a job. Choose another --output.")
    require_known_version(path, int(head[1]), _RECORD_VERSION)
    return Record(int(head[1]), head[2], parse_parameters(text))


def is_record(path: Path) -> bool:
    with suppress(InputError, OSError):
        return bool(read_record(path))
    return False


def about_the_run(warnings: Iterable[str]) -> list[str]:
    """Without the remarks on keys that have no effect. A job is given every key, so they say nothing of the input."""
    return [text for text in dict.fromkeys(warnings) if not _ON_AN_IDLE_KEY.match(text)]


@dataclass(frozen=True)
class Job:
    name: str
    directory: Path
    model: str
    checked: Checked

    @property
    def parameters(self) -> Parameters:
        return self.checked.parameters

    @property
    def free(self) -> set[str]:
        """The keys that may differ from those of the results so far: the program's, and those that a job sets."""
        return {*self.checked.free, *_PLACES, *_OF_EACH_ATTEMPT}

    @property
    def log(self) -> Path:
        return self.directory / "log.txt"

    @property
    def _record(self) -> Path:
        return self.directory / RECORD_FILE

    @property
    def _run_file(self) -> Path:
        return self.directory / RUN_FILE

    def _checkpoint(self) -> Path | None:
        return next(self.directory.glob("*_backup.h5"), None)

    def status(self) -> str:
        try:
            return read_heading(self._run_file).status if self._run_file.exists() else "not started"
        except InputError:
            return "unreadable"

    def stored(self) -> tuple[str, Parameters] | None:
        """The model and the keys of the results in the directory, if it has any."""
        if not (self._run_file.exists() or self._checkpoint()):
            return None
        if not self._record.exists():
            raise InputError(f"{self.directory} holds a run that was started by hand. Choose another --output.")
        record = read_record(self._record)
        try:
            # The record is what was asked for. A file may have changed before the run read it.
            return record.model, record.parameters | read_heading(self._run_file).parameters
        except InputError:
            return record.model, record.parameters

    def prepare(self) -> list[str]:
        """Returns the program's arguments for the next attempt."""
        settings = {key: value for key, value in self.parameters.items() if key not in _PLACES}
        if (checkpoint := self._checkpoint()) and (stored := self.stored()):
            # A resumed run does not read its first state again.
            moved = [key for key in sorted(keys_of_files(stored[1], settings) - {"load_file"})
                     if stored[1].get(key) != settings.get(key)]
            return ["resume", os.path.abspath(checkpoint), "progress=lines",
                    *as_words({key: settings[key] for key in (*_OF_EACH_ATTEMPT, *moved) if key in settings})]
        write_text(self._record, f"# templat job, format version {_RECORD_VERSION}, model {self.model}\n"
                   + "".join(parameter_line(key, value) for key, value in settings.items()))
        # A value with a # and both kinds of quotes cannot be written in a file.
        typed = {key: value for key, value in settings.items() if "#" in value or "//" in value}
        # The ./ keeps blanks at the start of the path.
        place = os.path.join(os.curdir if str(self.directory)[:1].isspace() else "", self.directory, "")
        typed |= {key: place for key in ("outputfile", "save_dir") if key in self.parameters}
        return ["run", self.model, os.path.abspath(self._record), "overwriteFiles=true", "progress=lines",
                *as_words(typed)]

    def _logged(self, kind: str) -> list[str]:
        text = self.log.read_text(errors="replace") if self.log.exists() else ""
        return re.findall(f"^{kind}: (.*)", text, re.MULTILINE)

    def warnings(self) -> list[str]:
        """Those of the run itself. The first release left them only in the log."""
        try:
            kept, is_old = read_heading(self._run_file).warnings, read_record(self._record).version == 1
        except (InputError, OSError):
            return []
        return about_the_run([*(self._logged("warning") if kept is None or is_old else []), *(kept or [])])

    def complaint(self) -> str:
        errors = self._logged("error")
        return f"{errors[-1]} See {self.log}" if errors else f"see {self.log}"
