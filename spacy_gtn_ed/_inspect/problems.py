"""What a corpus holds, and what in it would spoil training or scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from .._corpus.store import GOLD_ENTITIES, document_name, get_origin, read_gold
from .._events import EVENTS, get_events
from .._pipe.arguments import lost_arguments
from .._pipe.targets import MAX_TRIGGER_LENGTH, sort_out

RARE = 20
TOO_LONG = MAX_TRIGGER_LENGTH + 1  # Triggers of this many tokens or more are counted together.
# Shorter sentences, such as "Thank you.", recur by chance.
SENTENCE_WORDS = 6
# Each kind of label, and what bears it.
LABELS = {"Types": "triggers", "Roles": "arguments", "Statuses": "events"}


@dataclass
class Split:
    name: str
    counts: Counter[str] = field(default_factory=Counter)
    labels: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    lengths: Counter[int] = field(default_factory=Counter)
    parsers: set[str] = field(default_factory=set)
    # From a normalized text to the names of the documents that hold it.
    documents: dict[str, list[str]] = field(default_factory=dict)
    sentences: dict[str, list[str]] = field(default_factory=dict)
    # From "triggers" or "arguments", and a reason, to descriptions of them.
    unreachable: dict[tuple[str, str], list[str]] = field(default_factory=dict)


class Problem(NamedTuple):
    summary: str
    examples: Sequence[str] = ()


def read_split(path: Path, name: str) -> Split:
    split = Split(name)
    for index, doc in enumerate(read_gold(path)):
        _add(split, doc, document_name(doc, index))
    return split


def _add(split: Split, doc: Doc, name: str) -> None:
    # As in scoring, a span that is listed twice with the same type counts once.
    triggers = list({(s.start, s.end, s.label): s for s in doc.spans[EVENTS]}.values())
    events = list(dict.fromkeys(get_events(doc)))
    roles = [one.label for event in events for one in dict.fromkeys(event.arguments or ())]
    statuses = [event.status for event in events if event.status]
    sentences = list(doc.sents) if doc.has_annotation("SENT_START") else [doc[:]]
    split.counts.update(
        documents=1,
        without_triggers=int(not triggers),
        unparsed=int(not doc.has_annotation("DEP")),
        sentences=len(sentences),
        tokens=len(doc),
        triggers=len(triggers),
        with_arguments=sum(event.arguments is not None for event in events),
        with_status=len(statuses),
        arguments=len(roles),
        gold_entities=len(doc.spans.get(GOLD_ENTITIES, [])),
    )
    split.labels["Types"].update(span.label_ for span in triggers)
    split.labels["Roles"].update(roles)
    split.labels["Statuses"].update(statuses)
    split.lengths.update(min(len(span), TOO_LONG) for span in triggers)
    if origin := get_origin(doc):
        parser = f"{origin.parser} {origin.parser_version}"
        split.parsers.add("the input file" if origin.given_parse else parser)
    if text := _normalized(whole := doc.text):
        split.documents.setdefault(text, []).append(name)
    for sentence in sentences:
        if (text := _normalized(sentence.text)).count(" ") + 1 >= SENTENCE_WORDS:
            split.sentences.setdefault(text, []).append(name)
    for span, reason in sort_out(doc, triggers)[1]:
        where = f"{name}, character {span.start_char}: {span.label_} {_quoted(span.text)}"
        split.unreachable.setdefault(("triggers", reason), []).append(where)
    for lost, reason in lost_arguments(doc, events):
        words = _quoted(whole[lost.start : lost.end])
        where = f"{name}, character {lost.start}: {lost.label} {words}"
        split.unreachable.setdefault(("arguments", reason), []).append(where)


def problems(splits: Sequence[Split]) -> Iterator[Problem]:
    """The first split is the training set."""
    for kind in LABELS:
        yield from _label_problems(kind, splits[0], splits[1:])
    for first, second in combinations(splits, 2):
        yield from leaks(first, second)
    for split in splits:
        if repeated := [names for names in split.documents.values() if len(names) > 1]:
            yield Problem(
                f"Documents that repeat another in {split.name}: "
                f"{sum(len(names) - 1 for names in repeated):,}",
                [" = ".join(names) for names in repeated],
            )
        for (part, reason), places in split.unreachable.items():
            yield Problem(
                f"{part.capitalize()} in {split.name} that the model cannot represent ({reason}): "
                + _share(len(places), split.counts[part]),
                places,
            )
        if not split.counts["triggers"]:
            yield Problem(f"There are no triggers in {split.name}.")
        if count := split.counts["unparsed"]:
            yield Problem(
                f"Documents in {split.name} with no parse, which training needs: {count:,}"
            )
    if len(set().union(*(split.parsers for split in splits))) > 1:
        yield Problem(
            "The parses come from different sources.",
            [f"{split.name}: {', '.join(sorted(split.parsers)) or 'unknown'}" for split in splits],
        )


def _label_problems(kind: str, train: Split, others: Sequence[Split]) -> Iterator[Problem]:
    known = train.labels[kind]
    elsewhere = sum((split.labels[kind] for split in others), Counter[str]())
    if missing := [f"{t} ({n:,})" for t, n in elsewhere.most_common() if t not in known]:
        yield Problem(
            f"{kind} missing from {train.name}, which cannot be learnt: {len(missing):,}", missing
        )
    if rare := [f"{t} ({n})" for t, n in reversed(known.most_common()) if n < RARE]:
        yield Problem(
            f"{kind} with under {RARE} {LABELS[kind]} in {train.name}: {len(rare):,}", rare
        )


def leaks(first: Split, second: Split) -> Iterator[Problem]:
    where = f"of {second.name} that are also in {first.name}"
    documents, reported = [], set()
    for text, names in second.documents.items():
        if text in first.documents:
            documents += [f"{name} = {first.documents[text][0]}" for name in names]
            reported.update(names)
    if documents:
        share = _share(len(documents), second.counts["documents"])
        yield Problem(f"Documents {where}: {share}", documents)
    # The sentences of a repeated document have been reported with it.
    sentences = [
        f"{name} and {first.sentences[text][0]}: {_quoted(text)}"
        for text, names in second.sentences.items()
        if text in first.sentences
        for name in names
        if name not in reported
    ]
    if sentences:
        noun = "Other sentences" if documents else "Sentences"
        share = _share(len(sentences), second.counts["sentences"])
        yield Problem(f"{noun} {where}: {share}", sentences)


def _normalized(text: str) -> str:
    return " ".join(text.casefold().split())


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"
