"""Records from Python's own objects: texts, dicts, Docs and DataFrames."""

import os
from collections.abc import Iterable, Iterator, Mapping
from math import isnan
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..._errors import InputError
from ..._io.bad_records import BadRecord
from ..records import InputRecord
from .binary_tables import arrow_rows, with_text
from .fields import Fields
from .sources import has_known_suffix
from .values import as_record, from_doc, unwrapped


def read_objects(data: Any, fields: Fields) -> Iterator[InputRecord]:
    """A record's id is by default its label in a frame's index, or else its position."""
    for label, item in _labelled(data, fields.text):
        if isinstance(item, os.PathLike) or _is_path(item, is_alone=item is data):
            raise InputError(
                f"{item} is a path. Give its texts or records, or run `gtn-ed detect`."
            )
        if isinstance(item, Doc):
            item = from_doc(item)
            item = item._replace(fields=_with_none(item.fields))
        elif isinstance(item, str | Mapping):
            item = {fields.text: item} if isinstance(item, str) else _with_none(item)
        else:
            raise InputError(f"Item {label} is a {type(item).__name__}: give a text, dict or Doc.")
        for count, value in enumerate(unwrapped(item, fields), 1):
            name = label if count == 1 else f"{label}#{count}"
            try:
                yield as_record(value, name, f"Item {name}", fields)
            except BadRecord as error:
                raise InputError(f"Item {name}: {error}.") from None


def _labelled(data: Any, text_field: str) -> Iterable[tuple[Any, Any]]:
    """Frames are told by their methods, so that none of their libraries is needed."""
    if isinstance(data, Mapping) and isinstance(texts := data.get(text_field), list):
        if all(isinstance(text, str) for text in texts):
            raise InputError("This is a dict of columns. Give a DataFrame, or a dict for each row.")
        return [(0, data)]
    if isinstance(data, str | Mapping | Doc | os.PathLike):
        return [(0, data)]
    if hasattr(data, "collect_schema") and hasattr(data, "lazy"):  # Polars
        data = data.lazy().collect().iter_rows(named=True)
    elif hasattr(data, "schema") and hasattr(data, "to_pylist"):  # PyArrow
        data = arrow_rows(data)
    elif hasattr(data, "index") and hasattr(data, "to_dict"):  # pandas
        frame = data if hasattr(data, "columns") else data.to_frame(text_field)
        rows = (with_text(_with_none(row), text_field) for row in frame.to_dict("records"))
        if name := getattr(frame.index, "name", None):
            rows = ({name: label} | row for label, row in zip(frame.index, rows, strict=True))
        return zip(frame.index, rows, strict=True)
    elif isinstance(data, Iterable) and not hasattr(data, "columns"):
        return enumerate(data)
    else:
        kind = type(data).__name__
        raise InputError(f"Give texts, dicts, Docs or a pandas, Polars or Arrow table, not {kind}.")
    return enumerate(with_text(_with_none(row), text_field) for row in data)


def _is_path(item: Any, *, is_alone: bool) -> bool:
    """Among other texts, only the name of a real file is taken for one: a post may be a link."""
    if not isinstance(item, str) or len(item) > 1000:
        return False
    if is_alone:
        return os.path.exists(item) or (has_known_suffix(Path(item)) and " " not in item)
    return has_known_suffix(Path(item)) and os.path.isfile(item)


def _with_none(row: Mapping[Any, Any]) -> dict[Any, Any]:
    """pandas has NaN, NA and NaT for an empty cell."""

    def is_empty(value: object) -> bool:
        is_nan = isinstance(value, float) and isnan(value)
        return is_nan or type(value).__name__ in ("NAType", "NaTType")

    return {key: None if is_empty(value) else value for key, value in row.items()}
