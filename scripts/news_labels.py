"""Our labels of real news, which hold no text, and their union with the articles."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from spacy_gtn_ed._corpus.splits import PARTS
from spacy_gtn_ed._events import EventMention, Events, Mention, Range
from spacy_gtn_ed._io.atomic import atomic_folder

from .scheme import FAMILY_OF, part_of

ASSETS = Path(__file__).parents[1] / "assets"
LABELS = {"news": "wikinews/labels", "current-events": "current-events/*"}  # By corpus.


class Article(NamedTuple):
    url: str
    sha256: str
    sentences: list[Range]  # Those that were labelled: the article's first.
    events: Events


def read_articles(pattern: str) -> list[Article]:
    paths = sorted(ASSETS.glob(f"{pattern}.jsonl"))
    rows = (json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines())
    return [Article(**row | {"events": [_event(*e) for e in row["events"]]}) for row in rows]


def _event(start: int, end: int, label: str, status: str, arguments: list[Any]) -> EventMention:
    found = tuple(Mention(*argument) for argument in arguments)
    return EventMention(start, end, label, status=status, arguments=found)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def write_lines(articles: list[Article], texts: Mapping[str, str], output: Path) -> Path:
    """Write lines like those of `gtn-ed detect`, and beside them each part's list of ids."""
    if wrong := [a.url for a in articles if digest(texts.get(a.url, "")) != a.sha256]:
        raise SystemExit(
            f"Error: {len(wrong)} of {len(articles)} articles are missing or not the text that "
            f"was labelled, such as {wrong[0]}. docs/workflows.md gives their sources."
        )
    files = {"articles.jsonl": [json.dumps(_line(a, texts[a.url])) for a in articles]}
    files |= {f"{p}.txt": [a.url for a in articles if part_of(a.url) == p] for p in PARTS}
    with atomic_folder(output) as folder:
        for name, lines in files.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return output / "articles.jsonl"


def _line(article: Article, text: str) -> dict[str, Any]:
    def place(mention: Mention) -> dict[str, Any]:
        start, end = mention.start, mention.end
        return {"start": start, "end": end, "text": text[start:end]}

    spans = [
        place(event)
        | {"label": f"{FAMILY_OF[event.label]}:{event.label}", "status": event.status}
        | {"arguments": [{"role": a.label} | place(a) for a in event.arguments or ()]}
        for event in article.events
    ]
    return {"id": article.url, "text": text[: article.sentences[-1][1]], "spans": spans}
