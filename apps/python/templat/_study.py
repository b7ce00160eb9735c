"""What `templat scan` and `templat converge` share: a model, its input, and a directory of runs."""

import csv
import io
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ._errors import InputError
from ._files import FORMAT_VERSION, write_text
from ._identity import Difference, first_difference
from ._job import Job, read_record
from ._program import Checked, Parameters, Program, as_words
from ._tables import Table

_MOST_NAMED = 8


@dataclass(frozen=True)
class Study:
    program: Program
    model: str
    words: Sequence[str]
    """The parameter file and settings, as `templat run` takes them."""
    output: Path | None
    with_report: bool
    _resolved: dict[tuple[str, ...], Parameters | None] = field(default_factory=dict)

    def words_with(self, changes: Mapping[str, str]) -> list[str]:
        changed = {key.lower() for key in changes}
        kept = [word for place, word in enumerate(self.words) if "=" not in word
                or word.split("=")[0].strip().lower() not in changed or (place == 0 and os.path.isfile(word))]
        return [*kept, *as_words(changes)]

    def resolve(self, changes: Sequence[Mapping[str, str]], contexts: Sequence[str]) -> list[Checked]:
        """The input with each set of changes. A context opens the message if that one is refused."""
        checks = self.program.check(self.model, [self.words_with(each) for each in changes], contexts)
        for warning in dict.fromkeys(warning for checked in checks for warning in checked.warnings):
            warnings.warn(warning)
        return checks

    def resolve_alone(self, parameters: Parameters, context: str = "") -> Checked:
        """These keys, without the input."""
        with TemporaryDirectory() as directory:
            # An empty file keeps the model's example from filling in the keys that were taken out.
            empty = Path(directory, "empty.in")
            empty.write_text("\n")
            return self.program.check(self.model, [[str(empty), *as_words(parameters)]], [context])[0]

    def directory(self, parameters: Parameters, default: str) -> Path:
        given = parameters.get("outputfile", "./")
        return self.output or Path(given + default if given.endswith(("./", "_", "-")) else given)

    def lasting_seed(self, changes: Mapping[str, str], parameters: Parameters, records: Sequence[Path]) -> str:
        """The seed of the input. If the input has it drawn, the one that an earlier attempt drew."""
        seed = parameters["baseSeed"]
        if records and self.resolve([changes], [""])[0].parameters["baseSeed"] != seed:
            return read_record(records[0]).parameters.get("baseSeed", seed)
        return seed

    def _difference(self, job: Job, stored: tuple[str, Parameters]) -> Difference | None:
        def resolve(parameters: Parameters) -> Parameters | None:
            """Once for all the seeds of a point."""
            words = tuple(as_words(parameters | {"baseSeed": ""}))
            if words not in self._resolved:
                try:
                    self._resolved[words] = self.resolve_alone(parameters).parameters
                except InputError:
                    self._resolved[words] = None
            resolved = self._resolved[words]
            return resolved and resolved | {"baseSeed": parameters["baseSeed"]}

        return first_difference(stored, (job.model, job.parameters), job.free, resolve)

    def require_one_physics(self, jobs: Iterable[Job], after_running: bool = False) -> None:
        """Whatever results the jobs' directories hold must be those of the jobs."""
        found = [(job, self._difference(job, stored)) for job in jobs if (stored := job.stored())]
        if not (others := [(job, difference) for job, difference in found if difference]):
            return
        job, difference = others[0]
        places = [str(job.directory) for job, _ in others]
        named = ", ".join(places[:_MOST_NAMED]) + (f" and {len(places) - _MOST_NAMED} more, which the next attempt "
                                                   "names" if places[_MOST_NAMED:] else "")
        if after_running:
            raise InputError(f"{job.directory}: the results here {difference}: the input changed while the runs were "
                             f"going. Restore it, remove {named}, and repeat the command.")
        restore = "Restore that file" if difference.file else "Repeat the first command"
        cure = f"{restore} to continue them" if len(others) == len(found) else f"Remove {named}"
        raise InputError(f"{job.directory}: the results here {difference}. {cure}, or choose another --output.")


def write_csv(path: Path, table: Table) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table.cells())
    write_text(path, f"# templat table, format version {FORMAT_VERSION}\n{text.getvalue()}")
