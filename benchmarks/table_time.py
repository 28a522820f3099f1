"""Measure in one run what dates and merging add to the CPU time of `gtn-ed detect`."""

import json
import time
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from spacy_gtn_ed._detect.finder import Finder
from spacy_gtn_ed._detect.reading import read
from spacy_gtn_ed._detect.record_dates import with_dates
from spacy_gtn_ed._detect.rows import Table
from spacy_gtn_ed._detect.sources import list_sources
from spacy_gtn_ed._pipe.loading import load_detector


def main(
    articles: Annotated[Path, typer.Argument(help="Records with a text and a date.")],
    date_field: str = "date",
    model: str | None = None,
    limit: int | None = None,
) -> None:
    """The share is an upper bound: it counts all the making of rows, and no loading or writing."""
    finder = Finder(load_detector(model), ["all"])
    sources = list_sources([articles], None, typer.echo)
    records = list(islice(chain.from_iterable(map(read, sources)), limit))
    table = Table(finder.roles, merge=True)

    start = time.process_time()
    records = list(with_dates(records, date_field))
    dated = time.process_time()
    results = list(chain.from_iterable(finder.find(records)))
    found = time.process_time()
    rows = [row.cells for result in results for row in table.rows(result)]
    added = time.process_time() - found + dated - start
    figures = {
        "records": len(records),
        "mentions": len(rows) + table.repeats,
        "rows": len(rows),
        "dated_rows": sum(row["date"] is not None for row in rows),
        "share_added": round(added / (found - dated), 4),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
