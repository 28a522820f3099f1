"""Results highlighted in a terminal."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import cycle

from rich.console import Console
from rich.text import Text

from ..._display.terminal import plain
from ..records import Result
from .rows import Row, Table

_COLOURS = ("cyan", "red", "green", "magenta", "yellow", "bright_blue")


def show(batches: Iterable[list[Result]], table: Table) -> None:
    console = Console()
    colours: dict[str, str] = defaultdict(cycle(_COLOURS).__next__)
    for batch in batches:
        for result in batch:
            text = Text.assemble((plain(result.record.fields["id"]).plain, "dim"), "\n")
            for stretch, events in result.stretches():
                style = f"bold reverse {colours[_family(events[0].label)]}" if events else ""
                lines = stretch.replace("\r\n", "\n").replace("\t", " ").split("\n")
                text.append("\n".join(plain(line).plain for line in lines), style)
                for event in events:  # The brackets mark the trigger where there is no colour.
                    score = "" if event.score is None else f" {event.score:.2f}"
                    text.append(f" [{plain(event.label)}{score}]", colours[_family(event.label)])
            text.rstrip()
            for row in table.rows(result):
                if row.cells["status"] or table.roles:
                    text.append(_details(row, table, colours[_family(row.cells["label"])]))
            console.print(text, end="\n\n")


def _details(row: Row, table: Table, colour: str) -> Text:
    """A line for an event, and one for each of its roles."""
    cells = row.cells
    count = f"{len(row.mentions)} mentions" if row.mentions[1:] else None
    facts = filter(None, (cells["label"], cells["status"], cells["date"], count))
    trigger = plain(" ".join(cells["text"].split())).plain
    text = Text.assemble("\n  ", (trigger, f"bold {colour}"), "  ", plain("  ".join(facts)))
    width = max(map(len, table.roles), default=0)
    for role, column in table.roles.items():
        if cells[column]:
            name = plain(role.ljust(width)).plain
            text.append(Text.assemble("\n    ", (name, "dim"), "  ", plain(cells[column])))
    return text


def _family(label: str) -> str:
    """Related types, such as Life:Die and Life:Injure, share a colour."""
    return label.partition(":")[0]
