"""Write results in the format that a file's name asks for."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ..._io.atomic import atomic_file
from .page import page
from .rows import Row, Sheet, Table, as_cell, joined

Batches = Iterable[list[Any]]  # Of what the table makes its rows from.
Writer = Callable[[Batches, Path, Any], None]


def save(
    batches: Batches, path: Path, table: Sheet, writer: Writer | None = None, *, rescue: bool = True
) -> None:
    """The file appears only once it is whole. `rescue` is as for `atomic_file`."""
    with atomic_file(path, rescue=rescue) as scratch:
        (writer or WRITERS[path.suffix.lower()])(batches, scratch, table)
        if scratch.is_file():
            with scratch.open("r+b") as file:  # A rerun trusts a shard, even after a power cut.
                os.fsync(file.fileno())


def write_json_lines(batches: Batches, file: TextIO, table: Sheet) -> None:
    for batch in batches:
        file.writelines(as_json(table.line(item)) + "\n" for item in batch)
        file.flush()


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def open_text(path: Path, encoding: str = "utf-8") -> TextIO:
    # Half of a surrogate pair comes out as the JSON escape that it came in as.
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


def _json_lines(batches: Batches, path: Path, table: Sheet) -> None:
    with open_text(path) as file:
        write_json_lines(batches, file, table)


def _csv(batches: Batches, path: Path, table: Sheet) -> None:
    with open_text(path, "utf-8-sig") as file:  # Excel takes a file with no BOM for Latin-1.
        writer = csv.writer(file)
        writer.writerow(map(as_cell, table.columns))
        for cells, _ in _rows(batches, table):
            values = map(joined, cells.values())
            writer.writerow(as_cell(v) if isinstance(v, str) else v for v in values)


def _parquet(batches: Batches, path: Path, table: Sheet) -> None:
    from .parquet import write_parquet

    write_parquet(_rows(batches, table), table, path)


def _rows(batches: Batches, table: Sheet) -> Iterator[Row]:
    return (row for batch in batches for item in batch for row in table.rows(item))


def _docbin(batches: Batches, path: Path, table: Table) -> None:
    from spacy.tokens import DocBin

    docbin = DocBin(store_user_data=True)
    for batch in batches:
        for result in batch:
            assert result.docbin is not None, "the runner must keep its Docs"
            docbin.merge(result.docbin)
    docbin.to_disk(path)


def write_page(batches: Batches, path: Path, table: Sheet, page: Callable[..., str] = page) -> None:
    with open_text(path) as file:
        file.write(page((item for batch in batches for item in batch), table))


WRITERS: dict[str, Writer] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": _csv,
    ".parquet": _parquet,
    ".spacy": _docbin,
    ".html": write_page,
}
