"""Places by their names: the shipped table, and a user's GeoNames dump."""

import gzip
import re
import unicodedata
import zipfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..._errors import InputError
from ..._io.bad_records import BadRecord
from ..._io.reading import opened
from ..._place import Place

FOLDER = Path(__file__).parents[2] / "_shipped" / "places"  # From scripts/gazetteer.py.
TOWN, DISTRICT, REGION, COUNTRY, AREA = "TDRCA"  # An area is a sea, an island or the like.
# These begin the keys that are not plain names: "#US.TX", "*FR", "=Tenn.", ",TX" and "~french".
CODE, CAPITAL, EXACT, AFTER_COMMA, DEMONYM = "#*=,~"

_BLOCK = 2048  # Bytes between the keys that a table keeps in a list.
_SHORT = {"saint": "st", "sainte": "ste", "mount": "mt", "fort": "ft"}
_PLAIN = str.maketrans("-–łøđıħ", "  lodih", ".'’‘ʼʻ`")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Entry(NamedTuple):
    id: int  # GeoNames' own, or else negative.
    name: str
    kind: str
    code: str  # Of its country and region, as far as it has them: "US.TX", "US" or "".
    latitude: float
    longitude: float
    population: int

    @property
    def country(self) -> str:
        return self.code[:2]

    @property
    def speaks_english(self) -> bool:
        return self.code[:2] in ("US", "GB", "CA", "AU", "IE", "NZ")

    def is_in(self, area: "Entry") -> bool:
        return self != area and area.code in (self.code, self.country)


Named = tuple[Entry, Iterable[str], Iterable[str]]  # With the keys of its usual and other names.
Readings = tuple[tuple[Entry, bool], ...]  # What a key may mean, and if it is the usual name.


@lru_cache(20_000)
def key_of(name: str) -> str:
    """One spelling for "Saint-Étienne" and "ST. ETIENNE"."""
    words = _ACCENTS.sub("", unicodedata.normalize("NFKD", name)).casefold().translate(_PLAIN)
    return " ".join(_SHORT.get(word, word) for word in words.split())


def pack(places: Iterable[Named]) -> list[bytes]:
    """Make two tables: ids by key, with "?" after that of another name, and entries by id."""
    ids, entries = defaultdict(list), []
    for entry, usual, others in places:
        entries.append("\t".join(map(str, entry)))
        for key, mark in (dict.fromkeys(others, "?") | dict.fromkeys(usual, "")).items():
            ids[key].append(f"{entry.id}{mark}")
    names = ["\t".join([key, *found]) for key, found in ids.items() if key]
    return ["\n".join(["", *sorted(lines), ""]).encode() for lines in (names, entries)]


class _Table:
    """Sorted lines, searched as bytes. A dict of them would take seconds to make."""

    def __init__(self, lines: bytes) -> None:
        self._lines = lines
        self._starts = [lines.rfind(b"\n", 0, i + 1) for i in range(0, len(lines) - 1, _BLOCK)]
        self._keys = [lines[i : lines.find(b"\t", i) + 1] for i in self._starts]
        self._starts.append(len(lines))

    def get(self, key: str) -> list[str]:
        wanted = f"\n{key}\t".encode(errors="replace")
        block = bisect_right(self._keys, wanted)
        start = self._lines.find(wanted, self._starts[block - 1], self._starts[block])
        if start < 0:
            return []
        end = self._lines.find(b"\n", start + 1)
        return self._lines[start + len(wanted) : end].decode().split("\t")


class Gazetteer:
    def __init__(self, tables: list[tuple[_Table, _Table]]) -> None:
        self.tables = tables
        self.find = lru_cache(10_000)(self._find)

    def _find(self, key: str) -> Readings:
        found: dict[int, tuple[Entry, bool]] = {}
        for names, entries in self.tables:
            for marked in names.get(key):
                name, kind, code, north, east, people = entries.get(number := marked.rstrip("?"))
                entry = Entry(int(number), name, kind, code, float(north), float(east), int(people))
                found.setdefault(entry.id, (entry, number == marked))
        return tuple(found.values())

    def coded(self, code: str) -> Entry | None:
        return next((entry for entry, _ in self.find(CODE + code)), None)

    def capital(self, of: Entry) -> Entry | None:
        return next((entry for entry, _ in self.find(CAPITAL + of.country)), None)

    def abbreviated(self, text: str, is_after_town: bool) -> Readings:
        return self.find(EXACT + text) or (self.find(AFTER_COMMA + text) if is_after_town else ())

    def home_of(self, demonym: str) -> Readings:
        return self.find(DEMONYM + key_of(demonym))

    def areas(self, text: str) -> list[Entry]:
        """The countries and regions that "Texas", "GA" or "Ontario, Canada" may mean."""
        found: list[Entry] = []
        for part in reversed([part.strip() for part in text.split(",")]):
            keys = key_of(part), EXACT + part, AFTER_COMMA + part, CODE + part.replace("-", ".")
            areas = [e for key in keys for e, _ in self.find(key) if e.kind in (REGION, COUNTRY)]
            found = [e for e in areas if not found or any(e.is_in(f) for f in found)] or found
        return found

    def place(self, entry: Entry) -> Place:
        region = self.coded(entry.code) if "." in entry.code else None
        precision = {TOWN: "town", COUNTRY: "country"}.get(entry.kind, "region")
        where = entry.name, region and region.name, entry.country or None
        return Place(*where, entry.latitude, entry.longitude, precision, max(entry.id, 0) or None)


@cache
def shipped() -> Gazetteer:
    files = (FOLDER / "names.tsv.gz", FOLDER / "entries.tsv.gz")
    names, entries = (_Table(gzip.decompress(file.read_bytes())) for file in files)
    return Gazetteer([(names, entries)])


def load_gazetteer(dump: str | None) -> Gazetteer:
    if dump and not Path(dump).is_file():
        raise InputError(f"There is no gazetteer file {dump}.")
    return _with_dump(Path(dump), Path(dump).stat().st_mtime_ns) if dump else shipped()


@lru_cache(1)
def _with_dump(path: Path, changed: int) -> Gazetteer:
    try:
        names, entries = pack(_read_dump(path))
        if not entries.strip():
            raise ValueError
    except (ValueError, IndexError, BadRecord, zipfile.BadZipFile):
        raise InputError(
            f"{path} is not a GeoNames dump of places, which has 19 columns between tabs. "
            "Get one, such as NG.zip, from https://download.geonames.org/export/dump/"
        ) from None
    return Gazetteer([*shipped().tables, (_Table(names), _Table(entries))])


def _read_dump(path: Path) -> Iterator[Named]:
    is_zip = path.suffix.lower() == ".zip"
    members = zipfile.Path(path).iterdir() if is_zip else ()
    inside = [member for member in members if member.name != "readme.txt"]
    with inside[0].open("rb") if is_zip else opened(path) as file:
        for row in (line.decode("utf-8-sig").split("\t") for line in file if line.strip()):
            if row[6] == "P":  # A town or a village.
                point, people = (float(row[4]), float(row[5])), int(row[14] or 0)
                entry = Entry(int(row[0]), row[1], TOWN, f"{row[8]}.{row[10]}", *point, people)
                yield entry, map(key_of, row[1:3]), other_keys(row[3].split(","))


def other_keys(names: Iterable[str]) -> list[str]:
    """Leave out airports' codes, other scripts, and machines' spellings of those."""
    keys = (key_of(name) for name in names if name[:1].isupper() and not name.isupper())
    return [key for key in keys if len(key) > 3 and key.isascii()]
