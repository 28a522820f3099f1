"""CASIE (Satyapanich et al., 2020): one JSON object a document, with character offsets."""

from dataclasses import replace

from ..._events import EventMention
from ..record import NotLabelled, Record
from ._fields import Item, get, id_of, optional, optional_list


def matches(item: Item) -> bool:
    return "content" in item and ("cyberevent" in item or "sourcefile" in item)


def read(item: Item) -> Record:
    # Some of the published offsets are one or two too high.
    record = Record(get(item, "content", str), shifts=(-1, -2))
    record.id = id_of(item, "sourcefile").removesuffix(".txt")
    if (annotation := optional(item, "cyberevent", dict)) is None:
        raise NotLabelled("no 'cyberevent' field")
    for hopper in optional_list(annotation, "hopper", dict):
        record.triggers += map(_event, optional_list(hopper, "events", dict))
    return record


def _event(event: Item) -> EventMention:
    nugget = get(event, "nugget", dict)
    arguments = tuple(
        _mention(a, get(get(a, "role", dict), "type", str))
        for a in optional_list(event, "argument", dict)  # CASIE leaves out an empty list.
    )
    label = ":".join(get(event, key, str).strip() for key in ("type", "subtype"))
    status = (optional(event, "realis", str) or "").strip() or None
    return replace(_mention(nugget, label), status=status, arguments=arguments)


def _mention(span: Item, label: str) -> EventMention:
    start, end = get(span, "startOffset", int), get(span, "endOffset", int)
    return EventMention(start, end, label, quoted=optional(span, "text", str))
