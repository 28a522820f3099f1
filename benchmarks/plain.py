"""Score a model on plain sentences, each with what must and what must not be found in it.

A file has `# kind` lines, sentences, and under each sentence its indented claims:

    + Type[/Type] [status[/status]] | role=words[@N] | ...

An event that fits a `+` claim must be found, and none that fits a `-` claim. `*` is any type. An
argument fits if it covers the last of the words, and `@N` picks among repeated ones.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from spacy.language import Language

from scripts.markup import read_argument
from scripts.scheme import FAMILY_OF, STATUSES
from spacy_gtn_ed._errors import InputError
from spacy_gtn_ed._events import EventMention, Events, Mention, get_events
from spacy_gtn_ed._loading import load_detector

from .product_tables import shipped_tables

DEV, TEST = (Path(__file__).with_name(f"plain-{part}.txt") for part in ("dev", "test"))

_CLAIM = re.compile(r"([+-]) +(\S+)(?: +(\S+))? *")


class Claim(NamedTuple):
    line: str
    is_true: bool
    types: set[str]
    statuses: set[str]
    arguments: list[Mention]

    def fits(self, event: EventMention) -> bool:
        def is_found(wanted: Mention) -> bool:
            found = (one for one in event.arguments or () if one.label == wanted.label)
            return any(one.start < wanted.end <= one.end for one in found)

        is_of_kind = event.label.partition(":")[2] in self.types and event.status in self.statuses
        return is_of_kind and all(map(is_found, self.arguments))


class Case(NamedTuple):
    kind: str
    text: str
    claims: list[Claim]

    def broken(self, events: Events) -> list[Claim]:
        return [claim for claim in self.claims if any(map(claim.fits, events)) != claim.is_true]


def read(path: Path) -> list[Case]:
    cases, kind = [], ""
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("#"):
            kind = line[1:].strip()
        elif line[:1].strip():
            cases.append(Case(kind, line.strip(), []))
        elif line.strip():
            cases[-1].claims.append(_read_claim(line.strip(), cases[-1].text, f"{path}:{number}"))
    return cases


def _read_claim(line: str, text: str, where: str) -> Claim:
    head, *fields = line.split("|")
    if not (match := _CLAIM.fullmatch(head)):
        raise InputError(f"{where}: a claim starts like '+ Die actual'.")
    types = {*(FAMILY_OF if match[2] == "*" else match[2].split("/"))}
    statuses = {*(match[3].split("/") if match[3] else STATUSES)}
    if unknown := types.difference(FAMILY_OF) | statuses.difference(STATUSES):
        raise InputError(f"{where}: {min(unknown)!r} is not a type or a status.")
    arguments = [read_argument(text, field.strip(), where) for field in fields]
    return Claim(line, match[1] == "+", types, statuses, arguments)


def score(nlp: Language, path: Path, show: bool = False) -> dict[str, Counter[str]]:
    """Count each kind's sentences, those that are right, and those with something false."""
    cases, counts = read(path), defaultdict(Counter)
    for case, doc in zip(cases, nlp.pipe(case.text for case in cases), strict=True):
        broken = case.broken(get_events(doc))
        is_false = any(not claim.is_true for claim in broken)
        for kind in ("all", case.kind):
            counts[kind].update(sentences=1, right=int(not broken), false=int(is_false))
        if show and broken:
            print(case.text, *(claim.line for claim in broken), sep="\n  ")
    return dict(counts)


def main(
    model: Annotated[str, typer.Argument(help="bundled, accurate, or a pipeline's folder.")],
    sentences: Path = DEV,
) -> None:
    """Print each claim that fails, and the counts by kind: right; with something false."""
    try:
        counts = score(load_detector(model), sentences, show=True)
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None
    print(shipped_tables({model: {"plain": counts}})["shipped-plain"])


if __name__ == "__main__":
    typer.run(main)
