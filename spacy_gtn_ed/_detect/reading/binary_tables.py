"""Read the rows of workbooks and Parquet files."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import IO, Any

from ..._io.bad_records import BadRecord
from .csv_header import NoColumn
from .csv_rows import csv_rows
from .fields import key_of

_BATCH_ROWS = 256


def workbook_rows(
    file: IO[bytes], column: str, left_out: Callable[[str], None]
) -> Iterator[tuple[str, int, dict[str, str] | BadRecord]]:
    """Yield each row with its sheet and number."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    failures: dict[str, NoColumn] = {}
    is_found = False
    try:
        book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                left_out(f"the hidden sheet {sheet.name!r}")
                continue
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            if rows := cells.to_python(skip_empty_area=False):
                try:
                    yield from ((sheet.name, *row) for row in _sheet_rows(rows, column))
                    is_found = True
                except NoColumn as error:
                    failures[sheet.name] = error
    except CalamineError as error:
        raise BadRecord(f"it is no workbook, is damaged or has a password ({error})") from None
    for name, failure in failures.items():
        if not is_found:
            raise BadRecord(f"in the sheet {name!r}, {failure}")
        left_out(f"the sheet {name!r}, which has no column {column!r},")


def _sheet_rows(rows: list[Any], column: str) -> Iterator[tuple[int, dict[str, str] | BadRecord]]:
    """Read a sheet as if it were saved as CSV, so that its header is found in the same way."""
    row_of_line: list[int] = []

    def lines() -> Iterator[str]:
        for number, row in enumerate(rows, 1):
            # A workbook holds every number as a float.
            cells = (int(c) if isinstance(c, float) and c.is_integer() else c for c in row)
            csv.writer(saved := io.StringIO(newline="")).writerow(cells)
            saved.seek(0)
            for line in saved:
                row_of_line.append(number)
                yield line

    for line, fields in csv_rows(lines(), column):
        yield row_of_line[line - 1], fields


def parquet_rows(file: IO[bytes], column: str) -> Iterator[dict[str, Any]]:
    """Yield each row with the values that JSON would give, so that any output can hold them."""
    if not find_spec("pyarrow"):
        raise BadRecord("Parquet needs PyArrow: pip install pyarrow")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        for batch in ParquetFile(file).iter_batches(_BATCH_ROWS):
            for row in arrow_rows(pyarrow.Table.from_batches([batch])):
                row = json.loads(json.dumps(row, default=_as_text), parse_constant=lambda _: None)
                yield with_text(row, column)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise BadRecord(f"it cannot be read as Parquet ({error})") from None


def arrow_rows(table: Any) -> list[dict[str, Any]]:
    """Python's times have no nanoseconds."""
    import pyarrow

    schema = pyarrow.schema(
        field.with_type(pyarrow.timestamp("us", field.type.tz))
        if pyarrow.types.is_timestamp(field.type)
        else field
        for field in table.schema
    )
    return table.cast(schema, safe=False).to_pylist()


def with_text(row: dict[Any, Any], column: str) -> dict[Any, Any]:
    """In a table, an empty cell is an empty text."""
    key = key_of(row, column)
    return row | {key: ""} if key is not None and row[key] is None else row


def _as_text(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
