"""An incident: one occurrence in the world, however many sentences and articles tell of it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ._events import DETAILS, EventMention, get_events
from ._place import Place

if TYPE_CHECKING:
    from spacy.tokens import Doc

_STORE = "gtn_incidents"  # A group with no spans, whose attrs survive any DocBin.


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


def set_incidents(doc: "Doc", incidents: Mapping[Any, Incident]) -> None:
    """Keep them on a Doc, by the number that their mentions have as `incident`."""
    doc.spans[_STORE] = []
    doc.spans[_STORE].attrs["incidents"] = [
        (n, incident_as_json(one)) for n, one in incidents.items()
    ]


def incident_as_json(incident: Incident) -> dict[str, Any]:
    """As `asdict`, which takes longer than finding the incident."""
    cells = {name: getattr(incident, name) for name in Incident.__slots__}
    evidence = {cell: {"words": e.words, "quote": e.quote} for cell, e in incident.evidence.items()}
    return cells | {"mentions": (), "evidence": evidence}


def get_incidents(doc: "Doc") -> list[Incident]:
    """A Doc's incidents, in the order of their first mentions."""
    if _STORE not in doc.spans:
        return []
    mentions = defaultdict(list)
    for key in doc.spans:
        for event in get_events(doc, key) if key + DETAILS in doc.spans else ():
            mentions[event.incident].append(event)
    rows = doc.spans[_STORE].attrs.get("incidents", ())
    return [replace(incident_from_json(r), mentions=tuple(sorted(mentions[n]))) for n, r in rows]


def incident_from_json(saved: dict[str, Any]) -> Incident:
    """The reverse of `asdict` and `json.dumps`."""
    lists: dict[str, Any] = {k: tuple(v) for k, v in saved.items() if isinstance(v, list)}
    return replace(
        Incident(**saved | lists),
        location=saved["location"] and Place(*saved["location"]),
        evidence={cell: Evidence(**found) for cell, found in saved["evidence"].items()},
    )
