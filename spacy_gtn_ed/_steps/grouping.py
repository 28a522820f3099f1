"""Decide which mentions in a text tell of the same event.

Each mention is compared with the earlier events of its type and status. It joins one if they share
an argument and nothing tells them apart. A wrong merge loses an event, so doubt keeps them apart.
"""

import re
from collections import Counter, defaultdict
from itertools import product
from typing import NamedTuple

from .._events import EventMention, Events, Mention
from .phrases import Phrase, Wording, in_common, plain_role, total

# These keep the time linear in the length of a text.
MAX_CANDIDATES = 20  # The latest events of a type, which a mention may join.
MAX_ACCOUNTS = 50  # The different accounts of one event.

NEAR = 500  # Characters, over which a mention may point back in other words.

_TOLLS = {"patient", "victim", "amount"}
_SETTING = {"place", "time"}
_ANYONE = {"people", "victims"}
_ANOTHER = re.compile(
    r"\b(?:(?:an)?other|second|third|separate|similar|previous|earlier|current|latest|further|also"
    r"|again) (?:\w+ )?$",
    re.IGNORECASE,
)


class _Account(NamedTuple):
    """What one mention says about its event: its arguments, less pronouns, and its date."""

    roles: dict[str, list[Phrase]]
    traits: dict[tuple[str, str], set[str]]  # Such as the ages of its patients, by role and trait.
    date: str | None
    stem: str  # Of the trigger.
    points_back: bool
    is_headline: bool


class _Group(NamedTuple):
    members: list[int]
    accounts: list[_Account]


def group_mentions(wording: Wording, events: Events, headline_end: int) -> list[list[int]]:
    """Return each group as indices into `events`, which are in the order of the text."""
    text = wording.text
    groups: list[_Group] = []
    by_kind: dict[tuple[str, str | None], list[_Group]] = defaultdict(list)  # The latest is last.
    kinds = Counter((event.label, event.status) for event in events)
    for i, event in enumerate(events):
        if kinds[event.label, event.status] == 1:
            groups.append(_Group([i], []))
            continue
        account = _account(wording, event, event.start < headline_end)
        candidates = by_kind[event.label, event.status]
        is_new = _ANOTHER.search(text, max(0, event.start - 30), event.start)
        if is_new or (event.status or "").casefold() == "generic":
            chosen = None
        else:
            is_near = any(event.start - events[g.members[-1]].end < NEAR for g in candidates[-1:])
            chosen = _choose(account, candidates, is_near)
        if chosen is None:
            groups.append(group := _Group([], []))
        else:
            group = candidates.pop(chosen)
        group.members.append(i)
        if account not in group.accounts:
            group.accounts.append(account)
        if len(group.accounts) < MAX_ACCOUNTS:
            candidates.append(group)
            del candidates[:-MAX_CANDIDATES]
    return [group.members for group in groups]


def best_arguments(wording: Wording, choices: list[list[Mention]]) -> list[Mention]:
    """Choose which mention's arguments fill a role's cell.

    A toll wins, then the most arguments that are not pronouns, the most names and the most words.
    """

    def rank(arguments: list[Mention]) -> tuple[int, ...]:
        phrases = [phrase for a in arguments if (phrase := wording.phrase(a)).words]
        names, words = sum(p.is_name for p in phrases), sum(len(p.words) for p in phrases)
        is_toll = plain_role(arguments[0].label) in _TOLLS
        return total(phrases) if is_toll else 0, len(phrases), names, words, -len(arguments)

    return max(choices, key=rank)


def _account(wording: Wording, event: EventMention, is_headline: bool) -> _Account:
    roles, traits = defaultdict(list), defaultdict(set)
    for argument in event.arguments or ():
        for trait, value in wording.traits(argument).items():
            traits[argument.label, trait].add(value)
        if (phrase := wording.phrase(argument)).words:
            roles[plain_role(argument.label)].append(phrase)
    stem = wording.plain(event)[:4].casefold()
    points_back = wording.phrase(event).points_back
    return _Account(dict(roles), dict(traits), event.date, stem, points_back, is_headline)


def _choose(account: _Account, candidates: list[_Group], is_near: bool) -> int | None:
    """Return the index of the earlier event that a mention joins, or None if it is a new one."""
    shared = {}
    for i, group in enumerate(candidates):
        if (count := _support(account, group)) is not None:
            shared[i] = count
    if not shared:
        return None
    if most := max(shared.values()):
        best = [i for i, count in shared.items() if count == most]
        return best[0] if len(best) == 1 else None
    if (latest := len(candidates) - 1) not in shared:
        return None
    accounts = candidates[latest].accounts
    if all(other.is_headline for other in accounts):  # The story tells what its headline does.
        return latest
    goes_on = account.points_back or not account.roles  # As "the crash" does.
    return latest if goes_on and (is_near or account.stem in {a.stem for a in accounts}) else None


def _support(account: _Account, group: _Group) -> int | None:
    """Count the roles in which a mention agrees with an event. None means that they conflict."""
    agreed: set[str] = set()
    for other in group.accounts:
        if (roles := _agreement(account, other)) is None:
            return None
        # A place, a day or an agent may well have two events of a type.
        is_echo = account.stem == other.stem or other.is_headline
        if is_echo or roles - _SETTING - {"agent"}:
            agreed |= roles
    return len(agreed)


def _agreement(one: _Account, other: _Account) -> set[str] | None:
    """Return the roles in which two mentions agree, or None if they conflict."""
    if _are_others(one, other):
        return None
    both = one.roles.keys() & other.roles.keys()
    agreed = {role for role in both if in_common(one.roles[role], other.roles[role])}
    differing = both - agreed
    if one.date and other.date:
        if not (one.date.startswith(other.date) or other.date.startswith(one.date)):
            return None
        if "time" in differing and not _counts_differ(one.roles["time"], other.roles["time"]):
            differing.remove("time")  # "Yesterday" and "Monday", unlike "9 am" and "3 pm".
        if one.date == other.date:
            agreed.add("time")
    # A party may have two descriptions beside a known patient, such as that of the headline.
    patients = one.roles["patient"] + other.roles["patient"] if "patient" in agreed else []
    is_known = any(phrase.is_name or phrase.points_back for phrase in patients)
    is_story = other.is_headline and not one.is_headline
    for role in differing:
        sides = one.roles[role], other.roles[role]
        if role in _SETTING or _counts_differ(*sides):
            return None
        if all(any(phrase.is_name for phrase in side) for side in sides):
            return None
        points_back = any(all(phrase.points_back for phrase in side) for side in sides)
        is_retold = is_known or (is_story and (patients or _spells_out(*sides)))
        if not (is_retold or (points_back and role != "patient")):
            return None
    return agreed


def _spells_out(story: list[Phrase], headline: list[Phrase]) -> bool:
    """Whether a story names its headline's party, or says who its "people" are."""
    return any(p.is_name for p in story) or all(p.words & _ANYONE for p in headline)


def _are_others(one: _Account, other: _Account) -> bool:
    """Whether sex, age, a toll or a longer name tells apart two mentions that are worded alike."""
    if any(values.isdisjoint(other.traits.get(key, values)) for key, values in one.traits.items()):
        return True
    for a, b in product(one.roles.get("place", ()), other.roles.get("place", ())):
        if a.capitals != b.capitals and a.capitals[-1:] == b.capitals[-1:]:
            return True  # "Congo" and "French Congo".
    for role in _TOLLS.intersection(one.roles, other.roles):
        sizes = {phrase.size for phrase in one.roles[role] + other.roles[role]}
        if (
            None not in sizes
            and sizes != {1}
            and total(one.roles[role]) != total(other.roles[role])
        ):
            return True
    return False


def _counts_differ(*sides: list[Phrase]) -> bool:
    one, other = ({number for phrase in side for number in phrase.numbers} for side in sides)
    return bool(one and other) and one != other
