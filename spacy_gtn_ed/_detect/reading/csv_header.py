"""Find a table's header and delimiter, below any title, and never in a row of data."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, tee
from typing import NamedTuple

from ..._io.bad_records import BadRecord

MAX_TITLE_LINES = 20
NO_DELIMITER = "\0"  # For a table of one column. No text holds it.
DELIMITERS = ",;\t|"

_MAX_HEADER_LINES = 50  # A name may hold line breaks.
_NO_NAME = re.compile(r"^\W*\d[\d\W]*$|[.!]$")


class NoColumn(BadRecord):
    """No row names the text's column."""


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    spaced: bool  # With a space after each delimiter, as people type it.
    last_line: int
    below: Iterator[str]


def find_header(lines: Iterator[str], column: str) -> Header:
    """The header is the first row that names the column, and that settles the delimiter."""
    above: list[str] = []
    hint = ""
    while len(above) <= MAX_TITLE_LINES:
        lines, *copies = tee(lines, 1 + len(DELIMITERS))
        if (line := next(lines, None)) is None:
            break
        for delimiter, copy in zip(DELIMITERS, copies, strict=True):
            rows = csv.reader(
                islice(copy, _MAX_HEADER_LINES), delimiter=delimiter, skipinitialspace=True
            )
            if _folded(column) not in map(_folded, cells := next(rows)):
                continue
            number, spaced = len(above) + 1, f"{delimiter} " in line
            if not _is_data(cells, above, spaced):
                names = _names(cells, column, number)
                used = delimiter if len(names) > 1 else NO_DELIMITER
                return Header(names, used, spaced, len(above) + rows.line_num, copy)
            hint = hint or f", or if line {number} is the header, delete the lines above it"
        above.append(line)
    if not (filled := [line for line in above if line.strip()]):
        raise NoColumn(f"no column is named {column!r}. The file is empty")
    columns = next((cells for cells in map(_widest, filled) if len(cells) > 1), _widest(filled[0]))
    listed = ", ".join(repr(name.strip()[:40]) for name in columns[:40])
    raise NoColumn(
        f"no column is named {column!r}. The columns are {listed}. Name one with --text-field{hint}"
    )


def _is_data(cells: list[str], above: list[str], spaced: bool) -> bool:
    """Whether a row goes on with a table that began above it, under other names."""
    width = len(_trimmed(cells))
    # In a title, unlike a row, every comma has a space after it.
    rows = [line for line in above if spaced or re.search(r"[,;]\S|[\t|]", line)]
    widest = max((len(_widest(line)) for line in rows), default=0)
    if widest > 1:
        return widest >= width or any(_NO_NAME.search(cell.strip()) for cell in cells)
    is_titled = not above or not _widest(above[-1]) or above[0].startswith(("#", "sep="))
    return width == 1 and not is_titled


def _widest(line: str) -> list[str]:
    splits = (next(csv.reader([line], delimiter=d, skipinitialspace=True)) for d in DELIMITERS)
    return max(map(_trimmed, splits), key=len) if line.strip(DELIMITERS + " \r\n") else []


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=0)]


def _folded(name: str) -> str:
    return name.strip().casefold()


def _names(cells: list[str], column: str, number: int) -> list[str]:
    names = [cell.strip() for cell in cells]
    for wanted in (column, "id"):
        if wanted not in names:
            names = [wanted if _folded(name) == _folded(wanted) else name for name in names]
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise BadRecord(f"two columns are named {name!r}. Rename one", number)
        seen.add(name)
    return names
