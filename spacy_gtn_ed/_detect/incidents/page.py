"""The list of incidents as one self-contained page, with a map and each row's evidence."""

from collections.abc import Iterable
from typing import Any

from ..records import counted
from ..writing.page import Cells
from .reports import ArticleReport, Listed
from .rows import PARTIES, IncidentTable

_TITLES = {
    "date": "Date",
    "label": "Type",
    "status": "Status",
    "place": "Place",
    "killed": "Killed",
    "injured": "Injured",
    "records": "Articles",
    **{party: party.capitalize() for party in PARTIES},
    "score": "Score",
}


def page(listed: Iterable[Listed], table: IncidentTable) -> str:
    cells = Cells(table.columns)
    rows, articles, statuses = [], set(), set()
    for row in listed:
        told = [[int(r.id in row.main_in), *map(cells.stored, _about(r))] for r in row.reports]
        numbers = {report.id: number for number, report in enumerate(row.reports)}
        evidence = [
            [numbers.get(found.record or ""), *map(cells.stored, (cell, found.words, found.quote))]
            for cell, found in row.incident.evidence.items()
        ]
        rows.append({"cells": cells.add(table.cells(row)), "articles": told, "evidence": evidence})
        articles |= {(report.id, report.digest) for report in row.reports}
        statuses.add(row.incident.status)

    if cells.filled & {"region", "country"}:  # The page shows all three as the place.
        cells.filled.add("place")
    if statuses == {"actual"}:
        cells.filled.remove("status")
    summary = f"from {counted(len(articles), 'article')}" if rows else "There are none to list."
    data = {"roles": PARTIES, "kept": [], "rows": rows}
    return cells.render("incidents.html", summary, _TITLES, data)


def _about(report: ArticleReport) -> list[Any]:
    return [report.id, report.published, report.url, *report.kept.values()]
