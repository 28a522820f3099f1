"""Choose the example sentences of FrameNet 1.7 that can teach most about words for events.

A teacher is slow, so each sense of a word gets a share: a large one if its frame has many words
that are triggers in our corpora, a fair one if the word itself is, and a small one otherwise.
"""

import html
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import typer
from spacy.vocab import Vocab

from spacy_gtn_ed._corpus.store import read_docs
from spacy_gtn_ed._events import EVENTS
from spacy_gtn_ed._io.atomic import atomic_file

from .wikinews import as_typed

_UNIT = re.compile(r'<lexUnit [^>]*?\bname="([^"]+)\.(\w+)"[^>]*?\bframe="([^"]+)"')
_SENTENCE = re.compile(r"<sentence ([^>]*)>\s*<text>([^<]*)</text>")
_WORDS = range(6, 41)
_SHARE_OF_ANY, _SHARE_OF_A_TRIGGER = 0.06, 0.5


class Sense(NamedTuple):
    lemma: str
    frame: str
    sentences: list[str]


def main(framenet: Path, output: Path, corpora: list[Path], sentences: int = 60_000) -> None:
    if not (files := sorted(framenet.glob("lu/*.xml"))):
        raise SystemExit(f"Error: {framenet} has no lu/*.xml. See docs/workflows.md for FrameNet.")
    senses, triggers = [*filter(None, map(read_sense, files))], trigger_lemmas(corpora)
    chosen = in_order(senses, triggers)[:sentences]
    with atomic_file(output) as path:
        path.write_text("".join(f"{line}\n" for line in chosen), encoding="utf-8")
    print(f"{len(chosen):,} sentences and {sum(len(s.split()) for s in chosen):,} words")


def read_sense(path: Path) -> Sense | None:
    """Sentences from whole documents are left out, since GENEVA is made of them."""
    xml = path.read_text("utf-8")
    if not (unit := _UNIT.search(xml)):
        return None
    texts = (text for about, text in _SENTENCE.findall(xml) if "docID" not in about)
    quoted = (re.sub("`+", "``", html.unescape(text)).replace('"', "''") for text in texts)
    typed = map(as_typed, quoted)
    return Sense(unit[1].lower(), unit[3], [text for text in typed if len(text.split()) in _WORDS])


def trigger_lemmas(corpora: list[Path]) -> set[str]:
    """Those that are triggers at least one time in ten."""
    docs = [doc for path in corpora for doc in read_docs(path, Vocab())]
    seen = Counter(token.lemma_.lower() for doc in docs for token in doc)
    marked = Counter(span[0].lemma_.lower() for doc in docs for span in doc.spans[EVENTS])
    return {lemma for lemma, count in marked.items() if 10 * count >= seen[lemma]}


def in_order(senses: list[Sense], triggers: set[str]) -> list[str]:
    """Any first part of the list gives each sense its share."""
    by_frame = defaultdict(list)
    for sense in senses:
        by_frame[sense.frame].append(sense.lemma in triggers)
    ranked = []
    for sense in senses:
        own = _SHARE_OF_A_TRIGGER if sense.lemma in triggers else _SHARE_OF_ANY
        share = max(own, min(1, 2 * fmean(by_frame[sense.frame])))
        mixed = sorted(sense.sentences, key=lambda text: crc32(text.encode()))
        ranked += (((i + 0.5) / share, text) for i, text in enumerate(mixed))
    return list(dict.fromkeys(text for _, text in sorted(ranked)))


if __name__ == "__main__":
    typer.run(main)
