"""Records from Python's own objects: texts, dicts, Docs and DataFrames."""

from collections.abc import Iterator, Mapping
from math import isnan
from os import PathLike
from typing import Any

from spacy.tokens import Doc

from ..._errors import InputError
from ..._io.bad_records import BadRecord
from ..records import InputRecord
from .fields import lacking, no_such_field
from .files import as_record, from_doc


def read_objects(data: Any, text_field: str, names: list[str]) -> Iterator[InputRecord]:
    """A record's id is by default its index. A named field must be in some record."""
    if hasattr(data, "columns") and hasattr(data, "to_dict"):  # Its items are its columns' names.
        data = (_without_nan(row, text_field) for row in data.to_dict("records"))
    if isinstance(data, PathLike):
        raise InputError(f"{data} is a path. Give its texts or records, or run `gtn-ed detect`.")
    problems: dict[str, str] = {}
    for index, item in enumerate([data] if isinstance(data, str | Mapping | Doc) else data):
        if isinstance(item, Doc):
            item = from_doc(item)
        elif isinstance(item, str | Mapping):
            item = {text_field: item} if isinstance(item, str) else dict(item)
        else:
            raise InputError(f"Item {index} is a {type(item).__name__}: give a text, dict or Doc.")
        try:
            record = as_record(item, index, f"Item {index}", text_field)
        except BadRecord as error:
            raise InputError(f"Item {index}: {error}.") from None
        names = lacking(record, names, text_field)
        problems = {n: problems.get(n) or no_such_field(record, n, text_field) for n in names}
        yield record
    if problems:
        raise InputError(" ".join(problems.values()))


def _without_nan(row: dict[Any, Any], text_field: str) -> dict[Any, Any]:
    """pandas reads an empty cell as NaN."""
    row = {k: None if isinstance(v, float) and isnan(v) else v for k, v in row.items()}
    return row | {text_field: ""} if row.get(text_field, "") is None else row
