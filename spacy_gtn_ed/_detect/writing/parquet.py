"""Write the table as Parquet, a group of rows at a time."""

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetWriter

from .rows import Row, Sheet

GROUP_CHARACTERS = 8_000_000

# Every other column is text. A date may be a month or a year, and a kept field may vary in type.
_TYPES = {
    **dict.fromkeys(["start", "end", "mentions", "killed", "injured"], pyarrow.int64()),
    **dict.fromkeys(["geonames_id", "sources"], pyarrow.int64()),
    **dict.fromkeys(["score", "latitude", "longitude"], pyarrow.float64()),
    **dict.fromkeys(["records", "main_in"], pyarrow.list_(pyarrow.string())),
    "offsets": pyarrow.list_(pyarrow.list_(pyarrow.int64())),
    "reported": pyarrow.date32(),
}


def write_parquet(rows: Iterable[Row], table: Sheet, path: Path) -> None:
    types = {name: _TYPES[name] for name in table.own_columns if name in _TYPES}
    schema = pyarrow.schema((name, types.get(name, pyarrow.string())) for name in table.columns)
    with ParquetWriter(path, schema) as writer:
        for group in _row_groups(rows, schema.types):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _row_groups(rows: Iterable[Row], types: list[Any]) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for cells, _ in rows:
        values = list(map(_stored, cells.values(), types))
        group.append(dict(zip(cells, values, strict=True)))
        size += sum(len(value) if isinstance(value, bytes) else 10 for value in values)
        if size > GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _stored(value: Any, kind: Any) -> Any:
    if value is None:
        return None
    if pyarrow.types.is_string(kind):
        # Half of a surrogate pair comes out as the JSON escape that it came in as.
        return str(value).encode(errors="backslashreplace")
    if pyarrow.types.is_list(kind):
        return [_stored(item, kind.value_type) for item in value]
    return date.fromisoformat(value) if pyarrow.types.is_date(kind) else value
