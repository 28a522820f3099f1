"""The events as one self-contained page."""

from collections import Counter
from collections.abc import Iterable

from .._display.html import render
from .._errors import InputError
from .records import Result, Tally

MAX_PAGE_CHARACTERS = 20_000_000

_RECORD_COST = 100  # In characters, so that a page cannot grow for ever on empty records.


def page(results: Iterable[Result]) -> str:
    kept, size = [], 0
    for result in results:
        kept.append(result)
        if (size := size + len(result.record.text) + _RECORD_COST) > MAX_PAGE_CHARACTERS:
            raise InputError(
                f"The text is over the limit of {MAX_PAGE_CHARACTERS:,} characters for one page. "
                "Write JSON lines, or give less input."
            )
    counts = Counter(event.label for result in kept for event in result.events)
    families = sorted({_family(label) for label in counts})
    return render(
        "_detect/events.html",
        results=kept,
        summary=str(Tally(len(kept), counts.total())),
        counts=counts.most_common(),
        hues={label: 360 * families.index(_family(label)) // len(families) for label in counts},
    )


def _family(label: str) -> str:
    """Related types, such as Life:Die and Life:Injure, share a colour."""
    return label.partition(":")[0]
