"""Choose among namesakes. Each name's readings vote for those of the others that lie near them."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import lru_cache

from .finding import LIKELY, SURE, Name, areas_in
from .gazetteer import (
    CAPITAL,
    CODE,
    DISTRICT,
    ENGLISH_SPEAKING,
    REGION,
    TOWN,
    Entry,
    Gazetteer,
    is_in,
)

# A reading starts with the weight of its people, times these.
_FEWEST_PEOPLE = 500
_OTHER_NAME, _DIVISION, _CAPITAL, _ENGLISH = 0.03, 0.3, 20.0, 3.0
# Each vote in one of its zones then adds this many times that weight.
_SAME_COUNTRY, _SAME_REGION, _SAME_SQUARE = 10.0, 100.0, 75.0
_DATELINE_VOTES, _NEAR_VOTES, _MOST_VOTES = 2.0, 10.0, 2.0
# In a local story, a name is likelier to be no place, or one that the gazetteer lacks.
_LOCAL_DOUBT, _LOCAL_UNKNOWN = 3.0, 6000.0
_ROUNDS, _ENOUGH = 3, 0.5

Votes = defaultdict[Hashable, float]  # By zone.


@lru_cache(10_000)
def _zones(entry: Entry) -> dict[Hashable, float]:
    """Its country, its region, and its square of two degrees in each of four shifted grids."""
    zones: dict[Hashable, float] = {entry.country: _SAME_COUNTRY} if entry.code else {}
    if "." in entry.code:
        zones[entry.code] = _SAME_REGION
    for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)) if entry.kind in (TOWN, DISTRICT) else ():
        zones[a, b, (entry.latitude + a) // 2, (entry.longitude + b) // 2] = _SAME_SQUARE
    return zones


class _Choice:
    """All the uses of one name in an article."""

    def __init__(self, name: Name, areas: list[Entry], gazetteer: Gazetteer) -> None:
        self.doubt, self.voice, self._gazetteer = name.doubt, 1.0, gazetteer
        self._votes: Votes = defaultdict(float)
        self._chances: dict[Entry, float] = {}
        self._weights: dict[Entry, float] = {}
        towns = {e.code for e, is_usual in name.readings if e.kind == TOWN and is_usual}
        for entry, is_usual in name.readings:
            weight = max(entry.population, _FEWEST_PEOPLE) * (1 if is_usual else _OTHER_NAME)
            if entry.kind in (REGION, DISTRICT):  # "Aleppo" is the city before the province.
                weight *= _DIVISION / 20 if entry.code in towns else _DIVISION
            elif weight > 1e5 and entry == gazetteer.one(CAPITAL + entry.country):
                weight *= _CAPITAL
            if entry.country in ENGLISH_SPEAKING:
                weight *= _ENGLISH
            if any(is_in(entry, area) for area in areas):
                weight *= 1e6
            self._weights[entry] = weight

    def vote(self, votes: Votes, leading: list[str]) -> None:
        """Weigh each reading by the other names' votes, and cast this one's anew."""
        for zone, vote in self._votes.items():
            votes[zone] -= vote
        weights = {}
        for entry, weight in self._weights.items():
            zones = _zones(entry).items()
            support = sum(worth * min(votes[z], _MOST_VOTES) for z, worth in zones if z in votes)
            weights[entry] = weight * (1 + support)
        local = min(max((votes[region] for region in leading), default=0), 1)
        none = 10**self.doubt * (1 + _LOCAL_DOUBT * local) + _LOCAL_UNKNOWN * local
        total = none + sum(weights.values())
        self._chances = {entry: w / total for entry, w in weights.items() if w > total / 500}
        self._votes.clear()
        for entry, chance in self._chances.items():
            for zone in _zones(entry):
                self._votes[zone] += chance * self.voice
                votes[zone] += chance * self.voice

    def best(self) -> Entry | None:
        """The likeliest reading if it is likely enough, or else its region if that is."""
        if not (best := max(self._chances, key=self._chances.__getitem__, default=None)):
            return None
        close = (
            chance
            for e, chance in self._chances.items()
            if abs(e.latitude - best.latitude) + abs(e.longitude - best.longitude) < 1
            or is_in(best, e)
        )
        if sum(close) >= _ENOUGH:
            return best
        is_in_region = "." in best.code and self._votes[best.code] >= _ENOUGH * self.voice
        return self._gazetteer.one(CODE + best.code) if is_in_region else None


def choose(
    names: list[Name], near: list[Entry], gazetteer: Gazetteer
) -> tuple[list[tuple[Name, Entry | None]], Entry | None]:
    """Return the names that are places, each with its entry if known, and the article's setting."""
    own = _choices(names, gazetteer)
    choices = dict.fromkeys(own)
    votes: Votes = defaultdict(float, {z: _NEAR_VOTES for area in near for z in _zones(area)})
    for _ in range(_ROUNDS):
        regions = (zone for zone in votes if isinstance(zone, str) and "." in zone)
        leading = sorted(regions, key=votes.__getitem__)[-2:]
        for choice in choices:
            choice.vote(votes, leading)
    best = {choice: choice.best() for choice in choices}
    chosen = [
        (name, best[choice])
        for name, choice in zip(names, own, strict=True)
        if name.is_place and (best[choice] or name.doubt < LIKELY)
    ]
    return chosen, _setting([*near[:1], *filter(None, map(best.get, own))], gazetteer)


def _choices(names: list[Name], gazetteer: Gazetteer) -> list[_Choice]:
    """A bare "Paris" is the last "Paris, Texas" before it, or else the first after it."""
    keys = [(n.readings, n.area.readings if n.area and n.doubt == SURE else None) for n in names]
    latest = {readings: area for readings, area in reversed(keys) if area}
    choices: dict[Hashable, _Choice] = {}
    own = []
    for name, (readings, area) in zip(names, keys, strict=True):
        latest[readings] = area or latest.get(readings, ())
        if (key := (readings, latest[readings])) not in choices:
            choices[key] = _Choice(name, areas_in(latest[readings]), gazetteer)
        own.append(choice := choices[key])
        choice.doubt = min(choice.doubt, name.doubt)
        if name.is_dateline:
            choice.voice = _DATELINE_VOTES
    return own


def _setting(entries: list[Entry], gazetteer: Gazetteer) -> Entry | None:
    for codes in ([e.code for e in entries if "." in e.code], [e.country for e in entries]):
        for code, count in Counter(codes).most_common(1):
            if 2 * count > len(entries):
                return gazetteer.one(CODE + code)
    return None
