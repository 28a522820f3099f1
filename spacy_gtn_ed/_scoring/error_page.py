"""The page of one pipeline's errors, or of the places where two pipelines differ."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc

from .._corpus.store import document_name
from .._display.html import Mark, marked, render
from .._events import Events, Mention, get_events
from . import summary
from .cases import DIFFERENCE_KINDS, ERROR_KINDS, all_cases

_CONTEXT = 250  # Characters on either side, at most.
_CONFUSIONS = 10


def error_page(
    report: dict[str, Any], gold: Sequence[Doc], predictions: Sequence[Sequence[Events]]
) -> str:
    """`report` is what `evaluate --json` saves; `predictions` has an item for each pipeline."""
    rows = [
        row
        for index, (doc, *found) in enumerate(zip(gold, *predictions, strict=True))
        for row in _rows(doc, document_name(doc, index), found)
    ]
    cases: dict[str, Counter[str]] = defaultdict(Counter)  # For each type, role and status.
    for row in rows:
        cases[row["part"]].update({answer["label"] for some in row["answers"] for answer in some})
        if row["event"]:
            cases["type"][row["event"]["label"]] += 1
    confusions = Counter(row["confusion"] for row in rows if row["confusion"])
    # A trigger's kinds always show. The others show where there is a case.
    present = {row["kind"] for row in rows}
    kinds = ERROR_KINDS if len(predictions) == 1 else DIFFERENCE_KINDS
    return render(
        "_scoring/errors.html",
        report=report,
        systems=summary.systems(report),
        summary=summary,
        kinds={kind: title for kind, title in kinds.items() if ":" not in kind or kind in present},
        confusions=confusions.most_common(_CONFUSIONS),
        cases=cases,
        worst_first=lambda labels, counts: sorted(labels, key=lambda label: -counts[label]),
        rows=rows,
    )


def _rows(doc: Doc, name: str, found: Sequence[Events]) -> Iterator[dict[str, Any]]:
    text, gold = doc.text, get_events(doc)
    in_order, first = sorted({*gold}), {event: event for event in found[0]}
    starts = [event.start for event in in_order]
    breaks = [0, *(token.idx for token in doc if token.is_sent_start), len(text)]
    for case in all_cases(found, gold):
        event, part = case.event, case.kind.rpartition(":")[0] or "type"
        given = [mention for mentions in case.predicted for mention in mentions]
        involved = case.gold + given
        start, end = min(t.start for t in involved), max(t.end for t in involved)
        low, high = (min(start, event.start), max(end, event.end)) if event else (start, end)
        sentence = breaks[bisect_right(breaks, low) - 1], breaks[bisect_left(breaks, high)]
        left, right = max(sentence[0], low - _CONTEXT), min(sentence[1], high + _CONTEXT)
        nearby: Sequence[Mention] = in_order[bisect_left(starts, left) : bisect_left(starts, right)]
        predicted: Container[Mention] = first
        if event:
            nearby, predicted = event.arguments or (), first[event].arguments or ()
        marks = [
            *(Mark(t.start, t.end, "gold") for t in case.gold),
            *(Mark(t.start, t.end, "predicted") for t in given),
            *(Mark(t.start, t.end, "nearby") for t in nearby if t not in case.gold),
            *([Mark(event.start, event.end, "trigger")] if event else []),
        ]
        answers = [
            [{"label": t.label, "text": text[t.start : t.end], "score": t.score} for t in some]
            for some in (case.gold, *case.predicted)
        ]
        scores = [a["score"] for some in answers[1:] for a in some if a["score"] is not None]
        yield {
            "kind": case.kind,
            "document": name,
            "offset": start,
            "context": ("…" if left > sentence[0] else "")
            + marked(text, marks, left, right)
            + ("…" if right < sentence[1] else ""),
            "part": part,
            "event": event and {"label": event.label, "text": text[event.start : event.end]},
            "answers": answers,
            # A correct prediction lies here too, as when a span has two gold types.
            "shared": any(
                t.start < end and start < t.end and t in predicted and t not in case.gold
                for t in nearby
            ),
            "words": " ".join(text[involved[0].start : involved[0].end].casefold().split()),
            "score": max(scores, default=None),
            "confusion": f"{case.gold[0].label} → {given[0].label}"
            if case.kind == "type"
            else None,
        }
