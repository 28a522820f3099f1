"""Join a store's reports into incidents, working only on those that a change has touched.

The outcome depends on the reports alone, not on when they came: each is compared with a few of
those that sort before it, and each set of linked reports is then grouped as a whole.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from sqlite3 import Connection

from .likeness import THRESHOLD, Clues, doubt, filled, support
from .reports import digest_of

_INDEX = """INSERT OR IGNORE INTO keys SELECT value, report FROM reports, json_each(reports.keys)
    WHERE report IN unlinked ORDER BY 1, 2"""
_DISTURB = "INSERT OR IGNORE INTO unlinked SELECT other FROM seen_by WHERE report IN unlinked"
_LINKS = "SELECT rank, support, later, earlier FROM links WHERE later = :r OR earlier = :r"
_LIKELIEST = """SELECT other FROM sees WHERE report = ?
    GROUP BY other HAVING count(*) > 1 ORDER BY count(*) DESC, other DESC LIMIT 6"""


class Joiner:
    def __init__(self, db: Connection) -> None:
        self._sql = db.execute
        self._clues = lru_cache(10_000)(self._load)

    def changed_incidents(self) -> Iterator[tuple[str, list[int]]]:
        """Yield each one's id and reports. It must be saved before the next is asked for."""
        if not self._sql("SELECT 1 FROM unlinked UNION ALL SELECT 1 FROM ungrouped").fetchone():
            return  # Nothing is written, so a store that is read-only can be listed.
        self._sql(_INDEX)
        if self._sql("SELECT 1 FROM incidents").fetchone():
            self._sql(_DISTURB)
        for (report,) in self._sql("SELECT report FROM unlinked"):
            self._link(report)
        self._sql("DELETE FROM unlinked")
        while row := self._sql("SELECT report FROM ungrouped LIMIT 1").fetchone():
            yield from ((self._identify(group), group) for group in self._groups(row[0]))

    def _load(self, report: int) -> Clues:
        [(saved,)] = self._sql("SELECT clues FROM reports WHERE report = ?", [report])
        return Clues(*json.loads(saved))

    def _link(self, report: int) -> None:
        own, links = self._clues(report), {}
        for (earlier,) in self._sql(_LIKELIEST, [report]):
            if (other := self._clues(earlier)).article != own.article:
                strength = support(own, other)
                if strength >= THRESHOLD and (net := strength - doubt(own, other)) >= THRESHOLD:
                    links[earlier] = (strength, net + (own.is_story and other.is_story))
        for (earlier,) in [*self._sql("SELECT earlier FROM links WHERE later = ?", [report])]:
            if not links.pop(earlier, None):
                self._sql("DELETE FROM links WHERE later = ? AND earlier = ?", (report, earlier))
        for earlier, link in links.items():
            self._sql("INSERT INTO links VALUES (?, ?, ?, ?)", (report, earlier, *link))

    def _groups(self, start: int) -> list[list[int]]:
        """Follow the surest links first. What a report leaves out, its group fills in."""
        groups, links, waiting = {start: [start]}, set(), [start]
        for report in waiting:
            self._sql("DELETE FROM ungrouped WHERE report = ?", [report])
            for link in self._sql(_LINKS, {"r": report}):
                links.add(link)
                for other in {*link[2:]}.difference(groups):
                    groups[other] = [other]
                    waiting.append(other)
        known = {report: self._clues(report) for report in groups}  # By a group's first report.
        articles = {report: {clues.article} for report, clues in known.items()}
        for _, strength, *ends in sorted(links, reverse=True):
            b, a = sorted((groups[end][0] for end in ends), key=lambda r: len(groups[r]))
            sides = (filled(self._clues(end), known[groups[end][0]]) for end in ends)
            if articles[a].isdisjoint(articles[b]) and strength - doubt(*sides) >= THRESHOLD:
                known[a] = filled(known[a], known.pop(b))
                articles[a] |= articles[b]
                groups[a] += groups[b]
                groups.update(dict.fromkeys(groups[b], groups[a]))
        return [sorted(groups[report]) for report in sorted(known)]

    def _identify(self, group: list[int]) -> str:
        """An id stays with the report that came first. Of several, the oldest lives on."""
        held = """SELECT article, incident FROM reports AS own WHERE report = ?
            AND article = (SELECT min(article) FROM reports WHERE incident = own.incident)"""
        ids = [id for _, id in sorted(row for r in group for row in self._sql(held, [r]))]
        for old in ids[1:]:
            self._sql("UPDATE merged SET incident = ? WHERE incident = ?", (ids[0], old))
            self._sql("INSERT INTO merged VALUES (?, ?)", (old, ids[0]))
            self._sql("DELETE FROM incidents WHERE incident = ?", [old])
        if ids:
            return ids[0]
        id = digest_of(group[0])
        while self._sql("SELECT 1 FROM incidents WHERE incident = ?", [id]).fetchone():
            id = digest_of(id)
        self._sql("DELETE FROM merged WHERE old = ?", [id])  # It has turned out to be apart.
        return id
