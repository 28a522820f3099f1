"""What flows through `incidents`: each article's report, and the rows that reports make."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from ..._incidents import Incident, incident_from_json
from ..._io.bad_records import printable
from ..reading.fields import Fields, stored_as
from ..records import InputRecord, Result
from ..writing.rows import Table, flat
from .wording import phrases_of, telling_words

_LINK = re.compile(r"https?://\S+", re.I)


class ArticleReport(NamedTuple):
    """All that is kept of an article."""

    id: str
    published: str | None  # An ISO day, then the time of day if that is known.
    digest: str  # Of its text.
    kept: dict[str, Any]  # Its fields, by their names in `--keep`.
    incidents: tuple[Incident, ...] = ()  # Unfiltered, with no mentions. Evidence names the id.
    name: str | None = None  # What a later version would share: its own id, or else its URL.
    words: dict[str, int] = {}  # noqa: RUF012  (It is never changed.) See wording.py for both.
    phrases: tuple[int, ...] = ()

    @property
    def version(self) -> str:
        return digest_of(self.name, self.digest, self.published)

    @property
    def url(self) -> str | None:
        links = (value for value in (*self.kept.values(), self.id) if isinstance(value, str))
        return next(filter(_LINK.fullmatch, links), None)

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"incidents": [*map(asdict, self.incidents)]}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ArticleReport":
        incidents = tuple(map(incident_from_json, saved["incidents"]))
        return cls(**saved)._replace(incidents=incidents, phrases=tuple(saved["phrases"]))


class Listed(NamedTuple):
    """A row of the list."""

    id: str
    incident: Incident  # Its cells. Each piece of evidence names its article.
    reports: tuple[ArticleReport, ...]  # Those that tell of it. The first gives the kept fields.
    main_in: tuple[str, ...]  # The ids of those whose main story it is.
    sources: int = 1  # Those that are no reprint of another.

    @property
    def reported(self) -> str | None:
        return min((r.published[:10] for r in self.reports if r.published), default=None)


class ReportLines(Table):
    """What a worker writes of an archive: each article's report, to be joined afterwards."""

    def __init__(self, fields: Fields) -> None:
        super().__init__()
        self._fields = fields

    def line(self, result: Result) -> dict[str, Any]:
        return report_of(result, self._fields).as_json()


def unread(record: InputRecord, fields: Fields) -> ArticleReport:
    """What is known of an article before a model reads it."""
    published = record.published and f"{record.published} {record.clock or ''}".strip()
    kept = {name: flat(record.fields.get(stored_as(name, fields.text))) for name in fields.keep}
    id = printable(str(flat(record.fields["id"])))
    report = ArticleReport(id, published or None, digest_of(record.text), kept)
    return report._replace(name=id if record.has_id else report.url and printable(report.url))


def report_of(result: Result, fields: Fields) -> ArticleReport:
    report, incidents = unread(result.record, fields), []
    for incident in result.incidents:
        evidence = {cell: replace(e, record=report.id) for cell, e in incident.evidence.items()}
        incidents.append(replace(incident, mentions=(), evidence=evidence))
    words, phrases = telling_words(result.visible), phrases_of(result.visible)
    return report._replace(incidents=tuple(incidents), words=words, phrases=phrases)


def digest_of(*values: object) -> str:
    """A digest of 64 bits, the same in every run."""
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=8).hexdigest()


def separately(report: ArticleReport) -> Iterator[Listed]:
    """A row for each of an article's incidents."""
    for number, incident in enumerate(report.incidents):
        main_in = (report.id,) if incident.is_main else ()
        yield Listed(digest_of(report.id, report.digest, number), incident, (report,), main_in)
