"""The fields of a record that a user names: by their key, in any letter case, or by a path."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from ..._errors import InputError
from ..._io.bad_records import printable
from ..records import InputRecord

MaybeRecord = TypeVar("MaybeRecord", bound=InputRecord | None)  # None is a pause in a stream.

_MAX_DEPTH = 5  # Of the paths that a message lists.


class Fields(NamedTuple):
    text: str = "text"
    title: str | None = None
    date: str | None = None
    keep: tuple[str, ...] = ()
    near: str | None = None

    @property
    def others(self) -> list[str]:
        """All but the text's."""
        return list(dict.fromkeys(filter(None, [self.title, *self.keep, self.date, self.near])))


def field_names(given: Iterable[str]) -> tuple[str, ...]:
    """Names may be joined by commas. Every row has the id already."""
    names = (name.strip() for joined in given for name in joined.split(","))
    return tuple(dict.fromkeys(name for name in names if name and name != "id"))


def stored_as(name: str, text_field: str) -> str:
    """A field's key in a record, whose text is always under "text"."""
    return "text" if name == text_field else "input_text" if name == "text" else name


def key_of(record: dict[Any, Any], name: str) -> Any:
    if name in record:
        return name
    return next((key for key in record if str(key).casefold() == name.casefold()), None)


def splits(record: dict[Any, Any], path: str) -> Iterator[tuple[Any, str]]:
    """Each key that a path may start with, and the rest of it. A key may hold dots itself."""
    for i, char in enumerate(path):
        if char == "." and (key := key_of(record, path[:i])) is not None:
            yield key, path[i + 1 :]


def value_at(value: Any, path: str) -> Any:
    """In a list, a number picks an item and a name that field of each. It may raise LookupError."""
    if value is None:
        return None
    if isinstance(value, list):
        first, _, rest = path.partition(".")
        if not first.isdecimal():
            return [value_at(item, path) for item in value]
        return value_at(value[int(first)], rest) if rest else value[int(first)]
    if isinstance(value, dict):
        if (key := key_of(value, path)) is not None:
            return value[key]
        for key, rest in splits(value, path):
            with suppress(LookupError):
                return value_at(value[key], rest)
    raise KeyError(path)


def paths_in(record: dict[Any, Any]) -> str:
    """The names that a user could give, for a message."""

    def paths(value: Any, path: tuple[str, ...]) -> Iterator[str]:
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict) and value and len(path) < _MAX_DEPTH:
            for key, item in value.items():
                yield from paths(item, (*path, str(key)))
        else:
            yield ".".join(path)

    shortened = reprlib.Repr()
    shortened.maxstring = 80
    return ", ".join(map(shortened.repr, islice(paths(record, ()), 60)))


def lacking(record: InputRecord, names: Iterable[str], text_field: str) -> list[str]:
    return [name for name in names if stored_as(name, text_field) not in record.fields]


def no_such_field(record: InputRecord, name: str, fields: Fields) -> str:
    text_field = fields.text
    nor = ", nor such a country or region" if name == fields.near else ""
    own = {"text": text_field, "input_text": "input_text" if text_field == "text" else "text"}
    known = paths_in({own.get(key, key): value for key, value in record.fields.items()})
    return printable(f"{record.where}: there is no field {name!r}{nor}. The fields are {known}.")


def with_near(record: InputRecord, fields: Fields) -> InputRecord:
    return record._replace(near=record.fields.get(fields.near)) if fields.near else record


def requiring(records: Iterable[MaybeRecord], fields: Fields) -> Iterator[MaybeRecord]:
    """Pass the records on. At their end, a named field that none of them had is an error."""
    names, first = fields.others, None
    for record in records:
        if record is not None:
            names, first = lacking(record, names, fields.text), first or record
        yield record
    if first and names:
        raise InputError(no_such_field(first, names[0], fields))
