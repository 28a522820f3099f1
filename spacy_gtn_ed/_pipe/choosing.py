"""Which of a model's types a user has named."""

import re
from collections.abc import Sequence

from .._errors import InputError
from .._io.bad_records import printable

ALL = "all"


def named_types(
    names: Sequence[str], types: Sequence[str], usual: Sequence[str], noun: str = "type"
) -> set[str]:
    """`attack` names Conflict:Attack, `conflict` the types that start so, and `all` every type.

    A family is looked for among the `usual` types first, so it keeps its meaning as a model grows.
    """
    chosen: set[str] = set()
    for given in names:
        for name in [given] if given in types else map(str.strip, given.split(",")):
            found = _matches(name, usual) or _matches(name, types)
            if not found and name.casefold() != ALL:
                known = ", ".join(sorted(set(types))) or "none"
                raise InputError(printable(f"The model has no {noun} {name!r}. It has {known}."))
            chosen.update(found or types)
    return chosen


def _matches(name: str, types: Sequence[str]) -> list[str]:
    return [label for label in types if label == name] or [
        label
        for label in types
        if name.casefold() in (label.casefold(), *re.split("[:.]", label.casefold()))
    ]
