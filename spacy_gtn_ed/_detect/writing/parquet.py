"""Write the table as Parquet, a group of rows at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetWriter

from .rows import Row

GROUP_CHARACTERS = 8_000_000

# Every other column is text. A date may be a month or a year, and a kept field may vary in type.
_TYPES = {"start": pyarrow.int64(), "end": pyarrow.int64(), "score": pyarrow.float64()}
_MERGED = {"mentions": pyarrow.int64(), "offsets": pyarrow.list_(pyarrow.list_(pyarrow.int64()))}


def write_parquet(rows: Iterable[Row], columns: list[str], path: Path, *, merged: bool) -> None:
    types = _TYPES | _MERGED if merged else _TYPES
    schema = pyarrow.schema((name, types.get(name, pyarrow.string())) for name in columns)
    with ParquetWriter(path, schema) as writer:
        for group in _row_groups(rows, [name for name in columns if name not in types]):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _row_groups(rows: Iterable[Row], texts: list[str]) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for cells, _ in rows:
        # Half of a surrogate pair comes out as the JSON escape that it came in as.
        encoded = {
            name: str(cells[name]).encode(errors="backslashreplace")
            for name in texts
            if cells[name] is not None
        }
        group.append(cells | encoded)
        if (size := size + sum(map(len, encoded.values())) + 10 * len(cells)) > GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
