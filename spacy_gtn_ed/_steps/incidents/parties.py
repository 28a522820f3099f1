"""Who did it, who is only said to have, and whom it happened to."""

from collections import defaultdict
from collections.abc import Iterator

from ..phrases import LISTS, Phrase
from .article import Article, Told
from .choosing import Option, over
from .grouping import Group, sample

CELLS = ("agent", "suspect", "patient")
MAX_PARTIES = 30  # Of an incident, which keeps the time linear in the length of a text.


class Parties:
    def __init__(self, article: Article) -> None:
        self._wording = article.wording
        self._played: dict[str, set[str]] = defaultdict(set)  # What each is, in the whole article.
        self._accused: dict[str, tuple[Told, Phrase]] = {}
        for mention in article.mentions:
            for role in ("agent", "patient"):
                for phrase in mention.roles.get(role, ()):
                    name, kind = self._name(phrase), mention.kind
                    if role == "patient" and mention.status == "actual":
                        for fate in ("accusal", "verdict"):
                            if kind in LISTS[fate]:
                                self._played[name].add(fate)
                                self._accused.setdefault(name, (mention, phrase))
                        self._played[name].update({kind} & {"die", "injure", "acquit"})
                    elif (
                        role == "agent" and kind in LISTS["offence"] and mention.status != "actual"
                    ):
                        self._played[name].add("alleged")

    def _name(self, phrase: Phrase) -> str:
        return phrase.argument.name or " ".join(self._wording.plain(phrase.argument).split())

    def options(
        self, group: Group, kind: str, is_lead: bool
    ) -> Iterator[tuple[str, bool, list[Option]]]:
        """For each party: its name, whether that is a proper name, and the cells it may fill."""
        is_offence = kind in LISTS["offence"]
        found: dict[str, list[tuple[Told, str, Phrase]]] = defaultdict(list)
        for mention in sample(group, MAX_PARTIES):
            for role in ("agent", "patient"):
                for phrase in mention.roles.get(role, ()):
                    found[self._name(phrase)].append((mention, role, phrase))
            for other in sample(mention.sentence.mentions) if is_offence else ():
                if other.kind in LISTS["accusal"] | LISTS["verdict"] and other.status == "actual":
                    for phrase in other.roles.get("patient", ()):
                        found[self._name(phrase)].append((other, "accused", phrase))
        if is_offence and is_lead:
            for name, (mention, phrase) in list(self._accused.items())[:MAX_PARTIES]:
                found[name].append((mention, "elsewhere", phrase))
        for name, places in list(found.items())[:MAX_PARTIES]:
            phrase = places[0][2]
            is_name = bool(phrase.argument.name) or phrase.is_name
            if not (is_name or phrase.words):
                continue
            played = self._played.get(name, set())
            clues = [f"name {is_name}", *over("times", len(places), 1, 2), *sorted(played)]
            clues += [f"word {word}" for word in sorted(phrase.words) if not is_name]
            for mention, role, _ in places:
                clues += [
                    f"{role} {is_offence}",
                    f"{role} {mention.status} {is_offence}",
                    f"{role} {mention.kind} {kind}",
                ]
                clues += [f"{role} {is_name} {min(mention.sentence.rank, 3)}"]
                clues += [
                    f"{role} {cue} {is_offence} {is_name}"
                    for cue in mention.sentence.cues
                    if cue in ("said", "alleged", "police", "court")
                ]
            roles = {role for _, role, _ in places}
            cells = ["patient"] if "patient" in roles else []
            doers = [(m, p) for m, role, p in places if role == "agent"]
            if is_offence and roles - {"patient"} and "acquit" not in played:
                cells.append("suspect")
            if not is_offence:
                cells += ["agent"] if doers else []
            elif "suspect" in cells and _is_fact(doers, played, is_name, phrase):
                cells.append("agent")
            clues = [*dict.fromkeys(clues), f"may be {cells}"]
            source = phrase.argument.start, phrase.argument.end
            options = [
                Option(cell, [cell, *(f"{cell}: {c}" for c in clues)], source) for cell in cells
            ]
            yield name, is_name, [Option(None, []), *options]


def _is_fact(
    doers: list[tuple[Told, Phrase]], played: set[str], is_name: bool, phrase: Phrase
) -> bool:
    """Whether the article may be stating that a party did it. No weight can overrule a no."""
    if "verdict" in played:
        return True
    if not phrase.words.isdisjoint(("suspect", "suspects", "suspected", "alleged", "accused")):
        return False
    if is_name and not played.isdisjoint(("accusal", "alleged")):
        return False
    doubts = {"alleged", "said"} if is_name else set()
    return any(m.status == "actual" and doubts.isdisjoint(m.sentence.cues) for m, _ in doers)
