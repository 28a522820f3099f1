"""The scores of triggers, arguments and status, as `evaluate --json` saves them."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from spacy.tokens import Doc

from .._corpus.store import document_name
from .._errors import InputError
from .._events import DETAILS, Events, distinct, get_events
from .._pipe.scorer import MEASURES, Named, detail_keys, trigger_keys
from .bootstrap import Counts, count, estimates, macro_f, measures, rows

CALIBRATION_BINS = 10
TASKS = ("identification", "classification")
DETAIL_MEASURES = (*MEASURES, "status")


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
    """docs/evaluating.md describes the result.

    `given` is what the pipeline made of the gold triggers, if it can take them.
    """
    tasks, types = trigger_keys(list(zip(predicted, gold, strict=True)))
    events = [event for doc in gold for event in set(doc)]
    return {
        "documents": len(gold),
        **rows(count(tasks) or dict.fromkeys(TASKS, np.zeros((1, 3)))),
        "per_type": rows(_count_by_label(types)),
        "calibration": calibration(predicted, gold),
        "labelled": {
            "arguments": sum(event.arguments is not None for event in events),
            "statuses": sum(event.status is not None for event in events),
        },
        "end_to_end": _score_details(predicted, gold) if given or any(predicted) else None,
        "gold_triggers": _score_details(given, gold) if given else None,
    }


def _score_details(predicted: Sequence[Events], gold: Sequence[Events]) -> dict[str, Any] | None:
    by_measure, by_role, by_status = detail_keys(list(zip(predicted, gold, strict=True)))
    arguments, statuses = count(by_measure), _count_by_label(by_status)
    if not arguments and not statuses:
        return None
    return {
        **(rows(arguments) or dict.fromkeys(MEASURES)),
        "per_role": rows(_count_by_label(by_role)) or None,
        "status": estimates(f=macro_f(statuses.values())) if statuses else None,
        "per_status": rows(statuses) or None,
    }


def _count_by_label(documents: list[Named]) -> Counts:
    return dict(sorted(count(documents).items()))


def difference(
    first: Sequence[Events] | None,
    second: Sequence[Events] | None,
    gold: Sequence[Events],
    names: Sequence[str],
) -> dict[str, Any] | None:
    """The second system's F1 less the first's, with both scored on the same resamples.

    A measure is None unless both systems have it, and so is the result if that leaves none.
    """
    if first is None or second is None:
        return None
    a, b = _f1s(first, gold), _f1s(second, gold)
    gains = {
        name: estimates(f=np.nan_to_num(b[name]) - np.nan_to_num(a[name]))
        for name in names
        if name in a and name in b
    }
    return {name: gains.get(name) for name in names} if gains else None


def _f1s(predicted: Sequence[Events], gold: Sequence[Events]) -> dict[str, np.ndarray]:
    """The F1 of each measure that the system has, on the corpus and on each resample."""
    pairs = list(zip(predicted, gold, strict=True))
    tasks, _ = trigger_keys(pairs)
    arguments, _, by_status = detail_keys(pairs)
    f1s = {name: measures(some)["f"] for name, some in (count(tasks) | count(arguments)).items()}
    if statuses := _count_by_label(by_status):
        f1s["status"] = macro_f(statuses.values())
    return f1s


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
