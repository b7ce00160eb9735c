"""Tables of text, for the terminal and the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Mapping[str, str]]
    note: str = ""

    def cells(self) -> list[list[str]]:
        """The heads, then the rows."""
        heads = list(dict.fromkeys(head for row in self.rows for head in row))
        return [heads, *([row.get(head, "") for head in heads] for row in self.rows)]

    def text(self) -> str:
        cells = self.cells()
        widths = [max(map(len, column)) for column in zip(*cells)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells if row]
        return "\n".join(filter(None, [self.title, self.note, *lines]))
