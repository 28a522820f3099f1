"""What flows through `detect`. Nothing here needs spaCy to be imported."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

from .._events import Events, Mention, overlapping

if TYPE_CHECKING:
    from spacy.tokens import Doc, DocBin

MAX_CHARACTERS = 50_000_000
COLUMNS = ("start", "end", "text", "label", "score", "sentence")


class InputRecord(NamedTuple):
    fields: dict[str, Any]  # With an `id` and a `text`.
    where: str  # The file and line, for messages.
    doc: "Doc | None" = None  # From a DocBin.
    published: date | None = None

    @property
    def text(self) -> str:
        return self.fields["text"]


class Result(NamedTuple):
    record: InputRecord
    events: Events  # In the order of the text.
    docbin: "DocBin | None" = None  # The annotated Doc alone, if it was asked for.

    def spans(self) -> Iterator[dict[str, Any]]:
        """The events as JSON lines give them. Null means that the model does not predict it."""
        text = self.record.text

        def fields(mention: Mention) -> dict[str, Any]:
            return {
                "start": mention.start,
                "end": mention.end,
                "text": text[mention.start : mention.end],
            }

        for e in self.events:
            arguments = None
            if e.arguments is not None:
                arguments = [
                    {"role": a.label, **fields(a), "score": _rounded(a)} for a in e.arguments
                ]
            yield fields(e) | {
                "label": e.label,
                "score": _rounded(e),
                "sentence": e.sentence and text[slice(*e.sentence)].strip(),
                "status": e.status,
                "arguments": arguments,
            }

    def stretches(self) -> Iterator[tuple[str, Events]]:
        """Cut the text into stretches, each with its events. Events that overlap share one."""
        text, position = self.record.text, 0
        for group in overlapping(self.events):
            yield text[position : group[0].start], []
            yield text[group[0].start : (position := max(event.end for event in group))], group
        yield text[position:], []


@dataclass
class Tally:
    records: int = 0
    events: int = 0
    left_out: int = 0  # Events of the types that are given only on request.
    skipped: int = 0
    not_english: int = 0
    first_not_english: str = ""  # Its file and line.
    notes: list[str] = field(default_factory=list)  # Of skipped records, if not yet shown.

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.events += other.events
        self.left_out += other.left_out
        self.skipped += other.skipped
        self.not_english += other.not_english
        self.first_not_english = self.first_not_english or other.first_not_english

    def __str__(self) -> str:
        found = f"Found {counted(self.events, 'event')} in {counted(self.records, 'record')}."
        return f"{found} Skipped {counted(self.skipped, 'bad record')}." if self.skipped else found


def _rounded(mention: Mention) -> float | None:
    return None if mention.score is None else round(mention.score, 4)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
