"""What a conversion read, kept, repaired and dropped, and why."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .._events import EventMention, Mention
from .._io.bad_records import printable
from .record import Record


def describe(record: Record, mention: Mention, cause: str) -> str:
    what = repr(mention.label) + ("" if mention.quoted is None else f" {mention.quoted[:60]!r}")
    start, end = mention.pieces[0]
    if 0 <= start < end <= len(record.text):
        cause += f" ({record.text[start : min(end, start + 60)]!r})"
    return f"{mention.where or record.where}: {what}: {cause}"


@dataclass
class Part:
    """The counts for one output file."""

    documents: int = 0
    sentences: int = 0
    read: int = 0
    kept: int = 0


@dataclass
class Report:
    format: str = ""
    parts: dict[str, Part] = field(default_factory=dict)
    documents: Counter[str] = field(default_factory=Counter)
    repaired: Counter[str] = field(default_factory=Counter)  # Triggers, each of which is kept.
    left_out: Counter[str] = field(default_factory=Counter)  # Triggers, on purpose.
    arguments: Counter[str] = field(default_factory=Counter)  # Each one that was read, once.
    statuses: Counter[str] = field(default_factory=Counter)
    entities: Counter[str] = field(default_factory=Counter)
    dropped: list[str] = field(default_factory=list)
    misplaced: list[str] = field(default_factory=list)  # Arguments, as `dropped` is for triggers.
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def drop(self, record: Record, trigger: EventMention, cause: str) -> None:
        self.dropped.append(describe(record, trigger, cause))
        self.arguments["dropped with its trigger"] += len(trigger.arguments or ())

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield f"Format: {self.format}"
        yield ""
        yield "Documents  Sentences  Triggers read  Triggers kept  File"
        rows = list(self.parts.items())
        if len(rows) > 1:
            columns = zip(*(vars(part).values() for part in self.parts.values()), strict=True)
            rows.append(("(all)", Part(*map(sum, columns))))
        for name, p in rows:
            yield f"{p.documents:9,}  {p.sentences:9,}  {p.read:13,}  {p.kept:13,}  {name}"
        lost = Counter({"dropped, and listed below": len(self.dropped)})
        for title, counts in (
            ("Documents", self.documents),
            ("Triggers not kept", self.left_out + lost),
            ("Triggers repaired or unusual", self.repaired),
            ("Arguments", self.arguments),
            ("Statuses", self.statuses),
            ("Gold entities", self.entities),
        ):
            if +counts:
                yield from ("", title)
                yield from (f"{count:9,}  {what}" for what, count in (+counts).most_common())
        for title, lines in (
            ("Dropped triggers", self.dropped),
            ("Arguments that cannot be placed", self.misplaced),
            ("Skipped as bad", self.skipped),
            ("Warnings", self.warnings),
        ):
            if lines:
                yield from ("", title)
                yield from (f"  {line}" for line in lines)
