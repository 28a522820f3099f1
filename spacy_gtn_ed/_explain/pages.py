"""The pictures and the page. The templates draw what is measured out here."""

import math
from typing import Any

from markupsafe import Markup

from .._display.html import render
from . import tables
from .layout import Route, lay_out, text_width
from .rows import Arc, Event, RolePath, Weight

_WORD_SIZE, _LABEL_SIZE, _NOTE_SIZE = 17, 11, 12
_LEVEL_HEIGHT = 21
_FULL_EFFECT = math.log(20)  # The scale is fixed, so that two pictures can be compared.
_FULL_WEIGHT = math.log(4)
_CELL = 54


def arcs_svg(events: tuple[Event, ...], paths: list[list[RolePath]]) -> str:
    panels = [_panel(event, events, own) for event, own in zip(events, paths, strict=True)]
    return render("_explain/arcs.svg", panels=panels, legend=True, no_events=tables.NO_EVENTS)


def arcs_page(events: tuple[Event, ...], paths: list[list[RolePath]]) -> str:
    """A section for each event. What is not drawn on the words is text, which can wrap."""
    sections = []
    for event, own in zip(events, paths, strict=True):
        panel = _panel(event, events, [])
        picture = render(
            "_explain/arcs.svg", panels=[panel | {"title": "", "note": ""}], legend=False
        )
        figures = tables.event_tables(event, own)
        sections.append(panel | {"picture": Markup(picture), "tables": figures})
    return render("_explain/arcs.html", sections=sections, no_events=tables.NO_EVENTS)


def weights_page(weights: tuple[Weight, ...], initial: float) -> str:
    picture, table = Markup(weights_svg(weights, initial)), tables.weight_table(weights, initial)
    return render("_explain/weights.html", picture=picture, table=table)


def _panel(event: Event, events: tuple[Event, ...], paths: list[RolePath]) -> dict[str, Any]:
    # The events of one sentence share a layout, so that their panels line up.
    label_widths: dict[tuple[int, int], float] = {}
    for other in events:
        if other.words == event.words:
            label_widths |= {
                a[:2]: max(_label_width(a), label_widths.get(a[:2], 0)) for a in other.arcs
            }
    words = [tables.shown(word) for word in event.words]
    widths = [text_width(word, _WORD_SIZE) for word in words]
    x, routes = lay_out(widths, {arc[:2]: label_widths[arc[:2]] for arc in event.arcs})
    label, note = tables.shown(event.label), _relabelling(event)
    label_width = text_width(f"{label}  0.000", _NOTE_SIZE + 1) + 22
    left, right = (
        x[event.start] - widths[event.start] / 2,
        x[event.end - 1] + widths[event.end - 1] / 2,
    )
    title = tables.shown(tables.title(event))
    texts = text_width(note, _NOTE_SIZE), text_width(title, _WORD_SIZE)
    width = max(x[-1] + widths[-1] / 2, label_width, *texts)
    chains = [_chain(event, path) for path in paths]
    return {
        "event": event,
        "title": title,
        "words": list(zip(words, x, strict=True)),
        # The strongest are drawn last, on top.
        "arcs": [_arc(arc, routes[arc[:2]]) for arc in reversed(event.arcs)],
        "trigger": (left - 7, right - left + 14),
        "label": label,
        "label_box": (
            min(max((left + right - label_width) / 2, -7), width - label_width),
            label_width,
        ),
        "note": note,
        "chains": chains,
        "width": max([width, *(chain["width"] for chain in chains)]),
        "rise": _LEVEL_HEIGHT * max((route.level for route in routes.values()), default=0),
    }


def _chain(event: Event, path: RolePath) -> dict[str, Any]:
    """A path in one line: its words with their centres, and an arrow between each two."""
    words, arrows, x = [], [], 0.0
    for i, step in enumerate([None, *path.steps]):
        if step:
            length = text_width(label := tables.shown(step.label), _LABEL_SIZE) + 22
            arrows.append((label, x, x + length) if step.down else (label, x + length, x))
            x += length
        text = event.words[step.word if step else path.origin]
        text = tables.shown(path.text if i == len(path.steps) else text)
        width = text_width(text, _NOTE_SIZE + 3) + 12
        words.append((text, x + width / 2))
        x += width
    role = f"{tables.shown(path.role)}  {path.score:.3f}"
    box = text_width(role, _NOTE_SIZE) + 18
    return {"words": words, "arrows": arrows, "role": role, "box": (x, box), "width": x + box}


def _arc(arc: Arc, route: Route) -> dict[str, Any]:
    start, end, top = route.start, route.end, -_LEVEL_HEIGHT * route.level
    bend = math.copysign(6, end - start)
    moved = abs(arc.effect) >= tables.LEAST_EFFECT
    tip = f"{tables.shown(arc.label)}: {arc.score_without:.3f} if removed"
    if arc.new_label:
        tip += f", {arc.score_relabelled:.3f} as {tables.shown(arc.new_label)}"
    return {
        "path": f"M{start:.1f} 0V{top + 6}q0 -6 {bend} -6H{end - bend:.1f}q{bend} 0 {bend} 6V-5",
        "end": end,
        "centre": ((start + end) / 2, top),
        "label": _label(arc),
        "label_width": _label_width(arc),
        "sign": math.copysign(1, arc.effect) if moved else 0,
        "strength": min(abs(arc.effect) / _FULL_EFFECT, 1) if moved else 0,
        "tip": tip,
    }


def _label(arc: Arc) -> str:
    odds = f" {tables.odds_text(arc.effect)}" if abs(arc.effect) >= tables.LEAST_EFFECT else ""
    return tables.shown(arc.label) + odds


def _label_width(arc: Arc) -> float:
    padding = 14 if abs(arc.effect) >= tables.LEAST_EFFECT else 4
    return text_width(_label(arc), _LABEL_SIZE) + padding


def _relabelling(event: Event) -> str:
    # No parser would take a full stop for an object, so that change tells little.
    arcs = [arc for arc in event.arcs if any(map(str.isalnum, event.words[arc.dependent]))]
    arc = max(arcs, key=lambda arc: tables.change(event, arc), default=None)
    if arc is None or tables.change(event, arc) < tables.LEAST_CHANGE:
        return ""
    return tables.shown(
        f"If the arc to “{event.words[arc.dependent]}” were {arc.new_label}, not {arc.label}, "
        f"the score would be {arc.score_relabelled:.3f}."
    )


def weights_svg(weights: tuple[Weight, ...], initial: float) -> str:
    columns, by_label = tables.by_label(weights)
    rows = [
        (tables.shown(label), [_cell(weight, initial) for weight in row])
        for label, row in by_label.items()
    ]
    # Model I has two columns: set its labels in blocks, side by side.
    n_rows = math.ceil(len(rows) / max(1, 8 // len(columns)))
    return render(
        "_explain/weights.svg",
        columns=columns,
        blocks=[rows[i : i + n_rows] for i in range(0, len(rows), n_rows)],
        name_width=round(max(text_width(label, _NOTE_SIZE) for label, _ in rows)) + 8,
        cell=_CELL,
        notes=tables.weight_notes(weights, initial),
    )


def _cell(weight: float, initial: float) -> tuple[str, float]:
    """The figure, and a shade from -1 (far below its start) to 1 (far above)."""
    shade = math.log(weight / initial) / _FULL_WEIGHT if weight > 0 else -1
    return tables.weight_text(weight, initial), min(max(shade, -1), 1)
