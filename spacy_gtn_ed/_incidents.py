"""An incident: one occurrence in the world, however many sentences and articles tell of it."""

from dataclasses import dataclass, field

from ._events import EventMention
from ._place import Place


@dataclass(frozen=True, slots=True)
class Evidence:
    """Where a cell came from."""

    words: str
    quote: str  # The sentence that holds them.
    record: str | None = None  # The article's id. A Doc does not know it.


@dataclass(frozen=True, kw_only=True, slots=True)
class Incident:
    """What one article says of an incident. docs/incidents.md gives each cell's rules."""

    label: str
    status: str | None
    score: float
    quote: str
    date: str | None = None  # An ISO day, month or year.
    place: str | None = None
    location: Place | None = None
    agent: tuple[str, ...] = ()
    suspect: tuple[str, ...] = ()
    patient: tuple[str, ...] = ()
    killed: int | None = None
    injured: int | None = None
    is_main: bool = False
    is_aggregate: bool = False
    mentions: tuple[EventMention, ...] = ()
    evidence: dict[str, Evidence] = field(default_factory=dict)  # By the name of the cell.
