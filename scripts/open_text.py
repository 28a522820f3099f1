"""Write the open news text that a teacher labels: what has no labels of ours, one item a line."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import typer

from spacy_gtn_ed._io.atomic import atomic_file
from spacy_gtn_ed._io.text.cleaning import Cleaned
from spacy_gtn_ed._io.text.lines import BREAK

from . import current_events, wikinews
from .fetch import fetch
from .news_labels import LABELS, read_articles
from .scheme import part_of

_YEARS_OF_THE_REFERENCE = ("2019", "2020")


def main(corpora: Path, output: Path) -> None:
    """Wikinews comes first, and the rest in a mixed order, so any first part is a fair sample."""
    items = sorted(_world_news(corpora), key=lambda text: crc32(text.encode()))
    lines = [*_rest_of_wikinews(corpora), *items]
    with atomic_file(output) as path:
        path.write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)), encoding="utf-8")
    print(f"{len(lines):,} items and {sum(len(line.split()) for line in lines):,} words")


def _rest_of_wikinews(corpora: Path) -> Iterator[str]:
    """The paragraphs that follow the labelled ones, in articles that are not dev."""
    texts = wikinews.read_texts(fetch("news", corpora))
    for article in read_articles(LABELS["news"]):
        if part_of(article.url) != "dev":
            rest = Cleaned(texts[article.url][article.sentences[-1][1] :]).text
            yield from (line.strip() for line in rest.split(BREAK) if len(line.split()) > 5)


def _world_news(corpora: Path) -> Iterator[str]:
    labelled = {article.url for article in read_articles(LABELS["current-events"])}
    for key, text in current_events.read_texts(current_events.folder_in(corpora)).items():
        if key not in labelled and not key.startswith(_YEARS_OF_THE_REFERENCE):
            yield Cleaned(text).text.replace(BREAK, " ")


if __name__ == "__main__":
    typer.run(main)
