"""The table of events: its columns, and the rows that CSV, Parquet, the page and Python share."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from ..._errors import InputError
from ..._events import Events, Mention
from ..._steps.phrases import Wording, plain_role
from ..reading.fields import stored_as
from ..records import COLUMNS, Result

SEPARATOR = "; "  # Between the arguments that share a cell.
NEWS_ROLES = (
    "agent",
    "patient",
    "place",
    "time",
    "source",
    "goal",
    "instrument",
    "amount",
    "reason",
)
LOCATION = ("region", "country", "latitude", "longitude", "precision")

_FORMULA = re.compile(r"[\t\r]|(?!-[0-9]+(\.[0-9]+)?\Z)\s*[-=+@＝＋－＠]")


class Row(NamedTuple):
    cells: dict[str, Any]  # By column, in order. An empty cell is None.
    mentions: Events  # In order, with offsets into the visible text. One, unless merged.


class Sheet(Protocol):
    """What a writer needs of the table of events, or of the list of incidents."""

    columns: list[str]
    own_columns: list[str]  # Those that no role or kept field has named.

    def rows(self, item: Any, /) -> Iterable[Row]: ...

    def line(self, item: Any, /) -> dict[str, Any]: ...  # For JSON lines.


class Table:
    def __init__(
        self,
        roles: Sequence[str] = (),
        keep: Sequence[str] = (),
        *,
        merge: bool = False,
        text_field: str = "text",
    ) -> None:
        if merge and not roles:
            raise InputError("Merging goes by events' arguments, and this model finds none.")
        self.merge = merge
        self.repeats = 0  # How many mentions have joined an earlier one.
        ours = ["id", *COLUMNS, "status", "date"]
        counts = ["mentions", "offsets"] if merge else []
        self.place = next((role for role in sorted(roles) if plain_role(role) == "place"), None)
        where = list(LOCATION) if self.place else []
        self.names = {role: f"{role}_name" for role in ("agent", "patient") if role in roles}
        added = [*self.names.values(), *where, *counts]
        self.own_columns = ours + added
        taken = {name.casefold() for name in self.own_columns}
        ordered = sorted(set(roles), key=lambda role: ((*NEWS_ROLES, role).index(role), role))
        # From a role, or a record's field, to its column.
        self.roles = {role: free_name(role, "role_", taken) for role in ordered}
        self.kept = {
            stored_as(name, text_field): free_name(name, "input_", taken)
            for name in dict.fromkeys(keep)
        }
        self.columns = [*ours, *self.roles.values(), *added, *self.kept.values()]

    def rows(self, result: Result) -> Iterator[Row]:
        if not result.events:
            return
        fields, wording = result.record.fields, Wording(result.visible)
        kept = {column: flat(fields.get(name)) for name, column in self.kept.items()}
        for mentions in self._groups(result.events):
            fullest = max(mentions, key=lambda event: len(event.arguments or ()))
            scores = [event.score for event in mentions if event.score is not None]
            date = max((event.date for event in mentions), key=lambda date: len(date or ""))
            cells = {"id": flat(fields["id"]), **result.trigger(fullest)}
            cells |= {"score": round(max(scores), 4) if scores else None}
            cells |= {"status": fullest.status, "date": date}
            shown = [result.as_seen(event) for event in mentions]
            dated = [event for event in shown if event.date == date]
            for role, column in self.roles.items():
                cells[column] = _cell(wording, role, dated if plain_role(role) == "time" else shown)
            for role, column in self.names.items():
                cells[column] = _names(wording, role, shown, cells[self.roles[role]])
            if self.place:
                words = cells[self.roles[self.place]]
                own = (e.location for e in shown if _cell(wording, self.place, [e]) == words)
                location = next(filter(None, own), None)
                cells |= {name: location and getattr(location, name) for name in LOCATION}
            if self.merge:
                cells |= {
                    "mentions": len(mentions),
                    "offsets": [[e.start, e.end] for e in mentions],
                }
            yield Row(cells | kept, shown)

    def line(self, result: Result) -> dict[str, Any]:
        """JSON lines keep every mention. Merging numbers the rows that they would make."""
        spans = list(result.spans())
        if self.merge:
            numbers = {
                id(e): n for n, group in enumerate(self._groups(result.events)) for e in group
            }
            for span, event in zip(spans, result.events, strict=True):
                span["event"] = numbers[id(event)]
        return result.record.fields | {"spans": spans}

    def _groups(self, events: Events) -> list[Events]:
        groups: dict[object, Events] = {}
        for event in events:
            is_alone = not self.merge or event.group is None
            groups.setdefault(object() if is_alone else event.group, []).append(event)
        self.repeats += len(events) - len(groups)
        return list(groups.values())


def joined(value: Any) -> Any:
    """A list of texts as one text, for a format that has no lists."""
    is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return SEPARATOR.join(value) if is_texts else value


def as_cell(value: str) -> str:
    """An apostrophe keeps a spreadsheet from taking the text for a formula. -3.5 is none."""
    return f"'{value}" if _FORMULA.match(value) else value


def _cell(wording: Wording, role: str, mentions: Events) -> str | None:
    choices: list[list[Mention]] = [
        found for e in mentions if (found := [a for a in e.arguments or () if a.label == role])
    ]
    if not choices:
        return None
    best = wording.best(choices) if choices[1:] else choices[0]
    texts = (" ".join(wording.plain(a).split()) for a in best)
    return SEPARATOR.join(dict.fromkeys(texts))


def _names(wording: Wording, role: str, mentions: Events, cell: str | None) -> str | None:
    """The names of the arguments that a role's cell shows."""
    own = (e for e in mentions if not mentions[1:] or _cell(wording, role, [e]) == cell)
    found = ([a.name for a in e.arguments or () if a.label == role and a.name] for e in own)
    fullest: list[str] = max(found, key=len, default=[])
    return SEPARATOR.join(dict.fromkeys(fullest)) or None


def flat(value: Any) -> Any:
    is_nested = isinstance(value, dict | list)
    return json.dumps(value, ensure_ascii=False, default=str) if is_nested else value


def free_name(name: str, prefix: str, taken: set[str]) -> str:
    """Take a column's name. Letter case does not tell columns apart in a database."""
    while name.casefold() in taken:
        name = prefix + name
    taken.add(name.casefold())
    return name
