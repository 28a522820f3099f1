"""Texts in which it is known whom some mentions stand for, in one form."""

import csv
import gzip
import json
import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from spacy_gtn_ed._events import Range

from .news_labels import ASSETS
from .scheme import part_of
from .stories import read_stories

_PARTIES = ("agent", "patient", "source", "goal")  # The roles whose names the stories give.
_IN_A_NAME = ("flat", "compound", "nmod:desc")
_BRACKET = re.compile(r"\((\d+)-([^()]*)(\))?|(\d+)\)")
_WORD = re.compile(r"\w+")


class Labelled(NamedTuple):
    id: str
    part: str  # "train", "dev" or "test".
    text: str
    names: dict[Range, list[str]]  # All that the text calls each mention's bearer. Often none.


def is_right(name: str, names: list[str]) -> bool:
    """Whether a name is part of a labelled one, or adds only a title to the fullest."""
    given, *known = ({*_WORD.findall(one.casefold())} for one in (name, *names))
    return any(given <= one for one in known) or bool(known and max(known, key=len) <= given)


def read_news(corpora: Path) -> Iterator[Labelled]:
    for story in read_stories(corpora):
        parties = [a for e in story.events for a in e.arguments or () if a.label in _PARTIES]
        names: dict[Range, list[str]] = {(a.start, a.end): [] for a in parties}
        names |= {place: [story.text[a:b]] for place, (a, b) in story.names.items()}
        yield Labelled(story.id, part_of(story.id), story.text, names)


def read_contrasts() -> Iterator[Labelled]:
    """A mark is `[mention|name]`, with nothing after the bar if the mention has no name."""
    for number, line in enumerate((ASSETS / "names.txt").read_text("utf-8").splitlines()):
        text, names = "", {}
        for before, mention, name in re.findall(r"([^[]*)(?:\[(.+?)\|(.*?)\]|$)", line):
            text += before + mention
            if mention:
                names[len(text) - len(mention), len(text)] = [name] if name else []
        yield Labelled(f"contrast-{number}", "train", text, names)


def read_gum(corpora: Path) -> Iterator[Labelled]:
    """A checksum of its id keeps a third of the documents for the test, and a sixth for dev."""
    with tarfile.open(corpora / "coreference/gum.tar.xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                id_ = Path(member.name).stem
                part = {0: "test", 1: "test", 2: "dev"}.get(zlib.crc32(id_.encode()) % 6, "train")
                yield Labelled(id_, part, *_gum_document(file.read().decode()))


def _gum_document(conllu: str) -> tuple[str, dict[Range, list[str]]]:
    """A mention is cut down to its head, and is a name if that is a proper noun."""
    text, rows, glued = "", [], range(0)
    opened, mentions, names = defaultdict(list), {}, defaultdict(list)
    for line in conllu.splitlines():
        if line.startswith("# newpar") and text:
            text = text.rstrip() + "\n\n"
        if len(cells := line.split("\t")) < 10 or "." in cells[0]:
            continue
        number, word, _, _, tag, _, head, label, _, misc = cells
        if "-" in number:  # Such as "he's", whose parts follow.
            first, last = map(int, number.split("-"))
            glued = range(first, last + ("SpaceAfter=No" in misc))
            continue
        shift = len(rows) - int(number)
        rows.append((len(text), len(text) + len(word), tag, int(head) + shift, label))
        text += word + ("" if "SpaceAfter=No" in misc or int(number) in glued else " ")
        glued = glued if int(number) + 1 in glued else range(0)
        brackets = "".join(re.findall(r"(?:^|\|)Entity=([^|]*)", misc))
        for entity, traits, is_closed, closing in _BRACKET.findall(brackets):
            if entity:
                opened[entity].append((len(rows) - 1, traits.split("-")[0]))
            if is_closed or closing:
                start, kind = opened[entity or closing].pop()
                if kind in ("person", "organization"):
                    mentions[start, len(rows)] = entity or closing
    heads = {}
    for (start, end), entity in mentions.items():
        inside = range(start, end)
        top = next(i for i in inside if rows[i][3] not in inside or rows[i][4] == "root")
        if any(rows[i][3] == top and rows[i][4] == "conj" for i in inside):
            continue
        heads[rows[top][:2]] = entity
        if rows[top][2].startswith("NNP"):
            own = [
                i for i in inside if i == top or (rows[i][3] == top and rows[i][4] in _IN_A_NAME)
            ]
            names[entity].append(text[rows[own[0]][0] : rows[own[-1]][1]])
    return text, {place: names[entity] for place, entity in heads.items()}


def read_gap(corpora: Path, name: str) -> Iterator[dict[str, str]]:
    with gzip.open(corpora / f"coreference/gap-{name}.tsv.gz", "rt", encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def read_gap_development(corpora: Path) -> Iterator[Labelled]:
    """Where neither of a row's two names is right, a third may be, so the row is left out."""
    for row in read_gap(corpora, "development"):
        start = int(row["Pronoun-offset"])
        if names := [row[one] for one in "AB" if row[f"{one}-coref"] == "TRUE"]:
            place = start, start + len(row["Pronoun"])
            yield Labelled(row["ID"], "train", row["Text"], {place: names})


def read_wikievents(corpora: Path) -> Iterator[Labelled]:
    """It does not say which mentions are names, so those with a capital inside a sentence are."""
    folder = corpora / "wikievents"
    chains = {row["doc_key"]: row["clusters"] for row in _lines(folder / "coref-dev.jsonlines.gz")}
    for row in _lines(folder / "dev.jsonl.gz"):
        sentences = [sentence for _, sentence in row["sentences"]]
        starts = accumulate((len(sentence) + 2 for sentence in sentences), initial=0)
        tokens = []
        for (words, sentence), start in zip(row["sentences"], starts, strict=False):
            position = 0
            for word, _, _ in words:
                position = max(sentence.find(word, position), position)
                tokens.append((start + position, start + (position := position + len(word))))
        text = "\n\n".join(sentences)
        places = {
            mention["id"]: (tokens[mention["start"]][0], tokens[mention["end"] - 1][1])
            for mention in row["entity_mentions"]
            if mention["entity_type"] in ("PER", "ORG")
        }
        names: dict[Range, list[str]] = {place: [] for place in places.values()}
        for chain in chains[row["doc_id"]]:
            own = [places[id_] for id_ in chain if id_ in places]
            words = [text[start:end] for start, end in own]
            found = [w for w in words if not w.islower() and not _is_common(w, text)]
            names |= dict.fromkeys(own, found)
        yield Labelled(row["doc_id"], "test", text, names)


def _is_common(word: str, text: str) -> bool:
    pronouns = ("i", "he", "his", "she", "her", "we", "our", "they", "their", "it", "my", "you")
    return (
        word.lower() in pronouns or f" {word.lower()} " in text or not any(map(str.isupper, word))
    )


def _lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]
