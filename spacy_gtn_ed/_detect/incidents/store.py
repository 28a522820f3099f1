"""The articles' reports and their incidents, in one SQLite file. schema.sql gives its tables."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path

from ..._errors import InputError
from ..._incidents import incident_as_json, incident_from_json
from ..reading.fields import Fields
from ..records import InputRecord
from .combining import combine
from .joining import Joiner
from .likeness import THRESHOLD, Clues, clues_of, doubt, keys_of, support
from .reports import ArticleReport, Listed, digest_of, unread
from .rows import IncidentTable

VERSION = 1
CACHE_KB = 200_000
SAVE_EVERY = 5  # Seconds of work that a kill may undo.
_MARK = b"GTNE"  # The file's `application_id`.
_ROW_NUMBER = re.compile(r"(.*:)?\d{1,6}")
_as_json = json.JSONEncoder(separators=(",", ":"), default=str).encode


@contextmanager
def open_store(path: Path | None, fields: Fields, note: Callable[[str], None]) -> Iterator["Store"]:
    """Hold the file until the block ends. With no path, SQLite uses one that it never keeps."""
    if path and path.exists():
        with path.open("rb") as file:  # Even opening another program's database may change it.
            if (header := file.read(72)) and header[68:] != _MARK:
                raise InputError(f"{path} is not a store of `gtn-ed incidents`. Name a new file.")
    try:
        with closing(sqlite3.connect(path.absolute() if path else "", timeout=1)) as db:
            _lock(db, lambda: note(f"Waiting for another program to finish with {path}."))
            [(version,)] = db.execute("PRAGMA user_version")
            if version > VERSION:
                raise InputError(f"{path} is in format {version}. Upgrade spacy-gtn-ed to use it.")
            if not version:
                schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
                db.executescript(f"BEGIN; {schema} COMMIT;")
            db.execute(f"PRAGMA cache_size = -{CACHE_KB}")
            yield Store(db, fields, note)
    except sqlite3.DatabaseError as error:
        where = path or "the temporary folder (TMPDIR)"
        raise InputError(f"Cannot use {where}: {error}. Mend that, and run this again.") from error


def _lock(db: sqlite3.Connection, on_wait: Callable[[], None] | None) -> None:
    while True:  # SQLite's own waiting is deaf to Ctrl-C.
        try:
            db.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT;")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            on_wait = on_wait and on_wait()


class Store:
    """Articles are saved as they come, and whichever run next asks for rows joins them."""

    def __init__(self, db: sqlite3.Connection, fields: Fields, note: Callable[[str], None]) -> None:
        self._db, self._sql, self._fields, self._note = db, db.execute, fields, note
        [(self._last_before,)] = self._sql("SELECT coalesce(max(article), 0) FROM articles")
        self.keep = fields.keep or [n for (n,) in self._sql("SELECT * FROM fields ORDER BY rowid")]
        self._model = self._digest = ""
        self.added = 0

    def expect(self, model: str, digest: str) -> None:
        """Say which model reads this run's articles."""
        self._model, self._digest = f"{model} ({digest[:8]})", digest
        self._db.executemany("INSERT OR IGNORE INTO fields VALUES (?)", zip(self._fields.keep))
        for (other,) in self._sql("SELECT name FROM models WHERE digest != ?", [digest]):
            self._note(
                f"The store was made with another model, {other}, and this is {self._model}. "
                "Its articles are not read again: for that, start a new store."
            )

    def knows(self, record: InputRecord) -> bool:
        return self._has(unread(record, self._fields))

    def joined(self, articles: Iterable[ArticleReport]) -> Iterator[Listed]:
        """Add the articles, and yield the whole list."""
        self.add(articles)
        query = "SELECT incident FROM incidents ORDER BY reported, date, quote, label, incident"
        for (id,) in self._sql(query):
            reports = self._sql("SELECT report FROM reports WHERE incident = ?", [id])
            yield self._row(id, sorted(report for (report,) in reports))

    def values_of(self, column: str) -> list[str]:
        return [v for (v,) in self._sql(f"SELECT DISTINCT {column} FROM incidents") if v]

    def _has(self, article: ArticleReport) -> bool:
        """Whether it is, or once was, here. If so, its kept fields are brought up to date."""
        version = article.version
        old = self._sql("SELECT kept FROM articles WHERE version = ?", [version]).fetchone()
        given = {field: value for field, value in article.kept.items() if value is not None}
        if old and (kept := _as_json(json.loads(old[0]) | given)) != old[0]:
            self._sql("UPDATE articles SET kept = ? WHERE version = ?", (kept, version))
        return bool(old or [*self._sql("SELECT 1 FROM replaced WHERE version = ?", [version])])

    def add(self, articles: Iterable[ArticleReport]) -> None:
        saved = time.monotonic()
        for article in articles:
            if not self._has(article):
                self._add(article)
            if time.monotonic() - saved >= SAVE_EVERY:
                self._db.commit()
                saved = time.monotonic()
        self._db.commit()
        self._join(IncidentTable())

    def _join(self, table: IncidentTable) -> None:
        columns = [name for _, name, *_ in self._sql("PRAGMA table_info(incidents)")]
        save = f"INSERT OR REPLACE INTO incidents VALUES (:{', :'.join(columns)})"
        for id, reports in Joiner(self._db).changed_incidents():
            for report in reports:
                self._sql("UPDATE reports SET incident = ? WHERE report = ?", (id, report))
            listed = self._row(id, reports)
            self._sql(save, table.cells(listed) | {"is_aggregate": listed.incident.is_aggregate})
        self._db.commit()

    def _row(self, id: str, reports: list[int]) -> Listed:
        query = """SELECT id, published, version, name, kept, phrases, cells
            FROM reports JOIN articles USING (article) WHERE report = ?"""
        told = []
        for report in reports:
            [(record, published, version, name, *saved)] = self._sql(query, [report])
            kept, phrases, cells = map(json.loads, saved)
            kept = {field: kept.get(field) for field in self.keep}
            article = ArticleReport(record, published, version, kept, name=name, phrases=phrases)
            told.append((article, incident_from_json(cells)))
        return combine(id, told)

    def _add(self, new: ArticleReport) -> None:
        outdated, told = [], list(clues_of(new))
        query = "SELECT article, published, phrases FROM articles WHERE name = ?"
        for old, published, phrases in self._sql(query, [new.name]).fetchall():
            a, b = {*json.loads(phrases)}, {*new.phrases}
            is_saved = old <= self._last_before  # One run may hold two files that share ids.
            is_firm = new.name == new.id and not _ROW_NUMBER.fullmatch(new.id)
            if is_saved and published == new.published and not is_firm:
                is_firm = any(net >= THRESHOLD for net, _, _ in self._alike(old, told))
            if (is_saved and is_firm) or 2 * len(a & b) > min(len(a), len(b)):  # Or a reprint.
                if published and new.published and published > new.published:
                    self._sql("INSERT INTO replaced VALUES (?)", [new.version])
                    return
                if is_saved or (published or "") < (new.published or ""):
                    outdated.append(old)
        self.added += 1
        self._sql("INSERT OR IGNORE INTO models VALUES (?, ?)", (self._digest, self._model))
        kept, phrases = _as_json(new.kept), _as_json(new.phrases)
        row = (new.id, new.published, kept, self._model, new.name, new.version, phrases)
        number = self._sql("INSERT INTO articles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        alike = sorted(match for old in outdated for match in self._alike(old, told))
        ids = {n: id for _, n, id in alike}  # A new version inherits the old one's.
        for n, (incident, clues) in enumerate(zip(new.incidents, told, strict=True)):
            cells = _as_json(incident_as_json(incident))
            values = (number, ids.get(n), cells, _as_json(clues), _as_json(keys_of(clues)))
            insert = "INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?, ?, ?)"
            # Its number sorts by day, and is the same whenever it comes.
            report = (clues.day or 0) << 40 | int(digest_of(clues.article, incident.quote)[:10], 16)
            while not self._sql(insert, (report, *values)).rowcount:
                report += 1
        self._db.executemany("DELETE FROM articles WHERE article = ?", zip(outdated))

    def _alike(self, article: int, told: list[Clues]) -> Iterator[tuple[float, int, str]]:
        """For a saved article's like incidents: support less doubt, index in `told`, and id."""
        query = "SELECT incident, clues FROM reports WHERE article = ? AND incident IS NOT NULL"
        for (id, saved), (n, new) in product(self._sql(query, [article]), enumerate(told)):
            old = Clues(*json.loads(saved))
            if old.kind == new.kind and (strength := support(new, old)) >= THRESHOLD:
                yield strength - doubt(new, old), n, id
