"""What flows through `detect`. Nothing here needs spaCy to be imported."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .._events import EventMention, Events, Mention, overlapping
from .._incidents import Incident
from .._io.text.cleaning import Cleaned
from .._steps.places.gazetteer import shipped
from .who import is_among

if TYPE_CHECKING:
    from spacy.tokens import Doc, DocBin

MAX_CHARACTERS = 50_000_000
COLUMNS = ("start", "end", "text", "label", "score", "sentence")


class InputRecord(NamedTuple):
    fields: dict[str, Any]  # With an `id` and a `text`.
    where: str  # The file and line, for messages.
    doc: "Doc | None" = None  # From a DocBin.
    published: date | None = None
    title_length: int = 0  # The text's first characters that are its headline, if a field gave it.
    clock: time | None = None  # The time of day at which it was published.
    left_out: tuple[Any, ...] = ()  # Keys of its Doc's user data that are not to be written.
    near: object = None  # The value of the field that says where its news is from.
    has_id: bool = True  # Unlike one that was named for its place in the input.

    @property
    def text(self) -> str:
        return self.fields["text"]


class Wanted(NamedTuple):
    """The options that choose events, and whether to merge their mentions."""

    types: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    min_score: float | None = None
    merge: bool = False
    incidents: bool = False
    who: tuple[str, ...] = ()  # Names, one of which an argument must have.
    near: str | None = None  # A country or a region, or else a field that holds one.
    gazetteer: str | None = None  # The path of a GeoNames dump.

    @property
    def near_field(self) -> str | None:
        return self.near if self.near and not shipped().areas(self.near) else None

    def keeps(self, event: EventMention) -> bool:
        """The types and statuses must be whole labels by now."""
        return (
            (not self.types or event.label in self.types)
            and (not self.statuses or event.status in self.statuses)
            and (event.score is None or event.score >= (self.min_score or 0))
            and (not self.who or is_among(self.who, (a.name for a in event.arguments or ())))
        )


@dataclass(frozen=True)
class Result:
    record: InputRecord
    events: Events  # In the order of the text, with offsets into it as given.
    docbin: "DocBin | None" = None  # The annotated Doc alone, if it was asked for.
    cleaned: Cleaned | None = None  # If the pipeline made it.
    not_english: bool = False  # So it got no events.
    incidents: tuple[Incident, ...] = ()  # If they were asked for. No filter is applied to them.

    @cached_property
    def _forms(self) -> Cleaned:
        return self.cleaned or Cleaned(self.record.text)

    @property
    def visible(self) -> str:
        """The text as a reader sees it, which is what cells and pages hold."""
        return self._forms.visible

    def as_seen(self, event: EventMention) -> EventMention:
        """The event with offsets into `visible`."""
        find = self._forms.find_visible
        return replace(event.moved(find), sentence=event.sentence and find(*event.sentence))

    def trigger(self, event: EventMention) -> dict[str, Any]:
        """The values of `COLUMNS`."""
        return {
            "start": event.start,
            "end": event.end,
            "text": self._seen(event.start, event.end) or self._words(event)["text"],
            "label": event.label,
            "score": _rounded(event),
            "sentence": event.sentence and self._seen(*event.sentence),
        }

    def _seen(self, start: int, end: int) -> str:
        return self.visible[slice(*self._forms.find_visible(start, end))].strip()

    def spans(self) -> Iterator[dict[str, Any]]:
        """The events for JSON lines, whose `text` is as given. Null means not predicted."""
        for event in self.events:
            arguments = None
            if event.arguments is not None:
                arguments = [
                    {"role": a.label, **self._words(a), "score": _rounded(a), "name": a.name}
                    for a in event.arguments
                ]
            details: dict[str, Any] = {
                "status": event.status,
                "arguments": arguments,
                "date": event.date,
            }
            details["location"] = event.location and event.location._asdict()
            yield self.trigger(event) | self._words(event) | details

    def stretches(self) -> Iterator[tuple[str, Events]]:
        """Cut `visible` into stretches, each with its events. Events that overlap share one."""
        text, position = self.visible, 0
        for group in overlapping(map(self.as_seen, self.events)):
            yield text[position : group[0].start], []
            yield text[group[0].start : (position := max(event.end for event in group))], group
        yield text[position:], []

    def _words(self, mention: Mention) -> dict[str, Any]:
        start, end = mention.start, mention.end
        return {"start": start, "end": end, "text": self.record.text[start:end]}


@dataclass
class Tally:
    records: int = 0
    events: int = 0
    repeats: int = 0  # Those of them that were merged into an earlier mention.
    skipped: int = 0
    cut_off: int = 0  # Texts that say they were cut short.
    undated: int = 0  # Records whose date is empty, or a placeholder.
    not_english: int = 0
    first_not_english: str = ""  # Its file and line.
    lacking: dict[str, int] = field(default_factory=dict)  # Records, by the field they lack.
    notes: list[str] = field(default_factory=list)  # Of skipped records, if not yet shown.

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.events += other.events
        self.repeats += other.repeats
        self.lacking = dict(Counter(self.lacking) + Counter(other.lacking))
        self.skipped += other.skipped
        self.cut_off += other.cut_off
        self.undated += other.undated
        self.not_english += other.not_english
        self.first_not_english = self.first_not_english or other.first_not_english

    def __str__(self) -> str:
        events = counted(self.events - self.repeats, "event")
        merged = f", merged from {self.events:,} mentions," if self.repeats else ""
        return self.summary(events + merged)

    def summary(self, what: str) -> str:
        found = f"Found {what} in {counted(self.records, 'record')}."
        return f"{found} Skipped {counted(self.skipped, 'bad record')}." if self.skipped else found


def _rounded(mention: Mention) -> float | None:
    return None if mention.score is None else round(mention.score, 4)


def not_english_note(count: int, first: str) -> str:
    return (
        f"The model is for English, and {counted(count, 'record')} did not look English, such as "
        f"{first}. Text in another language gives no events."
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
