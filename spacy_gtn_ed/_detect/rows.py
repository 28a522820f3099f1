"""The table of events: its columns, and the rows that CSV, Parquet, the page and Python share."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._events import Events
from .records import COLUMNS, Result

SEPARATOR = "; "  # Between the arguments that share a cell.

_USUAL_ROLES = ("agent", "patient", "place", "time")


class Row(NamedTuple):
    cells: dict[str, Any]  # By column, in order. An empty cell is None.
    mentions: Events  # In the order of the text, with their arguments. One, unless merged.


class Table:
    def __init__(
        self, roles: Sequence[str] = (), keep: Sequence[str] = (), *, merge: bool = False
    ) -> None:
        self.merge = merge
        ours = ["id", *COLUMNS, "status", "date"]
        counts = ["mentions", "offsets"] if merge else []
        taken = {name.casefold() for name in ours + counts}
        ordered = sorted(set(roles), key=lambda r: ((*_USUAL_ROLES, r).index(r), r))
        # From a role, or a record's field, to its column.
        self.roles = {role: _free(role, "role_", taken) for role in ordered}
        self.kept = {name: _free(name, "input_", taken) for name in dict.fromkeys(keep)}
        self.columns = [*ours, *self.roles.values(), *counts, *self.kept.values()]

    def rows(self, result: Result) -> Iterator[Row]:
        fields = result.record.fields
        for event, span in zip(result.events, result.spans(), strict=True):
            cells = dict.fromkeys(self.columns) | {"id": fields["id"], "status": event.status}
            cells |= {name: span[name] for name in COLUMNS}
            for role, column in self.roles.items():
                texts = (a["text"] for a in span["arguments"] or () if a["role"] == role)
                cells[column] = SEPARATOR.join(texts) or None
            if self.merge:
                cells |= {"mentions": 1, "offsets": [[event.start, event.end]]}
            cells |= {column: fields.get(name) for name, column in self.kept.items()}
            yield Row(cells, [event])


def _free(name: str, prefix: str, taken: set[str]) -> str:
    """Take a column's name. Letter case does not tell columns apart in a database."""
    while name.casefold() in taken:
        name = prefix + name
    taken.add(name.casefold())
    return name
