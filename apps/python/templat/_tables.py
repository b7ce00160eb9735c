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

    def with_last_column(self, head: str, cells: Sequence[str]) -> "Table":
        blank = dict.fromkeys(self.cells()[0], "")
        return Table(self.title, [{**blank, **row, head: cell} for row, cell in zip(self.rows, cells)], self.note)

    def text(self) -> str:
        cells = self.cells()
        widths = [max(map(len, column)) for column in zip(*cells)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells if row]
        return "\n".join(filter(None, [self.title, self.note, *lines]))


def table_of_warnings(warnings: Mapping[str, Sequence[str]]) -> Table:
    """Of each named run. One that all the runs gave has a single row."""
    givers: dict[str, list[str]] = {}
    for who, texts in warnings.items():
        for text in dict.fromkeys(texts):
            givers.setdefault(text, []).append(who)
    return Table("Warnings", [{"run": "all" if len(names) == len(warnings) > 1 else "; ".join(names), "warning": text}
                              for text, names in givers.items()])
