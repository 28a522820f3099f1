"""From a row, an object or a Doc to its records, each with one text."""

import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..._io.bad_records import BadRecord, check_text
from ..records import InputRecord
from .fields import Fields, key_of, paths_in, splits, stored_as, value_at

if TYPE_CHECKING:
    from spacy.tokens import Doc

_WORD = re.compile(r"\w+")
_LINE_END = re.compile(r"[^\w\r\n]*(?=[\r\n]|\Z)")
_TELEGRAM_STYLES = """
    bold italic underline strikethrough spoiler code pre blockquote link text_link mention
    mention_name hashtag cashtag bot_command email phone bank_card custom_emoji
"""


def unwrapped(value: Any, fields: Fields) -> Iterator[Any]:
    """If the text's path leads through a list, as in an API's response, its items are the records.

    Each gets the named fields under those names, which may start in it or outside the list.
    """
    if not isinstance(value, dict):
        yield value
        return
    for item, path, around in _listed(value, fields.text, "", {}):
        if isinstance(item, dict):
            found = _picked(around, fields.others) | _picked(item, fields.others)
            with suppress(LookupError):
                found[fields.text] = value_at(item, path)
            moved = key_of(item, path)
            item = {fields.text if key == moved else key: v for key, v in item.items()} | found
        yield item


def _listed(
    value: Any, path: str, prefix: str, around: dict[str, Any]
) -> Iterator[tuple[Any, str, dict[str, Any]]]:
    """Yield each record, the text's path in it, and what lies around it, by its whole path."""
    inner, rest, inner_prefix = value, path, prefix
    while isinstance(inner, dict):
        around = around | {f"{inner_prefix}{key}": item for key, item in inner.items()}
        if key_of(inner, rest) is not None or not (split := next(splits(inner, rest), None)):
            break
        key, rest = split
        del around[f"{inner_prefix}{key}"]  # Or a name would reach into the other records.
        inner, inner_prefix = inner[key], f"{inner_prefix}{key}."
    if isinstance(inner, list) and inner is not value and not rest.partition(".")[0].isdecimal():
        for item in inner:
            yield from _listed(item, rest, inner_prefix, around)
    else:
        yield value, path, around if prefix else {}


def _picked(value: dict[Any, Any], names: list[str]) -> dict[str, Any]:
    found = {}
    for name in names:
        with suppress(LookupError):
            found[name] = value_at(value, name)
    return found


def as_record(value: Any, name: Any, where: str, fields: Fields) -> InputRecord:
    """`value` comes from `unwrapped`, and `name` is its id if it has none."""
    if isinstance(value, BadRecord):
        raise value
    if isinstance(value, InputRecord):
        saved = {"id": name} | value.fields
        saved |= _picked(saved, fields.others)
        return _titled(
            value._replace(fields=saved, where=where, has_id="id" in value.fields), fields
        )
    if not isinstance(value, dict):
        raise BadRecord(f"a record should be a JSON object, but is {reprlib.repr(value)}")
    if fields.text not in value:
        raise BadRecord(
            f"there is no field {fields.text!r} among {paths_in(value)}. "
            "If the text is in another field, name that with --text-field"
        )
    spare = "input_text"
    while spare in value and spare != fields.text:
        spare = f"input_{spare}"
    names = {"text": spare} | {fields.text: "text"}
    own: dict[Any, Any] = {"id": None}
    own |= {names.get(key, key): item for key, item in value.items()}
    if not (has_id := own["id"] not in (None, "")):
        own["id"] = name
    is_title_alone = own["text"] is None and value.get(fields.title)
    own["text"] = "" if is_title_alone else _text(own["text"], fields.text)
    record = _titled(InputRecord(own, where, has_id=has_id), fields)
    check_text(record.text)
    return record


def _text(value: Any, field: str) -> str:
    """A text may come in pieces: Telegram's plain and formatted stretches, or paragraphs."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        texts: list[Any] = [item.get("text") if isinstance(item, dict) else item for item in value]
        styles = [item.get("type") if isinstance(item, dict) else "plain" for item in value]
        if all(isinstance(text, str) for text in texts):
            is_styled = all(style in _TELEGRAM_STYLES.split() for style in styles)
            if texts != value and ("plain" in styles or is_styled):
                return "".join(texts)
            if len(texts) < 2 or any(" " in text for text in texts):  # Unlike a list of tokens.
                return "\n\n".join(texts)
    found = "null" if value is None else reprlib.repr(value)
    hint = f". Its fields are {paths_in({field: value})}" if isinstance(value, dict) else ""
    raise BadRecord(f"{field!r} should be a string, but is {found}{hint}")


def _titled(record: InputRecord, fields: Fields) -> InputRecord:
    """Put the title before the story, unless the story starts with the same words."""
    given = record.fields.get(stored_as(fields.title, fields.text)) if fields.title else None
    if given is None:
        return record
    title = str(given) if isinstance(given, int | float) else _text(given, fields.title or "")
    if not (title := title.strip()):
        return record
    story, words = record.text, _WORD.findall(title.casefold())
    opening = list(islice(_WORD.finditer(story), len(words)))
    if words and words == [word[0].casefold() for word in opening]:
        # It may be just the first words of a longer sentence.
        line_end = _LINE_END.match(story, opening[-1].end())
        return record._replace(title_length=line_end.end() if line_end else 0)
    text = f"{title}\n\n{story}" if story else title
    # A Doc's tokens are those of the story alone.
    return record._replace(fields=record.fields | {"text": text}, doc=None, title_length=len(title))


def from_doc(doc: "Doc") -> InputRecord:
    from ..._corpus.store import get_origin

    fields = {"id": origin.id} if (origin := get_origin(doc)) else {}
    if isinstance(saved := doc.user_data.get("record"), dict):
        fields |= saved
    return InputRecord(fields | {"text": doc.text}, "", doc)
