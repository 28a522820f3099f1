"""Score `gtn_event_names` from raw text, on WikiEvents, GAP, and the test parts of GUM and news."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

import spacy_gtn_ed
from scripts import coreference
from scripts.coreference import Labelled, is_right
from spacy_gtn_ed._events import get_events
from spacy_gtn_ed._steps.cleaning import SOURCE
from spacy_gtn_ed._steps.names.component import find_names, roles_of, shipped_ranker
from spacy_gtn_ed._steps.names.finding import NamedText
from spacy_gtn_ed._steps.names.ranking import Ranker
from spacy_gtn_ed._steps.order import AFTER

from .saved import RESULTS

_PRONOUNS = ("he", "him", "she", "her")


def main(corpora: Path, model: Annotated[str, typer.Option()] = "bundled") -> None:
    nlp = spacy_gtn_ed.load(model)
    nlp.select_pipes(disable=AFTER[1:])
    readers = {
        "WikiEvents": coreference.read_wikievents,
        "GUM": coreference.read_gum,
        "Our news": coreference.read_news,
    }
    scores = {
        name: _counts(nlp, [one for one in read(corpora) if one.part == "test"])
        for name, read in readers.items()
    }
    text = json.dumps({"corpora": scores, "gap": _gap(nlp, corpora)}, indent=1)
    (RESULTS / f"names-{model}.json").write_text(text + "\n", encoding="utf-8", newline="\n")
    print(text)


def _counts(nlp: Language, texts: list[Labelled]) -> dict[str, Counter[str]]:
    """A labelled mention is in a role if an argument that the model finds has the same head."""
    counts: dict[str, Counter[str]] = {"role": Counter(), "any": Counter(), "noun": Counter()}
    for one, doc in zip(texts, nlp.pipe(one.text for one in texts), strict=True):
        find, roles = doc.user_data[SOURCE].cleaned.find, roles_of(get_events(doc))
        labels = {find(*place): names for place, names in one.names.items()}
        heads = NamedText(doc, dict.fromkeys([*labels, *roles], frozenset())).head_at
        in_a_role = {heads[place] for place in roles}
        pronouns = {place: set() for place in labels if doc[heads[place]].lower_ in _PRONOUNS}
        given = {heads[place]: name for place, name in find_names(doc, pronouns | roles).items()}
        for head, names in {heads[place]: names for place, names in labels.items()}.items():
            if doc[head].lower_ in _PRONOUNS:
                kinds = ["any", "role"] if head in in_a_role else ["any"]
            else:
                kinds = ["noun"] if head in in_a_role and doc[head].tag_ == "NN" else []
            name = given.get(head)
            for kind in kinds:
                right = bool(name and is_right(name, names))
                counts[kind].update(named=int(bool(names)), given=int(bool(name)), right=int(right))
    return counts


def _gap(nlp: Language, corpora: Path) -> dict[str, float]:
    """F1 over each row's two names, as GAP scores it. The ranker is not told of those two."""
    rows = list(coreference.read_gap(corpora, "validation"))
    counts: dict[str, Counter[tuple[bool, bool]]] = {"sure": Counter(), "guess": Counter()}
    for row, doc in zip(rows, nlp.pipe(row["Text"] for row in rows), strict=True):
        start = int(row["Pronoun-offset"])
        place = doc.user_data[SOURCE].cleaned.find(start, start + len(row["Pronoun"]))
        roles = {place: set()} | roles_of(get_events(doc))
        article = NamedText(doc, roles)
        choices = Ranker(article, shipped_ranker()["weights"]).choices()
        guess = next((c.bearer.name for c in choices if c.token == article.head_at[place]), None)
        for how, name in (("sure", find_names(doc, roles)[place]), ("guess", guess)):
            for one in "AB":
                is_chosen = bool(name and is_right(name, [row[one]]))
                counts[how][is_chosen, row[f"{one}-coref"] == "TRUE"] += 1
    return {
        how: round(2 * n[True, True] / (2 * n[True, True] + n[True, False] + n[False, True]), 4)
        for how, n in counts.items()
    }


if __name__ == "__main__":
    typer.run(main)
