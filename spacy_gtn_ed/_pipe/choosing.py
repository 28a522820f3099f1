"""Which of a model's types or statuses a user has named."""

import re
from collections.abc import Sequence

from .._errors import InputError
from .._io.bad_records import printable

_ACE = """
    be-born marry divorce injure die transport transfer-ownership transfer-money start-org merge-org
    declare-bankruptcy end-org attack demonstrate meet phone-write start-position end-position
    nominate elect arrest-jail release-parole trial-hearing charge-indict sue convict sentence fine
    execute extradite acquit appeal pardon
"""


def named_types(names: Sequence[str], types: Sequence[str], noun: str = "type") -> set[str]:
    """`attack` names Conflict:Attack, `conflict` its family, `ace` ACE's 33, and `all` any type."""
    chosen: set[str] = set()
    for given in names:
        for name in [given] if given in types else map(str.strip, given.split(",")):
            found = matches(name, types)
            if not found and name.casefold() != "all":
                known = ", ".join(sorted(set(types))) or "none"
                raise InputError(printable(f"The model has no {noun} {name!r}. It has {known}."))
            chosen.update(found)
    return chosen


def matches(name: str, types: Sequence[str]) -> list[str]:
    """A type that is itself called "all" or "ace" comes before those groups."""
    if name in types:
        return [name]
    parts = {label: re.split("[:.]", label.casefold()) for label in types}
    groups = {"all": [*parts], "ace": [t for t in parts if parts[t][-1] in _ACE.split()]}
    name = name.casefold()
    return [t for t in parts if name in (t.casefold(), *parts[t])] or groups.get(name, [])
