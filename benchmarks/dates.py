"""Score the `date` column's rules on MEANTIME's time expressions."""

import json
import re
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from spacy_gtn_ed._steps.time_phrases import event_date

from . import meantime
from .saved import RESULTS


def main(
    corpora: Path,
    errors: Annotated[bool, typer.Option(help="List dev's errors, and save nothing.")] = False,
) -> None:
    """Each time is resolved with the status of its labelled event, and again with no status."""
    counts = {part: {"status": Counter(), "no_status": Counter()} for part in ("dev", "test")}
    for text, part, published, _, times in meantime.read(corpora / meantime.FILE):
        for time, event in times:
            phrase, wanted = text[time.start : time.end], as_date(time.labels["value"])
            for name, status in (
                ("status", event and meantime.status_of(event)),
                ("no_status", None),
            ):
                given = event_date(phrase, published, status, text)
                counts[part][name].update(
                    times=1,
                    datable=int(wanted is not None),
                    given=int(given is not None),
                    right=int(given is not None and given == wanted),
                    missed=int(given is None and wanted is not None),
                )
                if errors and (part, name) == ("dev", "status") and given != wanted:
                    print(phrase, published, status, given, time.labels["value"], text, sep=" | ")
    print(json.dumps(counts["dev"] if errors else counts))
    if not errors:
        (RESULTS / "dates.json").write_text(json.dumps(counts, indent=1) + "\n", encoding="utf-8")


def as_date(value: str) -> str | None:
    """The most exact day, month or year that holds a TimeML value, such as 2008 for 2008-Q3."""
    if week := re.match(r"(\d{4})-W(\d\d)", value):
        first, last = (str(date.fromisocalendar(int(week[1]), int(week[2]), day)) for day in (1, 7))
        return next((first[:n] for n in (7, 4) if first[:n] == last[:n]), None)
    found = re.match(r"\d{4}(-\d\d){0,2}", value)
    return found and found[0]


if __name__ == "__main__":
    typer.run(main)
