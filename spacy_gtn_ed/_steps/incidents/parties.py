"""Who did it, who is only said to have, and whom it happened to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..phrases import LISTS, Phrase
from .article import Article, Told
from .choosing import Option, over
from .grouping import Group, sample

MAX_PARTIES = 30  # Of an incident, which keeps the time linear in the length of a text.

_BLAMING = LISTS["offence"] | {"accident"}
_Seen = tuple[Told, str, Phrase]  # A party in a mention, with its role.


class _Party(NamedTuple):
    cell: str
    name: str
    is_name: bool  # Or it is a description.


class Parties:
    def __init__(self, article: Article) -> None:
        self._wording = article.wording
        self._played: dict[str, set[str]] = defaultdict(set)  # What each is, in the whole article.
        self._accused: list[_Seen] = []
        for mention, role, phrase in _seen(article.mentions):
            played, kind = self._played[self._name(phrase)], mention.kind
            is_held = role == "patient" and mention.status == "actual"
            is_accused = is_held and kind in LISTS["accusal"]
            is_doer = role == "agent" and kind in LISTS["offence"]
            played.update({kind} & {"die", "injure", "acquit"} if is_held else ())
            if is_accused:
                played.add("verdict" if _is_verdict(mention) else "accusal")
                self._accused.append((mention, "accused", phrase))
            if is_doer and mention.status != "actual":
                played.add("alleged")
            if (is_accused or is_doer) and phrase.is_name:  # Not just by "he" or "the teen".
                played.add("blamed by name")

    def _name(self, phrase: Phrase) -> str:
        return phrase.argument.name or " ".join(self._wording.plain(phrase.argument).split())

    def options(self, group: Group, kind: str, is_lead: bool) -> Iterator[tuple[str, list[Option]]]:
        """For each party that is no pronoun or number: its name, and the cells that it may fill."""
        is_offence, seen = kind in _BLAMING, [*_seen(sample(group, MAX_PARTIES))]
        sentences = {mention.sentence for mention in group}
        for mention, role, phrase in self._accused[:MAX_PARTIES] if is_offence else ():
            if mention.sentence in sentences or is_lead:
                seen.append((mention, role if mention.sentence in sentences else "far", phrase))
        found: dict[str, list[_Seen]] = defaultdict(list)
        for mention, role, phrase in seen:
            if phrase.argument.name or not all(map(str.isdigit, phrase.words)):
                found[self._name(phrase)].append((mention, role, phrase))
        for name, places in list(found.items())[:MAX_PARTIES]:
            phrase, played = places[0][2], self._played[name]
            is_name = any(p.argument.name or p.is_name for _, _, p in places)
            clues = [f"name {is_name}", *over("times", len(places), 1, 2), *sorted(played)]
            clues += [f"word {word}" for word in sorted(phrase.words) if not is_name]
            for m, role, _ in places:
                clues += [f"{role} {m.status} {is_offence}", f"{role} {m.kind} {kind}"]
                clues += [f"{role} {is_offence}", f"{role} {is_name} {min(m.sentence.rank, 3)}"]
                doubts = sorted(LISTS["doubts"].intersection(m.sentence.cues))
                clues += [f"{role} {cue} {is_offence} {is_name}" for cue in doubts]
            cells = _cells(places, played, is_name, kind)
            clues, source = [*dict.fromkeys(clues), f"may be {cells}"], phrase.argument.pieces[0]
            options = [
                Option(
                    _Party(cell, name, is_name), [cell, *(f"{cell}: {c}" for c in clues)], source
                )
                for cell in cells
            ]
            yield name, [Option(None, []), *options]


def by_cell(chosen: list[Option]) -> dict[str, list[Option]]:
    """A cell holds all its names, or else its likeliest description."""
    cells = defaultdict(list)
    for option in (option for option in chosen if option.value):
        cells[option.value.cell].append(option)
    return {
        cell: [o for o in own if o.value.is_name] or [max(own, key=lambda o: o.chance)]
        for cell, own in cells.items()
    }


def _seen(mentions: Group) -> Iterator[_Seen]:
    roles = ("agent", "patient")
    return ((m, role, p) for m in mentions for role in roles for p in m.roles.get(role, ()))


def _is_verdict(mention: Told) -> bool:
    """Not "a convicted felon", nor "a reward for his conviction"."""
    return mention.word in LISTS["verdict"] and mention.token.dep_ != "amod"


def _cells(places: list[_Seen], played: set[str], is_name: bool, kind: str) -> list[str]:
    """The cells that a party may fill. A wrong one can accuse, so no weight can overrule these."""
    roles = {role for _, role, _ in places}
    if kind not in _BLAMING:
        is_victim = kind in LISTS["accusal"] and "die" in played  # "An arrest in her murder".
        return sorted(roles - {"patient"} if is_victim else roles)
    cells = sorted(roles & {"patient"})
    is_cleared = "acquit" in played or all(m.status == "negated" for m, *_ in places)
    if roles == {"patient"} or is_cleared or (is_name and "blamed by name" not in played):
        return cells
    deeds = [m for m, role, p in places if role == "agent" and m.status == "actual" and p.words]
    if any(role == "accused" and _is_verdict(m) for m, role, _ in places):
        is_fact = True
    elif any(p.words & LISTS["suspect"] for _, _, p in places):
        is_fact = False
    elif is_name and "verdict" not in played:
        is_fact = not played & {"accusal", "alleged"} and "patient" not in roles
        is_fact &= any(not {"alleged", "said"} & {*m.sentence.cues} for m in deeds)
    else:
        is_fact = bool(deeds)
    return [*cells, "suspect", "agent"] if is_fact else [*cells, "suspect"]
