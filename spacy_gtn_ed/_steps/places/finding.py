"""Find the words that may name a place, and judge from their neighbours how likely that is."""

import tomllib
from dataclasses import dataclass
from itertools import takewhile
from types import SimpleNamespace

from spacy.tokens import Doc

from ..._events import PARTS
from ..._io.text.parts import BYLINE, DATELINE
from ..._io.text.words import OPEN_WORDS, is_common
from ..cleaning import text_of
from .gazetteer import COUNTRY, DISTRICT, FOLDER, REGION, TOWN, Entry, Gazetteer, Readings, key_of

_LISTS = tomllib.loads((FOLDER / "cues.toml").read_text("utf-8"))
CUES = SimpleNamespace(**{name: frozenset(words.split()) for name, words in _LISTS.items()})
_LANDS = CUES.towns | CUES.regions | CUES.divisions | CUES.lands
_KINDS = _LANDS | CUES.quarters
_INSIDE = CUES.inside | CUES.directions
_BEFORE = _INSIDE | CUES.prepositions | CUES.calendar | {"the", "a", "an"}
_OF = _KINDS | _INSIDE
_AFTER = _KINDS | CUES.locals
_WITHIN = _KINDS | CUES.joiners
_LONGEST = 7  # Tokens in a name.

# A name's doubt is the number of digits that a place's population needs to outweigh it.
SURE, LIKELY, POSSIBLE, BARE, UNLIKELY, NEVER = 1.0, 2.3, 3.3, 3.9, 5.5, 20.0
_BY_ENTITY = {"GPE": -0.5, "PERSON": 0.7, "ORG": 0.3}


@dataclass(slots=True)
class Name:
    start: int  # In tokens.
    end: int
    readings: Readings
    doubt: float = BARE
    area: "Name | None" = None  # The "Texas" of "Paris, Texas".
    is_place: bool = True  # "French" and "the Houston Chronicle" only hint at the setting.
    key: int = 0  # Shared by the uses of one name, even if an area narrows their readings.
    is_narrowed: bool = False
    is_dateline: bool = False
    acts: bool = False  # "Barcelona signed him" is about a team, a company or a government.
    capital_of: str = ""  # For the word "capital": the "last" name, the "nation", or just "the".


class Finder:
    """One Doc's words. Each list ends in blanks, so that every word has neighbours."""

    def __init__(self, doc: Doc, gazetteer: Gazetteer) -> None:
        self._doc, self._gazetteer, self._text = doc, gazetteer, text_of(doc)
        index, length, opens = doc.to_array(["IDX", "LENGTH", "SENT_START"]).T
        self._offsets = [*zip(index.tolist(), (index + length).tolist(), strict=True)]
        self._words = [self._text[start:end] for start, end in self._offsets] + [""] * 5
        self._lower = [*map(str.lower, self._words)]
        cased = enumerate(zip(self._words, self._lower, strict=True))
        self._marked = [i for i, (word, lower) in cased if word != lower or word == "capital"]
        self._starts = {0, len(doc), *(opens == 1).nonzero()[0].tolist()}
        self._parts = {i: p.label_ for p in doc.spans.get(PARTS, ()) for i in range(p.start, p.end)}

    def names(self) -> list[Name]:
        names: list[Name] = []
        for i in self._marked:
            last = names[-1] if names else None
            if (last and i < last.end) or self._parts.get(i) == BYLINE:
                continue
            if self._words[i][0].isupper() and (name := self._longest(i, last)):
                if last and self._is_after(last, i) and areas_in(name.readings):
                    last.area = name
                name.key = hash(name.readings)
                names.append(name)
            elif self._lower[i] == "capital" and (owner := self._capital_of(i, last)):
                names.append(Name(i, i + 1, (), capital_of=owner))
        others = {self._lower[name.end - 1] for name in names if self._is_person_or_team(name)}
        for previous, name in zip([None, *names], names, strict=False):
            if not name.capital_of:
                name.is_dateline, name.acts = self._is_dateline(name), self._acts(name)
                name.doubt = self._doubt(name, previous, others)
        return [name for name in names if name.doubt < NEVER]

    def _capital_of(self, i: int, last: Name | None) -> str:
        """Nothing, if it may be money, or if a name follows to say more."""
        before, rest = self._lower[i - 1], [w for w in self._words[i + 1 : i + 4] if w != "city"]
        if rest[0] in CUES.money or rest[0] == "of" or "".join(rest).lstrip(",")[:1].isupper():
            return ""
        if last and last.end == i - (before == "'s"):
            return "last"
        if before == "'s" and self._lower[i - 2] in ("nation", "country"):
            return "nation"
        return "the" if before == "the" and self._lower[i - 2] in _BEFORE else ""

    def _is_after(self, name: Name, i: int) -> bool:
        """As "Texas" is in "Paris, Texas", and in "in Paris Texas"."""
        between = [w for w in self._lower[name.end : min(i, name.end + 3)] if w not in _KINDS]
        is_inside = self._lower[name.start - 1] in _INSIDE
        return i - name.end < 3 and (between in ([","], ["("]) or (is_inside and not between))

    def _longest(self, start: int, last: Name | None) -> Name | None:
        words, lower, find, stop = self._words, self._lower, self._gazetteer.find, start + 1
        if lower[start] in ("city", "town") and lower[stop] == "of":
            return None
        if lower[start] in OPEN_WORDS and not words[stop][:1].isupper():
            return None
        while stop - start < _LONGEST and (words[stop][:1].isupper() or lower[stop] in _WITHIN):
            stop += 1
        is_after = last is not None and self._is_after(last, start)
        for end in range(stop, start, -1):
            if words[end - 1] in CUES.joiners and words[end - 1] != ".":
                continue
            text = self._text[self._offsets[start][0] : self._offsets[end - 1][1]]
            is_short = len(text) < 7 and (len(text) < 4 or text.isupper() or text[-1] == ".")
            if is_short and (found := self._gazetteer.abbreviated(text, is_after)):
                return Name(start, end, found, LIKELY)
            if words[end - 1] == "." or len(text) < 3 or text.lower() in CUES.directions:
                continue
            if end - start < 3 and (found := self._gazetteer.home_of(text)):
                # "The Syrian border town" is in Syria.
                is_land = words[end].islower() and not _LANDS.isdisjoint(lower[end : end + 2])
                return Name(start, end, found, LIKELY, is_place=is_land)
            if found := find(key_of(text)):
                return Name(start, end, self._of_kind(found, start, end))
        if lower[start - 1] in CUES.inside and self._entity(start) == "GPE":
            end = next((i for i in range(start, stop) if self._entity(i) != "GPE"), stop)
            return None if lower[start] in CUES.directions else Name(start, end, ())
        return None

    def _entity(self, i: int) -> str:
        return self._doc[i].ent_type_

    def _of_kind(self, readings: Readings, start: int, end: int) -> Readings:
        """The words "Aleppo province" name no town, and "the city of Aleppo" no province."""
        kind = self._lower[start - 2] if self._lower[start - 1] == "of" else ""
        if self._lower[end] in _KINDS and self._lower[end + 1] not in CUES.institutions:
            kind = self._lower[end]
        towns = tuple(reading for reading in readings if reading[0].kind == TOWN)
        if kind in CUES.regions:  # One that is spelt otherwise is found through its chief town.
            regions = [e for e, _ in readings if e.kind == REGION]
            around = (self._gazetteer.coded(e.code) for e, _ in towns if e.population > 5e4)
            return tuple((e, True) for e in regions or around if e) or readings
        if kind in CUES.divisions:
            return tuple((e, True) for e, _ in readings if e.kind != TOWN) or readings
        return (towns or readings) if kind in CUES.towns else readings

    def _is_named(self, i: int) -> bool:
        """Whether a word has a capital letter that no heading or sentence's start explains."""
        word = self._words[i]
        is_explained = i in self._starts or i in self._parts or self._words[i - 1] in ('"', ":")
        is_plain = (is_explained or word.isupper()) and is_common(word)
        return word[:1].isupper() and word != "I" and not is_plain

    def _is_named_on(self, i: int) -> bool:
        return i not in self._starts and self._is_named(i) and self._lower[i] not in CUES.calendar

    def _goes_on(self, start: int) -> bool:
        """Whether the word before belongs to the same name, as in "Whitney Houston"."""
        before = self._lower[start - 1]
        if before == "." and self._lower[start - 2] + "." in CUES.titles:  # "Sgt." is two tokens.
            return True
        if start in self._starts or before in _BEFORE:
            return False
        return self._is_named(start - 1) or before in CUES.titles

    def _is_person_or_team(self, name: Name) -> bool:
        """Its other uses are then no place either, unless their own words say so."""
        start, end = name.start, name.end
        before, (after, second, third) = self._lower[start - 1], self._lower[end : end + 3]
        is_rival = before in CUES.against and self._doc[start - 1].head.lower_ in CUES.matches
        if is_rival or before in CUES.sport or after in CUES.sport or before in CUES.done_to_people:
            return not any(entry.kind == COUNTRY for entry in areas_in(name.readings))
        if self._goes_on(start):  # A surname.
            is_person = self._entity(start) == "PERSON" or before in CUES.titles
            return is_person or not (is_common(before) or self._is_named(end))
        if self._is_named_on(end):  # A first name.
            return self._entity(end) == "PERSON" or not (is_common(after) or name.area)
        return before not in _BEFORE and (
            (after in CUES.speech and second in ("he", "she"))
            or (after == "was" and second in CUES.done_to_people)
            or (after == third == "," and second.isdecimal() and len(second) < 3)
        )

    def _acts(self, name: Name) -> bool:
        last = self._doc[name.end - 1]
        return last.dep_ == "nsubj" and any(t.dep_ in ("dobj", "ccomp") for t in last.head.children)

    def _is_dateline(self, name: Name) -> bool:
        """Text that has lost its paragraphs still shows one by its capitals and its dash."""
        start, end = name.start, name.area.end if name.area else name.end
        if self._parts.get(start) == DATELINE:
            return self._parts.get(start - 1) != DATELINE or self._lower[start - 1] in (",", "/")
        word = self._words[start]
        return word.isupper() and len(word) > 3 and self._words[end] in ("--", "-", "—", "–")

    def _doubt(self, name: Name, previous: Name | None, others: set[str]) -> float:
        lower, start, end = self._lower, name.start, name.end
        before, after, phrase = lower[start - 1], lower[end], "_".join(lower[start:end])
        if previous and previous.area is name and previous.doubt == SURE:
            return SURE
        if self._goes_on(start) and not name.is_dateline:
            return NEVER
        if name.area and _narrow(name, name.area):
            return SURE
        if phrase in CUES.calendar or phrase in CUES.brands or self._is_street(start, end):
            return NEVER
        if name.is_dateline:
            return SURE
        is_inside = before in _INSIDE or (before == "of" and lower[start - 2] in _OF)
        is_inside |= lower[start - 2] in CUES.inside and before == "the" and end > start + 1
        is_local = after in _AFTER or (end > start + 1 and lower[end - 1] in _KINDS)
        if not (is_inside or is_local) and lower[end - 1] in others:
            return NEVER
        rest = [*takewhile(self._is_named_on, range(end, end + 4))]
        is_site = any(lower[i] in CUES.institutions or lower[i] in _AFTER for i in (end, *rest))
        entity, doubt = self._entity(start), name.doubt
        if after in CUES.abroad or (rest and not is_site):
            name.is_place, doubt = False, doubt + 1
        elif (rest and is_site and after not in _AFTER) or after in CUES.neighbourhoods:
            doubt = UNLIKELY  # "Mount Sinai Hospital" may be anywhere.
        elif is_inside or is_local:
            doubt = LIKELY
        elif (entity == "PERSON" and before not in ("of", "from")) or (
            after in CUES.speech and entity != "GPE"
        ):
            doubt = UNLIKELY
        elif before in CUES.prepositions and not rest:
            doubt = min(doubt, POSSIBLE)
        elif previous and start - previous.end < 3 and before in (",", "and", "or"):
            doubt = min(doubt, previous.doubt + 0.5)
        elif entity == "ORG" and doubt == BARE and not is_site:
            doubt = UNLIKELY
        doubt += _BY_ENTITY.get(entity, 0)
        if name.doubt == LIKELY:  # An abbreviation or a demonym is no ordinary word.
            return doubt
        if all(map(is_common, lower[start:end])):
            doubt += 1 if end > start + 1 else 1.5 if is_inside else 3
        is_acronym = self._words[start].isupper() and len(phrase) < 5 and start not in self._parts
        return doubt + 2 if is_acronym else doubt

    def _is_street(self, start: int, end: int) -> bool:
        """As in "Dallas Avenue", "Dallas and Elm streets" and "the 400 block of Dallas"."""
        lower = self._lower
        first = start - (lower[start - 1] in CUES.directions)
        return (
            (lower[end] in CUES.streets and self._is_named(end))
            or lower[end - 1] in ("street", "road", "avenue", "boulevard")
            or (lower[end] == "and" and lower[end + 2] in ("streets", "avenues", "roads"))
            or (
                lower[first - 2] in ("block", "corner", "intersection") and lower[first - 1] == "of"
            )
        )


def _narrow(name: Name, area: Name) -> bool:
    """If the area holds the name, keep only the readings for which that is so."""
    areas = [a for a in areas_in(area.readings) if a.kind != DISTRICT or a.speaks_english]
    pairs = [(r, a) for r in name.readings for a in areas if r[0].is_in(a)]
    if pairs:
        name.is_narrowed = area.is_narrowed = True
        name.readings = tuple(dict.fromkeys(reading for reading, _ in pairs))
        area.readings = tuple(dict.fromkeys((outer, True) for _, outer in pairs))
    elif all(e.population < 1e5 and e.kind == TOWN for e, is_usual in name.readings if is_usual):
        name.readings, name.is_narrowed = (), True  # A village there, which the gazetteer lacks.
    return bool(pairs)


def areas_in(readings: Readings) -> list[Entry]:
    return [entry for entry, is_usual in readings if is_usual and entry.kind != TOWN]
