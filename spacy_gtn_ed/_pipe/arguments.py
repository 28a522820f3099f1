"""Arguments and status: what a corpus teaches, the loss, and decoding. Offsets count tokens."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.strings import get_string_id  # type: ignore[attr-defined]
from spacy.tokens import Doc
from thinc.api import Model

from .._errors import InputError
from .._events import Events, Mention
from .._layers.arguments import REACH, Question, grow, start
from .._layers.features import Parses, runs, sentence_lengths
from .._layers.shim import shim_of
from .._nn.pairs import windows
from .chains import Chains
from .targets import on_tokens

_BATCH_PAIRS = 9000
_LIST_GAP = 8  # The most tokens between two items of a list.
_AND, _COMMA = numpy.array([*map(get_string_id, ("cc", "punct"))], "uint64").view("int64").tolist()

Argument = tuple[int, int, str, float]  # Start, end, role and confidence.


class Labels(NamedTuple):
    types: list[str]
    roles: list[str]
    statuses: list[str]


def prepare(model: Model, detector: Model, labels: Labels, events: Events) -> Labels:
    """Ready the model for what the events teach, and return the labels that it then has.

    It keeps its weights if `labels` already has all their roles and statuses.
    """
    seen = {(event.label, argument.label) for event in events for argument in event.arguments or ()}
    roles = sorted({role for _, role in seen})
    statuses = sorted({event.status for event in events if event.status})
    rows = (*labels.types, None)
    if (roles or statuses) and {*roles} <= {*labels.roles} and {*statuses} <= {*labels.statuses}:
        grow(model, numpy.array([[(t, role) in seen for role in labels.roles] for t in rows]))
        return labels
    shim_of(model).clear()
    if roles or statuses:  # A type has the roles that it was seen with, or any if it never was.
        labelled = {event.label for event in events if event.arguments is not None}
        allowed = [[(t, role) in seen or t not in labelled for role in roles] for t in rows]
        start(model, detector, numpy.array(allowed, dtype=bool), len(statuses))
    return labels._replace(roles=roles, statuses=statuses)


def describe(
    model: Model,
    labels: Labels,
    states: Any,
    parses: Parses,
    triggers: numpy.ndarray,
    threshold: float,
) -> Iterator[tuple[str | None, list[Argument]]]:
    """Yield each trigger's status, and its arguments."""
    low, high = windows(parses.lengths, triggers[:, 0], triggers[:, 1], model.attrs["reach"])
    for some in _batches(high - low, parses.lengths.cumsum().searchsorted(triggers[:, 0], "right")):
        near = (triggers[:, 1] > low[some].min()) & (triggers[:, 0] < high[some].max())
        pairs, roles, scores, by_status = model.predict(
            Question(states, parses, triggers[some], triggers[near])
        )
        found: list[list] = [[] for _ in roles]
        event, token, role = pairs.event.tolist(), pairs.token.tolist(), roles.tolist()
        for a, b, slot, confidence in Chains(scores, pairs.lengths).decode(threshold):
            name = labels.roles[role[event[a]][slot]]
            found[event[a]].append((token[a], token[a] + b - a, name, confidence))
        best = by_status.argmax(1).tolist() if labels.statuses else None
        for i, arguments in enumerate(found):
            kept = without_rivals(arguments, parses.dep, model.attrs["rival_threshold"])
            yield (labels.statuses[best[i]] if best else None), sorted(kept)


def _batches(pairs: numpy.ndarray, sentence: numpy.ndarray) -> Iterator[slice]:
    """A sentence's events may compete, so only one that overfills a batch alone is split."""
    bounds = numpy.flatnonzero(numpy.diff(sentence, prepend=-1, append=-1))
    for sentences, _ in runs(numpy.add.reduceat(pairs, bounds[:-1]), _BATCH_PAIRS):
        first, after = bounds[sentences.start], bounds[sentences.stop]
        for some, _ in runs(pairs[first:after], _BATCH_PAIRS):
            yield slice(first + some.start, first + some.stop)


def without_rivals(arguments: list[Argument], dep: numpy.ndarray, sure: float) -> list[Argument]:
    """A doubtful second argument in a role is mostly another event's, unless they form a list."""

    def is_listed(one: Argument, other: Argument) -> bool:
        between = dep[min(one[1], other[1]) : max(one[0], other[0])].tolist()
        return len(between) <= _LIST_GAP and (_AND in between or {*between} <= {_COMMA})

    kept: list[Argument] = []
    for one in sorted(arguments, key=lambda argument: -argument[3]):
        rivals = [other for other in kept if other[2] == one[2]] if one[3] < sure else []
        if not rivals or any(is_listed(one, other) for other in rivals):
            kept.append(one)
    return kept


def learn(
    model: Model, labels: Labels, states: Any, parses: Parses, gold: Events
) -> tuple[float, Any]:
    """Backpropagate from the gold triggers. Return the loss, and its gradient for the states."""
    taught = [e for e in gold if e.arguments is not None or e.status is not None]
    if not taught:
        return 0.0, 0.0
    triggers = as_array(taught, labels)
    answer, backprop = model.begin_update(
        Question(states, parses, triggers, as_array(gold, labels))
    )
    pairs, by_status = answer.pairs, answer.status_scores
    low, high = windows(parses.lengths, triggers[:, 0], triggers[:, 1], model.attrs["reach"])
    shifts = (pairs.row(numpy.arange(len(low)), low) - low).tolist()
    spans = {}
    for event, roles, shift, *window in zip(
        taught, answer.roles.tolist(), shifts, low, high, strict=True
    ):
        for argument, why in _sort_out(event.arguments or (), window, window):
            if why or not labels.roles:
                continue
            if (role := _index(labels.roles, argument.label, "role")) in roles:
                span = argument.start + shift, argument.end + shift, roles.index(role)
                spans[span] = (event.score and argument.score) or 1.0
            else:
                warnings.warn(
                    f"The detector cannot learn the role {argument.label!r} for {event.label!r}: "
                    "`initialize` saw no example of the two together.",
                    stacklevel=2,
                )
    labelled = numpy.array([event.arguments is not None for event in taught])[pairs.event]
    loss, d_roles = Chains(answer.role_scores, pairs.lengths).loss(spans, labelled)
    d_status = numpy.zeros_like(by_status)
    for i, event in enumerate(taught):
        if event.status and labels.statuses:
            wanted = _index(labels.statuses, event.status, "status")
            logs = by_status[i] - numpy.logaddexp.reduce(by_status[i])
            d_status[i] = numpy.exp(logs)
            d_status[i, wanted] -= 1
            loss -= float(logs[wanted])
    return loss, backprop((d_roles, d_status))


def as_array(events: Events, labels: Labels) -> numpy.ndarray:
    types = {label: i for i, label in enumerate(labels.types)}
    rows = [(event.start, event.end, types.get(event.label, len(types))) for event in events]
    return numpy.array(rows, dtype="int64").reshape(-1, 3)


def lost_arguments(doc: Doc, events: Events, reach: int = REACH) -> list[tuple[Mention, str]]:
    """The arguments that the model cannot represent, each with the reason. Takes characters."""
    if not (events := [event for event in events if event.arguments]):
        return []
    placed, lengths = on_tokens(doc, events), sentence_lengths([doc])
    first, after = numpy.array([(event.start, event.end) for event in placed]).T
    bounds = (*windows(lengths, first, after, reach), *windows(lengths, first, after, len(doc)))
    lost: list[tuple[Mention, str]] = []
    for event, moved, low, high, *sentence in zip(events, placed, *bounds, strict=True):
        original = dict(zip(moved.arguments or (), event.arguments or (), strict=True))
        lost += (
            (original[a], why) for a, why in _sort_out([*original], [low, high], sentence) if why
        )
    return lost


def _sort_out(
    arguments: Sequence[Mention], window: list[int], sentence: list[int]
) -> Iterator[tuple[Mention, str]]:
    """Yield each with why it cannot be learned, if so. Of those that overlap, the longest stays."""
    kept: list[Mention] = []
    for one in sorted(set(arguments), key=lambda a: (a.start - a.end, a)):
        if not sentence[0] <= one.start < one.end <= sentence[1]:
            yield one, "not within the trigger's sentence"
        elif not window[0] <= one.start < one.end <= window[1]:
            yield one, "too far from the trigger"
        elif any(k.label == one.label and k.start < one.end and one.start < k.end for k in kept):
            yield one, "overlaps another in the same role"
        else:
            kept.append(one)
            yield one, ""


def _index(known: list[str], label: str, kind: str) -> int:
    if label in known:
        return known.index(label)
    raise InputError(
        f"The detector was not initialized with the {kind} {label!r}. Give `initialize` an example."
    )
