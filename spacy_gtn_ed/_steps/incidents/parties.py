"""Who did it, who is only said to have, and whom it happened to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..phrases import LISTS, Phrase
from .article import Article, Told
from .choosing import Option, over
from .grouping import Group, sample

MAX_PARTIES = 30  # Of an incident, which keeps the time linear in the length of a text.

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
            if role == "patient" and mention.status == "actual":
                fates = {fate for fate in ("accusal", "verdict") if kind in LISTS[fate]}
                played.update(fates, {kind} & {"die", "injure", "acquit", "convict"})
                self._accused += [(mention, "accused", phrase)] if fates else []
            elif role == "agent" and kind in LISTS["offence"] and mention.status != "actual":
                played.add("alleged")

    def _name(self, phrase: Phrase) -> str:
        return phrase.argument.name or " ".join(self._wording.plain(phrase.argument).split())

    def options(self, group: Group, kind: str, is_lead: bool) -> Iterator[tuple[str, list[Option]]]:
        """For each party that is more than a pronoun: its name, and the cells that it may fill."""
        is_offence, seen = kind in LISTS["offence"], [*_seen(sample(group, MAX_PARTIES))]
        sentences = {mention.sentence for mention in group}
        for mention, role, phrase in self._accused[:MAX_PARTIES] if is_offence else ():
            if mention.sentence in sentences or is_lead:
                seen.append((mention, role if mention.sentence in sentences else "far", phrase))
        found: dict[str, list[_Seen]] = defaultdict(list)
        for one in (one for one in seen if one[2].words or one[2].argument.name):
            found[self._name(one[2])].append(one)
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
            roles = {role for _, role, _ in places}
            cells = sorted(roles & {"patient", "agent"})
            if is_offence:
                cells = ["patient"] if "patient" in roles else []
                is_cleared = "acquit" in played or all(m.status == "negated" for m, *_ in places)
                if roles != {"patient"} and not is_cleared:
                    cells += (
                        ["suspect", "agent"] if _is_fact(places, played, is_name) else ["suspect"]
                    )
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


def _is_fact(places: list[_Seen], played: set[str], is_name: bool) -> bool:
    """Whether the article may be stating that a party did it. No weight can overrule a no."""
    deeds = [m for m, role, _ in places if role == "agent" and m.status == "actual"]
    if "verdict" in played:  # Of this crime, not of some other.
        verdicts = [m for m, role, _ in places if role == "accused" and m.kind in LISTS["verdict"]]
        return bool(verdicts or (deeds and "alleged" not in played))
    if any(p.words & LISTS["suspect"] for _, _, p in places):
        return False
    if not is_name:
        return bool(deeds)
    is_accused = played & {"accusal", "alleged"}
    return not is_accused and any(not {"alleged", "said"} & {*m.sentence.cues} for m in deeds)
