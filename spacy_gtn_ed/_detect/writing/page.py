"""The table of events as one self-contained page, with the articles that its rows come from."""

from collections.abc import Iterable
from typing import Any

from ..._display.html import render
from ..._errors import InputError
from ..._events import EventMention
from ..records import InputRecord, Result, counted
from .rows import Table, as_cell, joined

MAX_PAGE_CHARACTERS = 20_000_000

_RECORD_COST = 100  # In characters, so that a page cannot grow for ever on empty records.
_TITLES = {"date": "Date", "label": "Type", "status": "Status", "text": "Trigger", "score": "Score"}


def fitting_a_page(records: Iterable[InputRecord | None]) -> list[InputRecord]:
    """Read them all, so that too much text is refused before any time is spent on it."""
    found, size = [], 0
    for record in filter(None, records):
        found.append(record)
        if (size := size + len(record.text) + _RECORD_COST) > MAX_PAGE_CHARACTERS:
            raise InputError(
                f"The text is over the limit of {MAX_PAGE_CHARACTERS:,} characters for one page. "
                "Write JSON lines, or give less input."
            )
    return found


def page(results: Iterable[Result], table: Table) -> str:
    cells = Cells(table.columns)
    articles: list[str] = []
    rows, records = [], 0
    for result in results:
        records += 1
        found = list(table.rows(result))
        for row, mentions in found:
            places = [*map(_place, mentions)]
            rows.append({"cells": cells.add(row), "article": len(articles), "mentions": places})
        if found:
            articles.append(result.visible)

    beside = table.names | ({table.place: "country"} if table.place else {})
    roles = [c for role, column in table.roles.items() for c in (column, beside.get(role)) if c]
    kept = list(table.kept.values())
    titles = _TITLES | {role: role.replace("_", " ").capitalize() for role in roles}
    titles |= {"mentions": "Mentions"} if table.merge else {}
    titles |= {name: name for name in kept} | {"id": "Record"}
    summary = f"{counted(len(rows), 'event')} in {counted(records, 'record')}"
    data = {"roles": roles, "kept": kept, "articles": articles, "rows": rows}
    return cells.render("events.html", summary, titles, data)


class Cells:
    """Rows repeat their quotes and fields, so each value is stored once: as shown, and as saved."""

    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        self.values: dict[tuple[str, str], int] = {}
        self.filled: set[str] = set()

    def stored(self, value: Any) -> int:
        value = joined(value)
        shown = "" if value is None else str(value)
        saved = as_cell(value) if isinstance(value, str) else shown
        return self.values.setdefault((shown, saved), len(self.values))

    def add(self, row: dict[str, Any]) -> list[int]:
        self.filled |= {column for column, value in row.items() if value not in (None, "")}
        return [self.stored(row[column]) for column in self.columns]

    def render(self, name: str, summary: str, titles: dict[str, str], data: dict[str, Any]) -> str:
        """`titles` are the columns to show, of which the empty ones are left out."""
        values = [[shown] if saved == shown else [shown, saved] for shown, saved in self.values]
        header = [as_cell(column) for column in self.columns]
        return render(
            f"_detect.writing/{name}",
            summary=summary,
            titles={column: title for column, title in titles.items() if column in self.filled},
            data=data | {"columns": self.columns, "header": header, "values": values},
        )


def _place(event: EventMention) -> list[Any]:
    arguments = [(a.start, a.end, a.label) for a in event.arguments or ()]
    return [event.start, event.end, event.sentence, arguments]
