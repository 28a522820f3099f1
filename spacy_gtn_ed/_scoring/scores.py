"""The scores of triggers, arguments and status, as `evaluate --json` saves them."""

from collections.abc import Iterable, Sequence
from itertools import starmap, zip_longest
from typing import Any

import numpy as np
from spacy.tokens import Doc

from .._corpus.store import document_name
from .._errors import InputError
from .._events import DETAILS, EVENTS, Events, distinct, get_events
from .._pipe.scorer import MEASURES, Keys, argument_keys, by_label, comparable, status_keys
from .bootstrap import Counts, count, estimates, macro_f, measures, rows

CALIBRATION_BINS = 10
TASKS = ("identification", "classification")


def score(
    predicted: Iterable[Doc], gold: Iterable[Doc], *, spans_key: str = EVENTS
) -> dict[str, Any]:
    """Score `spans_key` of the predicted Docs against `spans["events"]` of the gold ones.

    The tokens may differ, but not the texts. docs/evaluating.md describes the result.
    """
    gold = list(gold)
    found = predicted_events(predicted, gold, spans_key)
    return score_events(found, [get_events(doc) for doc in gold])


def predicted_events(predicted: Iterable[Doc], gold: Sequence[Doc], spans_key: str) -> list[Events]:
    """Take the events from a stream of Docs, which must hold the gold Docs' texts in order."""
    found = []
    keys: set[str] = set()
    for index, (doc, reference) in enumerate(zip_longest(predicted, gold)):
        if doc is None or reference is None:
            raise InputError("The numbers of predicted and gold documents differ.")
        if doc.text != reference.text:
            raise InputError(
                f"The predicted and gold texts of document {document_name(reference, index)} "
                "differ, so their offsets cannot be compared."
            )
        keys.update(key for key in doc.spans if not key.endswith(DETAILS))
        found.append(get_events(doc, spans_key))
    if found and spans_key not in keys:
        written = f"It wrote {', '.join(map(repr, sorted(keys)))}: pass one as --spans-key."
        raise InputError(
            f"The pipeline wrote nothing to doc.spans[{spans_key!r}]. "
            + (written if keys else "It needs a component that finds events.")
        )
    return found


def score_events(
    predicted: Sequence[Events], gold: Sequence[Events], given: Sequence[Events] | None = None
) -> dict[str, Any]:
    """`given` is what the pipeline made of the gold triggers, if it can take them."""
    typed = map(_trigger_keys, predicted, gold)
    events = [event for doc in gold for event in set(doc)]
    return {
        "documents": len(gold),
        **rows(_count_triggers(predicted, gold)),
        "per_type": rows(_count_by_label(keys["classification"] for keys in typed)),
        "calibration": calibration(predicted, gold),
        "labelled": {
            "arguments": sum(event.arguments is not None for event in events),
            "statuses": sum(event.status is not None for event in events),
        },
        "end_to_end": _score_details(predicted, gold) if given or any(predicted) else None,
        "gold_triggers": _score_details(given, gold) if given else None,
    }


def difference(
    first: Sequence[Events], second: Sequence[Events], gold: Sequence[Events]
) -> dict[str, Any]:
    """The second system's F1 less the first's, with both scored on the same resamples."""
    return _gains(TASKS, *(_f1s(_count_triggers(system, gold)) for system in (first, second)))


def detail_difference(
    first: Sequence[Events] | None, second: Sequence[Events] | None, gold: Sequence[Events]
) -> dict[str, Any] | None:
    """The same for arguments and status, where both systems have them."""
    if first is None or second is None:
        return None
    f1s = []
    for system in (first, second):
        arguments, _, statuses = _count_details(system, gold)
        f1s.append(_f1s(arguments) | ({"status": macro_f(statuses.values())} if statuses else {}))
    gains = _gains([*MEASURES, "status"], *f1s)
    return gains if any(gains.values()) else None


def _trigger_keys(found: Events, gold: Events) -> dict[str, tuple[Keys, Keys]]:
    return {
        "identification": ({t.pieces for t in found}, {t.pieces for t in gold}),
        "classification": ({(t, t.label) for t in found}, {(t, t.label) for t in gold}),
    }


def _count_triggers(predicted: Sequence[Events], gold: Sequence[Events]) -> Counts:
    return count(map(_trigger_keys, predicted, gold)) or dict.fromkeys(TASKS, np.zeros((1, 3)))


def _count_by_label(documents: Iterable[tuple[Keys, Keys]]) -> Counts:
    return dict(sorted(count(starmap(by_label, documents)).items()))


def _count_details(predicted: Sequence[Events], gold: Sequence[Events]) -> tuple[Counts, ...]:
    """For each measure of arguments, each role and each status."""
    pairs = list(zip(predicted, gold, strict=True))
    keys = list(starmap(argument_keys, pairs)) if comparable(pairs, "arguments") else []
    roles = _count_by_label(document["ac"] for document in keys)
    return count(keys), roles, _count_by_label(starmap(status_keys, pairs))


def _score_details(predicted: Sequence[Events], gold: Sequence[Events]) -> dict[str, Any] | None:
    arguments, roles, statuses = _count_details(predicted, gold)
    if not arguments and not statuses:
        return None
    return {
        **(rows(arguments) or dict.fromkeys(MEASURES)),
        "per_role": rows(roles) or None,
        "status": estimates(f=macro_f(statuses.values())) if statuses else None,
        "per_status": rows(statuses) or None,
    }


def _f1s(counts: Counts) -> dict[str, np.ndarray]:
    return {name: measures(some)["f"] for name, some in counts.items()}


def _gains(
    names: Iterable[str], first: dict[str, np.ndarray], second: dict[str, np.ndarray]
) -> dict[str, Any]:
    return {
        name: estimates(f=np.nan_to_num(second[name]) - np.nan_to_num(first[name]))
        if name in first and name in second
        else None
        for name in names
    }


def calibration(predicted: Sequence[Events], gold: Sequence[Events]) -> dict[str, Any] | None:
    """Expected calibration error, or None unless every prediction has a score from 0 to 1."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for found, wanted in zip(predicted, map(set, gold), strict=True):
        for trigger in sorted(distinct(found)):
            if (confidence := trigger.score) is None or not 0 <= confidence <= 1:
                return None
            index = min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
            bins.setdefault(index, []).append((confidence, trigger in wanted))
    if not bins:
        return None
    table = [
        {
            "from": index / CALIBRATION_BINS,
            "to": (index + 1) / CALIBRATION_BINS,
            "predicted": len(members),
            "confidence": sum(confidence for confidence, _ in members) / len(members),
            "precision": sum(correct for _, correct in members) / len(members),
        }
        for index, members in sorted(bins.items())
    ]
    gaps = sum(row["predicted"] * abs(row["confidence"] - row["precision"]) for row in table)
    return {"error": gaps / sum(row["predicted"] for row in table), "bins": table}
