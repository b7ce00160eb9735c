"""One run of a scan or a convergence test. Its directory is all its state, so any interruption can be resumed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ._errors import InputError
from ._files import FORMAT_VERSION, require_known_version, write_text
from ._hdf5 import RUN_FILE, read_status
from ._program import Parameters, as_words, parse_parameters

# A job's files have fixed places.
_PLACES = ("outputfile", "backup_dir", "fn_verbosity", "overwriteFiles", "appendToFiles", "progress")
# These do not change the results, so they may change between attempts.
_FREE = ("maxWallTime", "tBackupFreq", "tOutputVerb", "tuning", "tuningPin", "hdf5FlushFreq", "unknownKeys")


def recorded_parameters(path: Path) -> tuple[str, Parameters]:
    """The model and the parameters in a job's run.in."""
    text = path.read_text(encoding="utf-8", errors="surrogateescape")
    if not (head := re.match(r"# templat job, format version (\d+), model (.*)", text)):
        raise InputError(f"{path}:1: this is not the record of a job. Choose another --output.")
    require_known_version(path, int(head[1]))
    return head[2], parse_parameters(text)


@dataclass(frozen=True)
class Job:
    name: str
    directory: Path
    model: str
    parameters: Parameters

    @property
    def log(self) -> Path:
        return self.directory / "log.txt"

    @property
    def _record(self) -> Path:
        return self.directory / "run.in"

    def _settings(self) -> Parameters:
        return {key: value for key, value in self.parameters.items() if key not in (*_PLACES, "save_dir")}

    def status(self) -> str:
        try:
            return read_status(self.directory / RUN_FILE) if (self.directory / RUN_FILE).exists() else "not started"
        except InputError:
            return "unreadable"

    def require_no_other_run(self) -> None:
        """Results in the directory must be this job's."""
        if not (self.directory / RUN_FILE).exists():
            return
        if not self._record.exists():
            raise InputError(f"{self.directory} holds a run that was started by hand. Choose another --output.")
        model, recorded = recorded_parameters(self._record)
        before = recorded | {"the model": model}
        for key, value in (self._settings() | {"the model": self.model}).items():
            if key not in _FREE and before.get(key, value) != value:
                raise InputError(f"{self._record}: the results here have {key} = {before[key]}, not {value}. "
                                 "Repeat the first command to continue them, or choose another --output.")

    def prepare(self) -> list[str]:
        """Returns the program's arguments for the next attempt."""
        settings = self._settings()
        for checkpoint in self.directory.glob("*_backup.h5"):
            return ["resume", os.path.abspath(checkpoint), "progress=lines",
                    *as_words({key: settings[key] for key in _FREE if key in settings})]
        write_text(self._record, f"# templat job, format version {FORMAT_VERSION}, model {self.model}\n"
                   + "".join(f"{key} = {value}\n" for key, value in settings.items()))
        # In a file these would be cut short at a comment.
        typed = {key: value for key, value in settings.items() if "#" in value or "//" in value}
        typed |= {key: f"{self.directory}/" for key in ("outputfile", "save_dir") if key in self.parameters}
        return ["run", self.model, os.path.abspath(self._record), "overwriteFiles=true", "progress=lines",
                *as_words(typed)]

    def _logged(self, kind: str) -> list[str]:
        return re.findall(f"^{kind}: (.*)", self.log.read_text(errors="replace"), re.MULTILINE)

    def warnings(self) -> str:
        return f", with warnings in {self.log}" if self._logged("warning") else ""

    def complaint(self) -> str:
        errors = self._logged("error")
        return f"{errors[-1]} See {self.log}" if errors else f"see {self.log}"
