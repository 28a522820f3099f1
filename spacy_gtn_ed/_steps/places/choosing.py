"""Choose among namesakes. Each name's readings support those of the others that lie near them."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from math import cos, nan, radians, sin
from zlib import crc32

import numpy

from .finding import LIKELY, NEVER, POSSIBLE, SURE, Name, areas_in
from .gazetteer import AREA, COUNTRY, DISTRICT, REGION, TOWN, Entry, Gazetteer, Readings

# A reading's weight is its people to a power, times these.
_POWER, _OTHER_NAME, _BESIDE_TOWN, _ENGLISH = 0.45, 0.07, 0.15, 2.2
_WELL_KNOWN, _CAPITAL, _CITY = 10.0, 4.0, 1.5
_DOUBT_POWER = 0.6
_FEWEST_PEOPLE = 500
# Another name's reading adds this many times that weight. The last is halved at `_REACH` km.
_SAME_US, _SAME_COUNTRY, _SAME_REGION, _SAME_SPOT, _REACH = 12.0, 40.0, 300.0, 6000.0, 40.0
_DATELINE_VOICE, _NEAR_VOICE = 2.0, 10.0
# In a local story, a name is likelier to be no place, or one that the gazetteer lacks.
_LOCAL_DOUBT, _LOCAL_UNKNOWN = 40.0, 500.0
# A place is given if it has this share of the weight, and this many times that of any rival.
_ENOUGH, _LEAD, _ROUNDS = 0.25, 1.25, 3
# Far from the other places, a small US town is likelier a neighbourhood, and a weak name no place.
_SMALL, _LARGE, _WEAK, _SUPPORTED = 380, 1500, 500, 150
_TOGETHER, _MOST_READINGS = 50, 40  # Names that are weighed at once, and readings of each.


@dataclass(eq=False)
class _Choice:
    """All the uses of one name in an article."""

    entries: list[Entry]
    rows: numpy.ndarray  # Each entry's weight, country, region, whether it is a spot, and x, y, z.
    doubt: float
    voice: float = 1.0
    best: Entry | None = None


@lru_cache(10_000)
def _weighed(readings: Readings, gazetteer: Gazetteer) -> tuple[list[Entry], numpy.ndarray]:
    weights, towns = {}, {e.code for e, is_usual in readings if e.kind == TOWN and is_usual}
    capitals = {e for e, _ in readings if e.code in towns and e == gazetteer.capital(e)}
    largest = max((e.population for e in areas_in(readings) if e.kind != DISTRICT), default=0)
    for entry, is_usual in readings:
        if not entry.speaks_english and entry.population < largest / 100:
            continue  # English news does not mean the California in Brazil.
        weight = max(entry.population, _FEWEST_PEOPLE) ** _POWER * (1 if is_usual else _OTHER_NAME)
        if entry.kind in (REGION, DISTRICT) and (entry.code in towns or capitals):
            weight *= _BESIDE_TOWN  # "Aleppo" is the city before the province.
        elif entry.kind == COUNTRY or (entry.kind in (REGION, AREA) and entry.population > 5e5):
            weight *= _WELL_KNOWN
        elif entry in capitals:
            weight *= _CAPITAL
        if entry.kind == TOWN and entry.population > 5e5:
            weight *= _CITY
        weights[entry] = weight * (_ENGLISH if entry.speaks_english else 1)
    entries = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_READINGS]
    return entries, numpy.array([[weights[entry], *_position(entry)] for entry in entries])


def _position(entry: Entry) -> list[float]:
    """A missing country or region is NaN, which equals nothing."""
    north, east = radians(entry.latitude), radians(entry.longitude)
    country = crc32(entry.country.encode()) if entry.code else nan
    region = crc32(entry.code.encode()) if "." in entry.code else nan
    point = cos(north) * cos(east), cos(north) * sin(east), sin(north)
    return [country, region, entry.kind in (TOWN, DISTRICT), *point]


def _decide(choices: list[_Choice], gazetteer: Gazetteer) -> None:
    """Belief propagation: what one name tells another leaves out what it heard from that one."""
    sizes = [len(choice.entries) for choice in choices]
    owner, starts = numpy.arange(len(sizes)).repeat(sizes), numpy.cumsum([0, *sizes[:-1]])
    rows = numpy.concatenate([choice.rows for choice in choices])
    weight, country, region, is_spot = rows.T[:4, :, None]
    squared_km = 2 * 6371**2 * (1 - rows[:, 4:] @ rows[:, 4:].T)
    same_region, is_other = region == region.T, owner[:, None] != owner
    pull = _SAME_SPOT * is_spot * is_spot.T / (1 + squared_km / _REACH**2)
    is_us = country == crc32(b"US")
    pull += numpy.where(is_us, _SAME_US, _SAME_COUNTRY) * (country == country.T)
    pull += _SAME_REGION * same_region
    pull *= is_other * numpy.array([choice.voice for choice in choices])[owner]
    none = doubt = 10 ** (_DOUBT_POWER * numpy.array([[choice.doubt] for choice in choices]))
    support = numpy.zeros((len(owner), len(choices)))  # For each reading, from each name.
    for _ in range(_ROUNDS):
        beliefs = weight * (1 + support.sum(1, keepdims=True) - support)
        beliefs /= (numpy.add.reduceat(beliefs, starts) + none)[owner]
        support = numpy.add.reduceat(pull * beliefs.T[owner], starts, axis=1)
        # How far the other names agree on a region, from 0 to 1.
        local = (same_region @ (beliefs * is_other[:, starts])).max(0).clip(max=1)[:, None]
        none = doubt * (1 + _LOCAL_DOUBT * local) + _LOCAL_UNKNOWN * local * (doubt > 1)
    chances = weight[:, 0] * (1 + support.sum(1))
    chances /= (numpy.add.reduceat(chances, starts) + none[:, 0])[owner]
    is_stray = is_us & (weight < _SMALL) & ((local > 0.5) & (doubt > 1))[owner]
    is_stray |= (weight < _LARGE) & (doubt > _WEAK)[owner]
    chances[is_stray[:, 0] & (support.sum(1) < _SUPPORTED)] = 0
    # A town's chance takes in those of its namesakes next to it, and of its region's.
    nearby = ((squared_km < 80**2) | (same_region & (is_spot.T == 0))) & ~is_other
    for_spot, for_region = nearby @ chances, (same_region & ~is_other) @ chances
    for choice, start, size in zip(choices, starts, sizes, strict=True):
        best = start + chances[start : start + size].argmax()
        rival = (chances * ~nearby[best])[start : start + size].max()
        if for_spot[best] >= max(_ENOUGH, _LEAD * rival):
            choice.best = choice.entries[best - start]
        elif for_region[best] >= 0.6:
            choice.best = gazetteer.coded(choice.entries[best - start].code)


def choose(
    names: list[Name], near: list[Entry], gazetteer: Gazetteer
) -> tuple[list[tuple[Name, Entry | None]], Entry | None]:
    """Return the names that are places, each with its entry if known, and the article's setting."""
    own = _choices(names, gazetteer)
    choices = [choice for choice in dict.fromkeys(own) if choice.entries]
    hints = [_Choice(*_weighed(((a, True),), gazetteer), -NEVER, _NEAR_VOICE) for a in near]
    for start in range(0, len(choices), _TOGETHER):
        _decide(choices[start : start + _TOGETHER] + hints, gazetteer)
    setting = _setting([*near[:1], *(choice.best for choice in own if choice.best)], gazetteer)
    chosen, last = [], None
    for name, choice in zip(names, own, strict=True):
        owner = _owner(name, last, setting) if name.capital_of else None
        last = gazetteer.capital(owner) if owner else choice.best
        is_city = last and last.kind == TOWN and last.population > 1e5
        if name.acts and is_city and choice.doubt > POSSIBLE:
            continue
        if name.is_place and (last or name.doubt < LIKELY):
            chosen.append((name, last))
    return chosen, setting


def _choices(names: list[Name], gazetteer: Gazetteer) -> list[_Choice]:
    """A bare "Paris" is the last "Paris, Texas" before it, or else the first after it."""
    latest = {name.key: name.readings for name in reversed(names) if name.is_narrowed}
    choices: dict[Readings, _Choice] = {}
    own = []
    for name in names:
        if name.is_narrowed:
            latest[name.key] = name.readings
        if (readings := latest.get(name.key, name.readings)) not in choices:
            choices[readings] = _Choice(*_weighed(readings, gazetteer), name.doubt)
        own.append(choice := choices[readings])
        is_certain = name.is_narrowed and name.doubt == SURE
        choice.doubt = -NEVER if is_certain else min(choice.doubt, name.doubt)
        if name.is_dateline:
            choice.voice = _DATELINE_VOICE
    return own


def _setting(entries: list[Entry], gazetteer: Gazetteer) -> Entry | None:
    for codes in ([e.code for e in entries if "." in e.code], [e.country for e in entries]):
        for code, count in Counter(codes).most_common(1):
            if 2 * count > len(entries):
                return gazetteer.coded(code)
    return None


def _owner(capital: Name, last: Entry | None, setting: Entry | None) -> Entry | None:
    """In news from a US state, a bare "the capital" is as often the state's."""
    if capital.capital_of == "last":
        return last if last and last.kind == COUNTRY else None
    is_state = setting and setting.code.startswith("US.")
    return None if is_state and capital.capital_of == "the" else setting
