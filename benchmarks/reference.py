"""Score whole events against labels in which some events and arguments are disputed.

A disputed one is neither a miss nor a false alarm.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scripts.scheme import ACE_TYPES
from spacy_gtn_ed._events import EventMention, Events, Mention
from spacy_gtn_ed._scoring.scores import calibration

Outcome = tuple[bool, bool]  # Whether it was predicted, and whether it is labelled.


class Labelled(NamedTuple):
    text: str
    events: Events
    disputed: frozenset[tuple[Mention, ...]] = frozenset()  # An event, or an event and argument.


def read(path: Path) -> list[Labelled]:
    """From lines like those of `gtn-ed detect`."""
    texts = []
    for line in map(json.loads, path.read_text("utf-8").rstrip().split("\n")):
        events, disputed = [], set()
        for span in line["spans"]:
            found = {
                Mention(a["start"], a["end"], a["role"]): a.get("disputed")
                for a in span["arguments"]
            }
            place = span["start"], span["end"], span["label"]
            events.append(event := EventMention(*place, status=span["status"], arguments=(*found,)))
            disputed |= {(event, argument) for argument, doubted in found.items() if doubted}
            disputed |= {(event,)} if span.get("disputed") else set()
        texts.append(Labelled(line["text"], events, frozenset(disputed)))
    return texts


def prf(outcomes: Iterable[Outcome]) -> dict[str, float]:
    counts = Counter(outcomes)
    right = counts[True, True]
    predicted, labelled = right + counts[True, False], right + counts[False, True]
    wholes = {"p": predicted, "r": labelled, "f": (predicted + labelled) / 2}
    shares = {name: round(right / whole, 6) if whole else 0.0 for name, whole in wholes.items()}
    return shares | {"predicted": predicted, "labelled": labelled}


def triggers(predicted: list[Events], gold: list[Labelled]) -> dict[str, Any]:
    """The exact span and type."""
    outcomes = [
        (event.label, (event in found, event in wanted))
        for found, wanted in zip(*_undisputed(predicted, gold), strict=True)
        for event in {*found, *wanted}
    ]
    types = sorted({label for label, _ in outcomes})
    return {
        "all": prf(outcome for _, outcome in outcomes),
        "ace": prf(o for label, o in outcomes if label.partition(":")[2] in ACE_TYPES),
        "by_type": {name: prf(o for label, o in outcomes if label == name) for name in types},
    }


def whole_events(predicted: list[Events], gold: list[Labelled]) -> dict[str, Any]:
    """Arguments and status are scored on the events found. None means that it gives none."""
    found, wanted = _undisputed(predicted, gold)
    pairs = [
        (event, labelled[labelled.index(event)], text.disputed)
        for events, labelled, text in zip(found, wanted, gold, strict=True)
        for event in events
        if event in labelled
    ]
    with_roles = [pair for pair in pairs if pair[0].arguments is not None]
    statuses = [
        (a.status != "actual", b.status != "actual") for a, b, _ in pairs if a.status and b.status
    ]
    calibrated = calibration(found, wanted)
    judged = [_arguments(*pair) for pair in with_roles]
    given = [[argument for argument, _ in one if argument] for one in judged]
    right = [[argument for argument, is_gold in one if argument and is_gold] for one in judged]
    of_arguments = calibration(given, right)
    return triggers(predicted, gold) | {
        "arguments": prf((bool(a), is_gold) for one in judged for a, is_gold in one)
        if with_roles
        else None,
        "not_actual": prf(statuses) if statuses else None,
        "calibration_error": calibrated and round(calibrated["error"], 4),
        "argument_calibration_error": of_arguments and round(of_arguments["error"], 4),
    }


def in_capitals(text: str) -> str:
    return re.sub(r"\w", _capital, text)


def in_title_case(text: str) -> str:
    return re.sub(r"(?<![\w'’])\w|(?<=\W['’])\w", _capital, text)


CASES: dict[str, Callable[[str], str]] = {"capitals": in_capitals, "title_case": in_title_case}


def _capital(letter: re.Match[str]) -> str:
    return letter[0].upper()[0]  # "ß" must not move the offsets.


def _undisputed(predicted: list[Events], gold: list[Labelled]) -> Iterator[list[Events]]:
    for side in (predicted, [text.events for text in gold]):
        pairs = zip(side, gold, strict=True)
        yield [[e for e in events if (e,) not in text.disputed] for events, text in pairs]


def _arguments(
    event: EventMention, gold: EventMention, disputed: frozenset
) -> list[tuple[Mention | None, bool]]:
    """Each prediction, or None for a miss, and whether it is labelled.

    A labelled argument matches one prediction at most, and the agreed ones choose first.
    """
    left, outcomes = list(event.arguments or ()), []
    for wanted in sorted(gold.arguments or (), key=lambda a: (gold, a) in disputed):
        if match := next((found for found in left if _is_close(found, wanted)), None):
            left.remove(match)
        if (gold, wanted) not in disputed:
            outcomes.append((match, True))
    return outcomes + [(found, False) for found in left]


def _is_close(one: Mention, other: Mention) -> bool:
    """The same role, and the same last word or half of the characters that the two cover."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    covered = max(one.end, other.end) - min(one.start, other.start)
    return one.label == other.label and (one.end == other.end or 2 * shared >= covered)
