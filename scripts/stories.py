"""The articles whose incidents and names are labelled, with their texts. See assets/README.md."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy_gtn_ed._events import Events, Range

from .markup import read_documents
from .news_labels import ASSETS, digest, read_articles
from .scheme import FAMILY_OF
from .wikinews import read_days, read_texts


class Story(NamedTuple):
    id: str  # `scheme.part_of` gives its part.
    text: str  # As far as it was labelled.
    sentences: list[Range]
    events: Events  # In the order of the text, with labels like "Conflict:Attack".
    incidents: list[dict[str, Any]]
    aggregates: list[int]
    names: dict[Range, Range]  # From an argument to its fullest name.
    published: str | None


def read_stories(corpora: Path | None) -> list[Story]:
    """Read the invented articles and, given the folder of public corpora, those of Wikinews."""
    paths = sorted((ASSETS / "incidents").glob("*.jsonl"))
    lines = (line for path in paths for line in path.read_text("utf-8").splitlines())
    rows = {row["id"]: row for row in map(json.loads, lines)}
    stories, days = [], read_days(corpora / "news") if corpora else {}
    for id_, text, sentences, events in [*_invented(), *(_real(corpora) if corpora else ())]:
        if not (row := rows.get(id_)):
            continue
        if digest(text) != row["sha256"]:
            raise SystemExit(
                f"Error: {id_} is missing or not the text that was labelled. "
                "docs/workflows.md gives its source."
            )
        story = Story(
            id_,
            text[: sentences[-1][1]],
            sentences,
            sorted(replace(e, label=f"{FAMILY_OF[e.label]}:{e.label}") for e in events),
            row["incidents"],
            row["aggregates"],
            {(start, end): (first, after) for start, end, first, after in row["names"]},
            row.get("published") or days.get(id_),
        )
        stories.append(story)
    return stories


def _real(corpora: Path) -> Iterator[tuple[str, str, list[Range], Events]]:
    texts = read_texts(corpora / "news")
    for article in read_articles("wikinews/labels"):
        yield article.url, texts.get(article.url, ""), article.sentences, article.events


def _invented() -> Iterator[tuple[str, str, list[Range], Events]]:
    for document in read_documents(ASSETS / "articles"):
        text, sentences, events = "", [], []
        for number, sentence in enumerate(document.sentences):
            text += {0: "", 1: "\n\n"}.get(number, " ")
            shift = len(text)
            events += [e.moved(lambda a, b, n=shift: (a + n, b + n)) for e in sentence.events]
            text += sentence.text
            sentences.append((shift, len(text)))
        yield document.id, text, sentences, events
