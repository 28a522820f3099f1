"""What only the list of incidents is written as: GeoJSON, its page, and its view in a terminal."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from ..._display.terminal import plain
from ..writing.files import WRITERS, Batches, Writer, as_json, open_text, write_page
from ..writing.rows import joined
from .page import page
from .reports import Listed
from .rows import IncidentTable

_HEADINGS = ("date", "place", "region", "country")
_DETAILS = ("killed", "injured", "agent", "suspect", "patient", "quote", "records")


def show(rows: Iterable[Listed], table: IncidentTable) -> None:
    console = Console()
    for cells in map(table.cells, rows):
        status = None if cells["status"] == "actual" else cells["status"]
        facts = dict.fromkeys(filter(None, [status, *map(cells.get, _HEADINGS)]))
        text = Text.assemble((plain(cells["label"]).plain, "bold cyan"), "  ")
        text.append(plain(", ".join(facts)))
        for name in (*_DETAILS, *table.kept.values()):
            if cells[name] is not None:
                value = " ".join(str(joined(cells[name])).split())
                text.append(f"\n  {plain(name).plain:8} ", "dim").append(plain(value))
        console.print(text, end="\n\n", soft_wrap=True)


def _geojson(batches: Batches, path: Path, table: IncidentTable) -> None:
    with open_text(path) as file:
        file.write('{"type": "FeatureCollection", "generator": "gtn-ed incidents", "features": [')
        for number, listed in enumerate(row for batch in batches for row in batch):
            place = listed.incident.location
            point = place and {"type": "Point", "coordinates": [place.longitude, place.latitude]}
            feature = {"type": "Feature", "id": listed.id, "geometry": point}
            file.write(",\n" if number else "\n")
            file.write(as_json(feature | {"properties": table.cells(listed)}))
        file.write("\n]}\n")


INCIDENT_WRITERS: dict[str, Writer] = {
    **{suffix: WRITERS[suffix] for suffix in (".csv", ".jsonl", ".ndjson", ".parquet")},
    ".geojson": _geojson,
    ".html": partial(write_page, page=page),
}
