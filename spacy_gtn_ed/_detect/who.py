"""Whether a name that a user asks for is one of an event's."""

import re
from collections.abc import Iterable

from .._errors import InputError
from .._steps.places.gazetteer import key_of


def checked(who: Iterable[str]) -> tuple[str, ...]:
    if not all(map(_words, who := tuple(who))):
        raise InputError("`who` takes a name, such as 'Ada Orr', and one given has no letters.")
    return who


def is_among(who: Iterable[str], names: Iterable[str | None]) -> bool:
    """Orr and Dr Ada Orr both find Ada Orr. Ada Orr finds neither Orr nor Ada Orr Jr."""
    return any(
        (asked <= name or (len(name) > 1 and name <= asked)) and not (asked ^ name) & {"jr", "sr"}
        for name in map(_words, filter(None, names))
        for asked in map(_words, who)
    )


def _words(name: str) -> set[str]:
    """With no capitals or accents."""
    return {*re.findall(r"\w+", key_of(name))}
