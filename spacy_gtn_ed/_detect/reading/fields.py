"""The fields of a record that a user names, to keep them or for their date."""

import reprlib
from collections.abc import Iterable

from ..._io.bad_records import printable
from ..records import InputRecord


def field_names(given: Iterable[str]) -> tuple[str, ...]:
    """Names may be joined by commas. Every row has the id already."""
    names = (name.strip() for joined in given for name in joined.split(","))
    return tuple(dict.fromkeys(name for name in names if name and name != "id"))


def stored_as(name: str, text_field: str) -> str:
    """A field's key in a record, whose text is always under "text"."""
    return "text" if name == text_field else "input_text" if name == "text" else name


def respelt(record: InputRecord, names: Iterable[str]) -> InputRecord:
    """A column may be named in any letter case, as the text's is."""
    fields = record.fields
    missing = [name for name in names if name not in fields]
    spellings = {n.casefold(): n for n in missing if n.casefold() not in ("id", "text")}
    ids = {name: fields["id"] for name in missing if name.casefold() == "id"}
    renamed = {spellings.get(key.casefold(), key): value for key, value in fields.items()}
    return record._replace(fields=renamed | ids)


def lacking(record: InputRecord, names: Iterable[str], text_field: str) -> list[str]:
    return [name for name in names if stored_as(name, text_field) not in record.fields]


def no_such_field(record: InputRecord, name: str, text_field: str) -> str:
    own = {"text": text_field, "input_text": "input_text" if text_field == "text" else "text"}
    known = ", ".join(reprlib.repr(own.get(key, key)) for key in list(record.fields)[:40])
    return printable(f"{record.where}: there is no field {name!r}. The fields are {known}.")
