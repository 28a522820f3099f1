"""The results as rows of text, which the terminal, the pictures and the page share."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.glossary import GLOSSARY

from .._display.terminal import plain
from .rows import Arc, Event, RolePath, Weight

NO_EVENTS = "No event was found in the text."
DIRECTIONS = "Forward: a head reads its dependent. Reverse: a dependent reads its head."

LEAST_EFFECT = math.log(1.2)
LEAST_CHANGE = 0.01
MOST_ARCS = 5


class Figures(NamedTuple):
    title: str
    header: Sequence[str] = ()
    rows: Sequence[list[str]] = ()
    notes: Sequence[str] = ()


class Column(NamedTuple):
    direction: str
    path_length: int
    hop: int


def by_label(weights: Sequence[Weight]) -> tuple[list[Column], dict[str, list[float]]]:
    """Return the columns, and each label's row. The heaviest label comes first."""
    rows: dict[str, dict[Column, float]] = defaultdict(dict)
    for w in weights:
        rows[w.label][Column(w.direction, w.path_length, w.hop)] = w.weight
    columns = sorted({column for row in rows.values() for column in row})
    order = sorted(rows, key=lambda label: -sum(rows[label].values()))
    return columns, {label: [rows[label][column] for column in columns] for label in order}


def weight_text(weight: float, initial: float) -> str:
    return f"{weight:.2f}" if initial == 1 else f"{weight:.3f}"


def weight_notes(weights: Sequence[Weight], initial: float) -> list[str]:
    notes = [f"Every weight starts at {weight_text(initial, initial)}.", DIRECTIONS]
    if any(weight.hop > 1 for weight in weights):
        notes.append("Hop 2/3 is the second arc, counted from the reader, of a path of three.")
    return notes


def odds_text(effect: float) -> str:
    factor = math.exp(abs(effect))
    figure = f"{factor:.1f}" if factor < 9.95 else f"{factor:,.0f}"
    return figure if figure == "1.0" else ("×" if effect > 0 else "÷") + figure


def shown(text: str) -> str:
    """Text that a terminal and XML can both hold. A token of spaces must not vanish."""
    visible = plain(text if text.strip(" ") else text.replace(" ", "␣")[:3]).plain
    return visible.translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})


def word(event: Event, i: int) -> str:
    """A word that its sentence repeats also gets its index."""
    return shown(event.words[i]) + (f"[{i}]" if event.words.count(event.words[i]) > 1 else "")


def change(event: Event, arc: Arc) -> float:
    return abs(arc.score_relabelled - event.score)


def glossary(labels: Iterable[str | None]) -> str:
    """The labels in `spacy.explain`'s words. That function would warn of a label that it lacks."""
    known = dict.fromkeys(label for label in labels if label and label in GLOSSARY)
    return " ".join(f"{label}: {GLOSSARY[label]}." for label in known if GLOSSARY[label] != label)


def weight_table(weights: Sequence[Weight], initial: float) -> Figures:
    columns, rows = by_label(weights)
    header = [
        c.direction.title()
        if len(columns) == 2
        else f"{c.direction[0].upper()} {c.hop}/{c.path_length}"
        for c in columns
    ]
    return Figures(
        "The learned weight of each dependency label",
        ["Label", *header],
        [[label, *(weight_text(w, initial) for w in row)] for label, row in rows.items()],
        [*weight_notes(weights, initial), glossary(sorted(rows))],
    )


def title(event: Event) -> str:
    trigger = word(event, event.start) if event.end - event.start == 1 else shown(event.text)
    return f"{trigger}: {event.label}, score {event.score:.3f}"


def event_tables(event: Event, paths: Sequence[RolePath]) -> list[Figures]:
    return [event_table(event), path_table(event, paths)] if paths else [event_table(event)]


def event_table(event: Event) -> Figures:
    arcs = [arc for arc in event.arcs if abs(arc.effect) >= LEAST_EFFECT][:MOST_ARCS]
    rows = [
        [
            f"{word(event, arc.head)} → {word(event, arc.dependent)}",
            arc.label,
            odds_text(arc.effect),
            f"{arc.score_without:.3f}",
            *([arc.new_label, f"{arc.score_relabelled:.3f}"] if arc.new_label else ["", ""]),
        ]
        for arc in arcs
    ]
    header = ["Arc", "Label", "Odds", "If removed", "New label", "If relabelled"]
    note = glossary(label for arc in arcs for label in (arc.label, arc.new_label))
    notes = [note if arcs else "No single arc moves this score much.", ""]
    return Figures(title(event), header, rows, notes)


def path_table(event: Event, paths: Sequence[RolePath]) -> Figures:
    rows = []
    for path in paths:
        chain = word(event, path.origin) if path.steps else ""
        for step in path.steps:
            arrow = f"-{step.label}→" if step.down else f"←{step.label}-"
            chain += f" {shown(arrow)} {word(event, step.word)}"
        rows.append([shown(path.role), shown(path.text), f"{path.score:.3f}", chain])
    header = ["Role", "Text", "Score", "Path"]
    note = glossary(step.label for path in paths for step in path.steps)
    return Figures(f"Arguments of {shown(event.text)}", header, rows, [note, ""])
