"""Score `gtn_event_dates` on MEANTIME's time expressions."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

import spacy_gtn_ed
from spacy_gtn_ed._events import EventMention, Mention, get_events, set_events
from spacy_gtn_ed._steps.dates import DATES

from . import meantime
from .saved import RESULTS


def main(
    corpora: Path,
    errors: Annotated[bool, typer.Option(help="List dev's errors, and save nothing.")] = False,
) -> None:
    """Each time is resolved with the status of its labelled event, and again with no status."""
    nlp = spacy_gtn_ed.load()
    counts = {part: {"status": Counter(), "no_status": Counter()} for part in ("dev", "test")}
    sentences = meantime.read(corpora / meantime.FILE)
    for (_, part), article in groupby(sentences, lambda s: (s.article, s.part)):
        if errors and part != "dev":
            continue
        for name, given, value, shown in _dates(nlp, list(article)):
            wanted = as_date(value)
            counts[part][name].update(
                times=1,
                datable=int(wanted is not None),
                given=int(given is not None),
                right=int(given is not None and given == wanted),
                missed=int(given is None and wanted is not None),
            )
            if errors and name == "status" and given != wanted:
                print(given, value, shown, sep=" | ")
    print(json.dumps(counts["dev"] if errors else counts))
    if not errors:
        (RESULTS / "dates.json").write_text(json.dumps(counts, indent=1) + "\n", encoding="utf-8")


def _dates(
    nlp: Language, article: list[meantime.Sentence]
) -> Iterator[tuple[str, str | None, str, str]]:
    """Parse an article, and date an event for each time. One with no event is its own trigger."""
    doc = nlp("\n\n".join(s.text for s in article), disable=["gtn_event_detector"])
    doc._.published = article[0].published
    offset = 0
    for sentence in article:
        for time, event in sentence.times:
            trigger = event or time
            argument = Mention(offset + time.start, offset + time.end, "time")
            for name, status in (
                ("status", event and meantime.status_of(event)),
                ("no_status", None),
            ):
                place = offset + trigger.start, offset + trigger.end
                set_events(
                    doc, [EventMention(*place, "Event", status=status, arguments=(argument,))]
                )
                (dated,) = get_events(nlp.get_pipe(DATES)(doc))
                phrase = sentence.text[time.start : time.end]
                shown = f"{phrase} | {sentence.published} | {status} | {sentence.text}"
                yield name, dated.date, time.labels["value"], shown
        offset += len(sentence.text) + 2


def as_date(value: str) -> str | None:
    """The most exact day, month or year that holds a TimeML value, such as 2008 for 2008-Q3."""
    if week := re.match(r"(\d{4})-W(\d\d)", value):
        first, last = (str(date.fromisocalendar(int(week[1]), int(week[2]), day)) for day in (1, 7))
        return next((first[:n] for n in (7, 4) if first[:n] == last[:n]), None)
    found = re.match(r"\d{4}(-\d\d){0,2}", value)
    return found and found[0]


if __name__ == "__main__":
    typer.run(main)
