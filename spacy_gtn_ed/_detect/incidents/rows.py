"""The list of incidents: its columns, and the rows that every format and Python share."""

from collections.abc import Sequence
from typing import Any

from ..writing.rows import SEPARATOR, Row, free_name
from .reports import Listed

_LOCATION = ("region", "country", "latitude", "longitude", "precision", "geonames_id")
PARTIES = ("agent", "suspect", "patient")
_SHOWN_BY = {"status": "label", "region": "place", "country": "place"}  # They share evidence.


class IncidentTable:
    def __init__(self, keep: Sequence[str] = (), *, separate: bool = False) -> None:
        self.own_columns = ["incident", "label", "status", "score", "date", "reported", "place"]
        self.own_columns += [*_LOCATION, *PARTIES, "killed", "injured", "quote"]
        self.own_columns += ["records", "main_in", *([] if separate else ["sources"])]
        taken = {*self.own_columns, "evidence"}
        self.kept = {name: free_name(name, "input_", taken) for name in keep}
        self.columns = [*self.own_columns, *self.kept.values()]

    def cells(self, listed: Listed) -> dict[str, Any]:
        """By column, in order. An empty cell is None."""
        incident = listed.incident
        return {
            "incident": listed.id,
            "label": incident.label,
            "status": incident.status,
            "score": round(incident.score, 4),
            "date": incident.date,
            "reported": listed.reported,
            "place": incident.place,
            **{name: getattr(incident.location, name, None) for name in _LOCATION},
            **{name: SEPARATOR.join(getattr(incident, name)) or None for name in PARTIES},
            "killed": incident.killed,
            "injured": incident.injured,
            "quote": incident.quote,
            "records": [report.id for report in listed.reports],
            "main_in": list(listed.main_in),
            **({"sources": listed.sources} if "sources" in self.own_columns else {}),
            **{column: listed.reports[0].kept.get(name) for name, column in self.kept.items()},
        }

    def rows(self, listed: Listed) -> list[Row]:
        return [Row(self.cells(listed), [])]

    def line(self, listed: Listed) -> dict[str, Any]:
        """The cells, and the evidence for those that are filled."""
        cells, known, evidence = self.cells(listed), listed.incident.evidence, {}
        for column in self.own_columns:
            found = known.get(column) or known.get(_SHOWN_BY.get(column, column))
            if found and cells[column] is not None:
                evidence[column] = {
                    "words": found.words,
                    "quote": found.quote,
                    "record": found.record,
                }
        return cells | {"evidence": evidence}
