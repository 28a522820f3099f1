"""The table of events as one self-contained page, with the articles that its rows come from."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..._display.html import render
from ..._errors import InputError
from ..._events import EventMention
from ..records import InputRecord, Result, counted
from .rows import Table, as_cell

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
    # Rows repeat their sentence and kept fields, so each value is stored once: as it is shown, and
    # as it is saved.
    values: dict[tuple[str, str], int] = {}

    def stored(value: Any) -> int:
        shown = "" if value is None else str(value)
        saved = as_cell(value) if isinstance(value, str) else shown
        return values.setdefault((shown, saved), len(values))

    articles: list[str] = []
    rows, filled, records = [], set(), 0
    types: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    for result in results:
        records += 1
        found = list(table.rows(result))
        for cells, mentions in found:
            rows.append([len(articles), [*map(stored, cells.values())], [*map(_place, mentions)]])
            filled |= {column for column, value in cells.items() if value not in (None, "")}
            types[cells["label"]] += 1
            statuses[cells["status"] or ""] += 1
        if found:
            articles.append(result.visible)

    roles, kept = list(table.roles.values()), list(table.kept.values())
    titles = _TITLES | {role: role.capitalize() for role in roles}
    titles |= {"mentions": "Mentions"} if table.merge else {}
    titles |= {name: name for name in kept} | {"id": "Record"}
    return render(
        "_detect.writing/events.html",
        summary=f"{counted(len(rows), 'event')} in {counted(records, 'record')}",
        titles={column: title for column, title in titles.items() if column in filled},
        types=[label for label, _ in types.most_common()],
        statuses=[status for status, _ in statuses.most_common()],
        data={
            "columns": table.columns,
            "header": [as_cell(column) for column in table.columns],
            "roles": roles,
            "kept": kept,
            "values": [[shown] if saved == shown else [shown, saved] for shown, saved in values],
            "articles": articles,
            "rows": rows,
        },
    )


def _place(event: EventMention) -> list[Any]:
    arguments = [(a.start, a.end, a.label) for a in event.arguments or ()]
    return [event.start, event.end, event.sentence, arguments]
