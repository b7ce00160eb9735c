"""A view of a snapshot file that holds still while a run changes the file in place.

HDF5 can crash on an index that is half changed, so it must never see one. Before a run changes a snapshot file, it
copies all of it but the arrays to a journal, and it removes that afterwards. So either there is no journal and the
file is whole, or the journal laid over the file gives the last whole state. The same holds after a kill.
"""

import bisect
import io
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

_HEADING = b"templat journal, format version "


@dataclass(frozen=True)
class _Journal:
    version: int
    length: int
    """Of the file before the change."""
    offsets: list[int]
    pieces: list[bytes]


@lru_cache(maxsize=4)
def _parse_journal(text: bytes) -> _Journal | None:
    """After the heading come the length, and for each piece a line with its offset and size, and its bytes."""
    stream = io.BytesIO(text)
    try:
        journal = _Journal(int(stream.readline().removeprefix(_HEADING)), int(stream.readline()), [], [])
        while line := stream.readline():
            offset, size = map(int, line.split())
            journal.offsets.append(offset)
            journal.pieces.append(stream.read(size))
    except ValueError:
        return None
    return journal


class SteadyFile(io.FileIO):
    """Reads as the file was when it was last whole. A read fails if that state can no longer be had."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._journal_path = f"{path}.journal"
        # The size is taken first, so that a change that begins after the look for a journal lies beyond it.
        self._first_state = self._state()
        self._journal = self._read_journal()
        self.is_watched = True
        """Turn this off to read an array, which no change touches."""

    @property
    def whole_length(self) -> int:
        """The arrays that end within this many bytes are whole. The first release named one before it filled it."""
        if self._journal and (self._journal.version == 1 or self._journal.length == 0):
            return self._journal.length
        return max(self._first_state[0], self._journal.length if self._journal else 0)

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self.fileno())
        return status.st_size, status.st_mtime_ns

    def _read_journal(self) -> _Journal | None:
        try:
            with open(self._journal_path, "rb") as file:
                return _parse_journal(file.read())
        except FileNotFoundError:
            return None

    def _require_first_state(self) -> None:
        """If a change has begun since the file was opened, its journal has the state until then."""
        journal = self._read_journal()
        if journal and journal.length == self._first_state[0]:
            self._journal = journal
        elif journal or self._state() != self._first_state:
            raise OSError("it is being changed")

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer).cast("B")
        count = 0
        while count < len(view) and (more := super().readinto(view[count:])):  # One read gives at most 2 GiB.
            count += more
        if self.is_watched and not self._journal:
            self._require_first_state()
        if journal := self._journal:
            first = max(bisect.bisect_right(journal.offsets, start) - 1, 0)
            for i in range(first, bisect.bisect_left(journal.offsets, start + count)):
                begin = max(start, journal.offsets[i])
                piece = journal.pieces[i][begin - journal.offsets[i]:start + count - journal.offsets[i]]
                view[begin - start:begin - start + len(piece)] = piece
        return count
