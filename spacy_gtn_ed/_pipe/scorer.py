"""The scores that spaCy's commands report.

`Scorer.score_spans` leaves out predictions that do not line up with gold tokens, and skips Docs
without the key. Both would flatter the precision, so spans are matched here by their characters.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import mean
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example
from spacy.util import registry

from .._events import EventMention, Events
from .targets import aligned_spans, gold_spans, on_tokens, solid_events, solid_offsets

# TextEE's AI, AC, AI+ and AC+. Beside the argument's span and the event's type, each says whether
# the trigger's span must be right, and whether the role must.
MEASURES = {
    "ai": (False, False),
    "ac": (False, True),
    "ai_plus": (True, False),
    "ac_plus": (True, True),
}

# What chooses the best checkpoint. A score is None, and so 0, where the corpus has no such labels.
WEIGHTS = {"f": 1.0, "p": 0.0, "r": 0.0, "ac_plus_f": 1.0, "status_f": 0.25}

Keys = set[tuple[Any, ...]]  # What must match for a prediction to be right. The label comes last.
Named = dict[str, tuple[Keys, Keys]]  # A document's predicted and gold keys, by measure or label.
Pairs = Sequence[tuple[Events, Events]]  # Each document's predicted and gold events.


@registry.scorers("spacy-gtn-ed.trigger_scorer.v1")
def make_trigger_scorer() -> Callable[..., dict[str, Any]]:
    return score_triggers


def score_triggers(
    examples: Iterable[Example], *, spans_key: str, labels: Collection[str] = (), **_: Any
) -> dict[str, Any]:
    pairs, annotated = [], False
    for eg in examples:
        gold_spans(eg.reference, spans_key, labels)  # It refuses triggers under another key.
        annotated |= spans_key in eg.reference.spans
        pairs.append((solid_events(eg.predicted, spans_key), solid_events(eg.reference, spans_key)))
    tasks, types = map(_totals, trigger_keys(pairs))
    scores = {
        **tasks["classification"].to_dict(),
        **{f"id_{name}": value for name, value in tasks["identification"].to_dict().items()},
        "per_type": _table(types),
        **_score_details(pairs),
    }
    return {f"spans_{spans_key}_{k}": value if annotated else None for k, value in scores.items()}


def score_with_gold_triggers(
    examples: list[Example], key: str, predict: Callable
) -> dict[str, Any]:
    """`predict` takes Docs and their triggers, and returns their events."""
    examples = [example for example in examples if example.reference.spans.get(key)]
    docs, given = [example.predicted for example in examples], []
    for example in examples:
        spans = aligned_spans(example, list(example.reference.spans[key]))
        given.append([EventMention(span.start_char, span.end_char, span.label_) for span in spans])
    pairs = [
        (
            on_tokens(eg.predicted, found, solid_offsets(eg.predicted)),
            solid_events(eg.reference, key),
        )
        for eg, found in zip(examples, predict(docs, given), strict=True)
    ]
    return {f"spans_{key}_gold_{name}": value for name, value in _score_details(pairs).items()}


def _score_details(pairs: Pairs) -> dict[str, Any]:
    """Score the arguments and statuses. A score is None where none is labelled."""
    measures, roles, statuses = map(_totals, detail_keys(pairs))
    scores: dict[str, Any] = {
        f"{measure}_{name}": value if roles else None
        for measure in MEASURES
        for name, value in measures[measure].to_dict().items()
    }
    macro_f = mean(score.fscore for score in statuses.values()) if statuses else 0.0
    return scores | {
        "per_role": _table(roles) or None,
        "status_f": macro_f if _comparable(pairs, "status") else None,
        "per_status": _table(statuses) or None,
    }


def _totals(documents: list[Named]) -> dict[str, PRFScore]:
    totals: dict[str, PRFScore] = defaultdict(PRFScore)
    for named in documents:
        for name, (found, gold) in named.items():
            totals[name].score_set(found, gold)
    return totals


def _table(totals: dict[str, PRFScore]) -> dict[str, Any]:
    return {label: totals[label].to_dict() for label in sorted(totals)}


def trigger_keys(pairs: Pairs) -> tuple[list[Named], list[Named]]:
    """Each document's triggers by task, and by type. `gtn-ed evaluate` counts the same keys."""
    tasks: list[Named] = [
        {
            "identification": ({e.pieces for e in found}, {e.pieces for e in gold}),
            "classification": ({(e, e.label) for e in found}, {(e, e.label) for e in gold}),
        }
        for found, gold in pairs
    ]
    return tasks, [_by_label(*keys["classification"]) for keys in tasks]


def detail_keys(pairs: Pairs) -> tuple[list[Named], list[Named], list[Named]]:
    """Each document's arguments by measure and by role, and its statuses by name."""
    measures = [_argument_keys(*pair) for pair in pairs] if _comparable(pairs, "arguments") else []
    roles = [_by_label(*keys["ac"]) for keys in measures]
    return measures, roles, [_status_keys(*pair) for pair in pairs]


def _comparable(pairs: Pairs, part: str) -> bool:
    """Whether the gold events have the part, and the predicted ones do not lack it.

    Finding nothing must score 0: `spacy train` drops for good the weight of a score that is None.
    """
    found = [getattr(event, part) for events, _ in pairs for event in events]
    lacks = bool(found) and all(value is None for value in found)
    return not lacks and any(getattr(event, part) for _, gold in pairs for event in gold)


def _argument_keys(found: Events, gold: Events) -> Named:
    """For each measure, the predicted and the gold arguments of one document.

    Where the gold arguments were never labelled, predicted ones are neither right nor wrong.
    """
    labelled = {event for event in gold if event.arguments is not None}
    # AI and AC ask for no trigger, so a false one may hold an unlabelled event's arguments.
    unknown = {event.label for event in gold if event not in labelled}
    found = [e for e in found if e in labelled or e.label not in unknown]
    if gold and not labelled:
        found = []

    def keys(events: Events, trigger: bool, role: bool) -> Keys:
        return {
            (e.pieces if trigger else None, e.label, a.start, a.end, a.label if role else None)
            for e in events
            for a in e.arguments or ()
        }

    return {measure: (keys(found, *way), keys(gold, *way)) for measure, way in MEASURES.items()}


def _status_keys(found: Events, gold: Events) -> Named:
    """The predicted and the gold statuses of the triggers that are right, and have both."""
    given, wanted = ({e: e.status for e in events if e.status} for events in (found, gold))
    both = given.keys() & wanted.keys()
    return _by_label({(e, given[e]) for e in both}, {(e, wanted[e]) for e in both})


def _by_label(found: Keys, gold: Keys) -> Named:
    parts: Named = defaultdict(lambda: (set(), set()))
    for side, keys in enumerate((found, gold)):
        for key in keys:
            parts[key[-1]][side].add(key)
    return parts
