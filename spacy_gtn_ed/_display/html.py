"""Self-contained HTML pages. A template extends `page.html`, and every value is escaped."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


class Mark(NamedTuple):
    start: int
    end: int
    css_class: str


def render(template: str, **values: Any) -> str:
    """`_scoring/errors.html` names `errors.html` in the `templates` folder of `_scoring`."""
    owner, _, template = template.partition("/")
    folders = [PackageLoader(f"spacy_gtn_ed.{name}") for name in (owner, "_display")]
    environment = Environment(
        loader=ChoiceLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def marked(text: str, marks: Iterable[Mark], start: int, end: int) -> Markup:
    """Escape `text[start:end]`, and wrap its marked stretches in <mark>.

    Marks may cross, which elements cannot: a stretch gets the classes of all that cover it.
    """
    changes: dict[int, Counter[str]] = {start: Counter(), end: Counter()}
    for mark in marks:
        if (left := max(mark.start, start)) < (right := min(mark.end, end)):
            changes.setdefault(left, Counter())[mark.css_class] += 1
            changes.setdefault(right, Counter())[mark.css_class] -= 1
    pieces = []
    active: Counter[str] = Counter()
    for left, right in pairwise(sorted(changes)):
        active += changes[left]  # Drops the classes whose count falls to zero.
        piece = escape(text[left:right])
        if active:
            piece = Markup('<mark class="{}">{}</mark>').format(" ".join(sorted(active)), piece)
        pieces.append(piece)
    return Markup().join(pieces)
