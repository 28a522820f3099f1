"""The neutral record: one document as any reader describes it, in character offsets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from .._events import EventMention, M, Mention, Range
from .._io.bad_records import BadRecord

NOWHERE: Range = (-1, -1)  # For a mention whose offsets lie outside the text.


class NotLabelled(Exception):
    """A record has no usable annotation, so it must not become a negative example."""


class Link(NamedTuple):
    """An arrow that an annotator drew. Either end may turn out to be the trigger."""

    source: Mention
    target: Mention
    role: str

    def turned(self) -> "Link":
        return Link(self.target, self.source, self.role)


class Segment(NamedTuple):
    """A place where a sentence must start. The segment lasts until the next one."""

    start: int
    one_sentence: bool  # Otherwise the parser may split it further.


class ParsedToken(NamedTuple):
    """One token of a given parse."""

    head: int  # Relative to the token, and 0 for a root.
    dep: str
    tag: str = ""
    lemma: str = ""
    pos: str = ""


@dataclass
class Record:
    text: str
    triggers: list[EventMention] = field(default_factory=list)
    entities: list[Mention] | None = None  # None where the format has no entities.
    id: str = ""
    where: str = ""
    file: Path | None = None
    tokens: list[Range] | None = None
    segments: list[Segment] = field(default_factory=list)
    parse: list[ParsedToken] | None = None  # One for each token.
    # How the text's length may have been miscounted. The quoted text must confirm any repair.
    counted_elsewhere: bool = False  # By a tool that may count UTF-16 units, CRLF or a BOM.
    counted_by_browser: bool = False  # Its tool does count UTF-16 units, and CRLF as one.
    shifts: tuple[int, ...] = ()  # Errors that this corpus is known to have.
    header_entities: int = 0  # Entities in parts of the source that are not part of `text`.
    notes: list[str] = field(default_factory=list)  # What the reader did, for the report to count.
    lost_arguments: list[str] = field(default_factory=list)  # For each one with no span, why.
    # From a labelling tool. Until its links are followed, `triggers` holds all of its spans.
    links: list[Link] | None = None
    rejected: int = 0  # Spans that the annotator turned down.
    rank: tuple[int | str, ...] = ()  # Of several annotations of one text, the highest is used.

    @classmethod
    def from_tokens(cls, words: Sequence[str], *, one_sentence: bool = True) -> "Record":
        words = [word or " " for word in words]  # spaCy has no empty token.
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        tokens = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
        return cls(" ".join(words), tokens=tokens, segments=[Segment(0, one_sentence)])

    @property
    def arguments(self) -> list[Mention]:
        return [argument for event in self.triggers for argument in event.arguments or ()]

    @property
    def mentions(self) -> list[Mention]:
        return [*self.triggers, *self.arguments, *(self.entities or ())]

    def link(self, source: Mention | None, target: Mention | None, role: str) -> None:
        if source is None or target is None:
            self.lost_arguments.append("its relation names a span that the record lacks")
        elif self.links is not None:
            self.links.append(Link(source, target, role.strip()))

    def at_tokens(self, start: int, end: int) -> Range:
        """From token offsets, with an exclusive end, to characters."""
        if self.tokens and 0 <= start < end <= len(self.tokens):
            return self.tokens[start][0], self.tokens[end - 1][1]
        return NOWHERE


# A record that is yet to be read, with its file and line.
Unread = tuple[Path, int | None, Callable[[], Record] | BadRecord]


def concatenate(records: Iterable[Record]) -> Record:
    """Join tokenized sentences or windows into one document, which takes the first one's id."""
    parts = list(records)
    whole = Record("", id=parts[0].id, where=parts[0].where, file=parts[0].file)
    tokens: list[Range] = []
    texts: list[str] = []
    offset = 0

    def moved(mentions: Iterable[M], part: Record) -> Iterable[M]:
        for mention in mentions:
            if isinstance(mention, EventMention) and mention.arguments:
                mention = replace(mention, arguments=tuple(moved(mention.arguments, part)))
            by, where = 0 if mention.start < 0 else offset, mention.where or part.where
            yield replace(mention, start=mention.start + by, end=mention.end + by, where=where)

    for part in parts:
        whole.notes += part.notes
        whole.lost_arguments += part.lost_arguments
        whole.triggers += moved(part.triggers, part)
        if part.entities is not None:
            whole.entities = whole.entities or []
            whole.entities += moved(part.entities, part)
        if part.tokens:
            tokens += ((start + offset, end + offset) for start, end in part.tokens)
            whole.segments += (Segment(start + offset, one) for start, one in part.segments)
            texts.append(part.text)
            offset += len(part.text) + 1
    if all(part.parse is not None for part in parts):
        whole.parse = [arc for part in parts for arc in part.parse or ()]
    whole.text, whole.tokens = " ".join(texts), tokens
    return whole
