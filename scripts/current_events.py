"""The items of Wikipedia's daily summaries of world news, as plain sentences."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import yaml

ARCHIVE = "current-events.tar.xz"

# A sentence's end, and then any sources, such as "(BBC News) (Reuters)".
_ITEM = re.compile(r"(?P<text>.*?[.!?][\"'”’]?)(?:[\s,]*\((?:[^()]|\([^()]*\))*\))*[\s.,]*")
_FEWEST_WORDS = 10  # Shorter lines are mostly the headings of topics.


def read_texts(folder: Path) -> dict[str, str]:
    """Return each item's text by its day and its number in that day, such as `2016-05-15#2`."""
    with tarfile.open(folder / ARCHIVE) as archive:
        days = (archive.extractfile(member) for member in archive if member.isfile())
        return dict(item for day in days for item in _items(yaml.load(day, yaml.CSafeLoader)))


def _items(day: dict) -> Iterator[tuple[str, str]]:
    lines = (line for topic in day["Intelligence_Payload"].values() for line in topic)
    for number, line in enumerate(lines, 1):
        match = _ITEM.fullmatch(" ".join(str(line).split()))
        if match and len(match["text"].split()) >= _FEWEST_WORDS:
            yield f"{day['Date']}#{number}", match["text"]
