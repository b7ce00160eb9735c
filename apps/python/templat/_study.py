"""What `templat scan` and `templat converge` share: a model, its input, and a directory of runs."""

import csv
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ._files import FORMAT_VERSION, write_text
from ._job import recorded_parameters
from ._program import Checked, Parameters, Program, as_words
from ._tables import Table


@dataclass(frozen=True)
class Study:
    program: Program
    model: str
    words: Sequence[str]
    """The parameter file and settings, as `templat run` takes them."""
    output: Path | None
    with_report: bool

    def resolve(self, changes: Mapping[str, str], context: str = "", slot: int = 0) -> Checked:
        changed = {key.lower() for key in changes}
        kept = [word for word in self.words if "=" not in word or word.split("=")[0].strip().lower() not in changed]
        checked = self.program.check(self.model, [*kept, *as_words(changes)], context, slot)
        for warning in checked.warnings:
            warnings.warn(warning)
        return checked

    def directory(self, parameters: Parameters, default: str) -> Path:
        given = parameters.get("outputfile", "./")
        return self.output or Path(given + default if given.endswith(("./", "_", "-")) else given)

    def lasting_seed(self, changes: Mapping[str, str], parameters: Parameters, records: Sequence[Path]) -> str:
        """The seed of the input. If the input has it drawn, the one that an earlier attempt drew."""
        seed = parameters["baseSeed"]
        if records and self.resolve(changes).parameters["baseSeed"] != seed:
            return recorded_parameters(records[0])[1].get("baseSeed", seed)
        return seed


def write_csv(path: Path, table: Table) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table.cells())
    write_text(path, f"# templat table, format version {FORMAT_VERSION}\n{text.getvalue()}")
