"""Read CSV as spreadsheets save it."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from ..._io.bad_records import BadRecord
from ..records import MAX_CHARACTERS, counted
from .csv_header import NO_DELIMITER, Header, find_header


def csv_rows(lines: Iterable[str], column: str) -> Iterator[tuple[int, dict[str, str] | BadRecord]]:
    """Yield each row below the header, with the line that it starts on."""
    csv.field_size_limit(MAX_CHARACTERS)
    number = 1
    try:
        header = find_header(iter(lines), column)
        number = header.last_line + 1
        for row, n_lines in _rows(header):
            if any(map(str.strip, row)):
                yield number, _fields(header, row, number, n_lines)
            number += n_lines
    except csv.Error as error:
        cause = f"the row is not valid CSV ({error}). A quote may be unclosed, or not doubled"
        raise BadRecord(cause, number) from None


def _rows(header: Header) -> Iterator[tuple[list[str], int]]:
    """Yield each row, and how many lines it takes.

    Spreadsheets quote TSV, and scripts do not. So a line with a cell for each column is split as
    it stands, if its quotes would break the row, or join it with the next.
    """
    width, delimiter, below = len(header.names), header.delimiter, header.below
    again: deque[str] = deque()  # Lines that an open quote took, and gave back.
    taken: list[str] = []

    def is_whole_row(line: str) -> bool:
        return delimiter in ("\t", NO_DELIMITER) and line.count(delimiter) == width - 1

    def following() -> str:
        return again.popleft() if again else next(below, "")

    def lines(first: str) -> Iterator[str]:
        yield first
        for line in iter(following, ""):
            taken.append(line)
            # A line that starts with a tab is an indented paragraph.
            if width > 1 and is_whole_row(first) and is_whole_row(line) and line[0] != "\t":
                return
            yield line

    for first in iter(following, ""):
        taken.clear()
        reader = csv.reader(
            lines(first), delimiter=delimiter, skipinitialspace=header.spaced, strict=True
        )
        try:
            row = next(reader)
        except csv.Error:
            if not is_whole_row(first):
                raise
            row = []
        if len(row) != width and is_whole_row(first):
            row = first.rstrip("\r\n").split(delimiter)
            again.extendleft(reversed(taken))
            taken.clear()
        yield row, 1 + len(taken)


def _fields(
    header: Header, row: list[str], number: int, n_lines: int
) -> dict[str, str] | BadRecord:
    names = header.names
    # A spreadsheet may write empty cells past the last column, or leave them out.
    if any(names[len(row) :]) or any(map(str.strip, row[len(names) :])):
        hint = f"Put quotes around a text that holds {header.delimiter!r} or a line break"
        if n_lines > 1:
            hint = f"It runs to line {number + n_lines - 1}, so a quote may be unclosed"
        cause = f"the row has {counted(len(row), 'cell')}, and the header {len(names)}. {hint}"
        return BadRecord(cause)
    cells = enumerate(zip(names, row, strict=False), 1)
    return {name or f"column {i}": cell for i, (name, cell) in cells if name or cell.strip()}
