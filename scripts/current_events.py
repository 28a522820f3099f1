"""The items of Wikipedia's daily summaries of world news, as plain sentences."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from .fetch import fetch

ARCHIVE = "current-events.tar.xz"

# A sentence's end, and then any sources, such as "(BBC News) (Reuters)".
_ITEM = re.compile(r"(?P<text>.*?[.!?][\"'”’]?)(?:[\s,]*\((?:[^()]|\([^()]*\))*\))*[\s.,]*")
_OF_WIKIPEDIA = re.compile(rb"^Source_URI: \W?Portal", re.MULTILINE)
_FEWEST_WORDS = 10  # Shorter lines are mostly the headings of topics.


def folder_in(corpora: Path) -> Path:
    """Where the archive is, or else where the files have been fetched to."""
    is_packed = (corpora / "news" / ARCHIVE).is_file()
    return corpora / "news" if is_packed else fetch("current-events", corpora)


def read_texts(folder: Path) -> dict[str, str]:
    """Return each item's text by its day and its number in that day, such as `2016-05-15#2`."""
    days = (
        yaml.load(file, yaml.CSafeLoader) for file in _files(folder) if _OF_WIKIPEDIA.search(file)
    )
    return dict(item for day in days for item in _items(day))


def _files(folder: Path) -> Iterator[bytes]:
    """There is one for each day, in the folder or in its archive."""
    if (folder / ARCHIVE).is_file():
        with tarfile.open(folder / ARCHIVE) as archive:
            yield from (archive.extractfile(one).read() for one in archive if one.isfile())
    else:
        yield from map(Path.read_bytes, sorted(folder.glob("*.yaml")))


def _items(day: dict) -> Iterator[tuple[str, str]]:
    lines = (line for topic in day["Intelligence_Payload"].values() for line in topic)
    for number, line in enumerate(lines, 1):
        match = _ITEM.fullmatch(" ".join(str(line).split()))
        if match and len(match["text"].split()) >= _FEWEST_WORDS:
            yield f"{day['Date']}#{number}", match["text"]
