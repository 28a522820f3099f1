"""The days and places that an incident may have, from anywhere near it or in the opening."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from ..._events import PARTS, EventMention, Mention, Range
from ..._io.text.parts import DATELINE
from ..._place import Place
from ..dates import dated, viewpoints
from ..phrases import LISTS, PATTERNS
from ..places.component import KEY, place_of, setting_of
from ..time_expressions import Times
from ..time_phrases import find_pieces
from .article import Article, StorySentence, Told
from .choosing import Option, over, pooled
from .grouping import Group, sample

# These keep the time linear in the length of a text.
MAX_OPENING = 40  # Sentences, in which the main story may be set.
MAX_IN_A_SENTENCE = 12

_SITE = re.compile(r" (?:--?|\|) .*(?:News|\.com|\b[KW][A-Z]{2,3}\b)| \| ")
_PAST_EVENT = EventMention(0, 0, "", status="actual")


class Setting:
    def __init__(self, article: Article) -> None:
        self._article, doc = article, article.doc
        ends = {p.argument.end for m in article.mentions for p in m.roles.get("time", ())}
        self._times, self._views, self._area = Times(doc, ends), viewpoints(doc), setting_of(doc)
        self._parts = {article.sentence(p.start_char): p.label_ for p in doc.spans.get(PARTS, ())}
        self._days: dict[StorySentence, list[Option]] = {}
        self._places: dict[StorySentence, list[Option]] = defaultdict(list)
        for option in self._read_places():
            self._places[article.sentence(option.source[0])].append(option)

    def date_options(self, group: Group, about: list[str], is_lead: bool) -> list[Option]:
        own = []
        for m in (m for m in sample(group, 20) if m.event.date):
            clues = ["own", f"own {m.part} {len(m.event.date or '')}", f"own {m.kind}"]
            source = m.roles["time"][0].argument.pieces[0] if "time" in m.roles else m.trigger
            own.append(Option(m.event.date, [*clues, f"own {min(m.sentence.rank, 3)}"], source))
        near, here = [*self._nearby(group, is_lead, self._days_of, "time")], f"in {is_lead}"
        # A day that its own sentences give is judged by those, and background has no other.
        close = {option.value for option in near if here in option.clues}
        near = [o for o in near if here in o.clues or (is_lead and o.value not in close)]
        options = pooled([*own, *near])
        if "actual" in about and (today := self._views[0].today):  # It is not what is planned.
            options = [option for option in options if option.value <= str(today + timedelta(1))]
        days = sorted(option.value for option in options if len(option.value) == 10)
        for vague in [option for option in options if option.value not in days]:
            # "Last year" and "the June 29 raid" are one date.
            inside = [o for o in options if o.value in days and o.value.startswith(vague.value)]
            if told := [o for o in inside if {"own", "clock True"}.intersection(o.clues)]:
                told[0].clues.extend([clue for clue in vague.clues if clue not in told[0].clues])
                options.remove(vague)
        for day, clues, *_ in options:
            clues += [f"length {len(day)} {bool(days)}", f"days {min(len(days), 3)} {is_lead}"]
            clues += [f"earliest {days[0] == day} {days[-1] == day}"] if day in days else []
            clues += [f"not its own {'own' in clues}"] if own and day != own[0].value else []
            if today := self._views[0].today:
                age = (today - date.fromisoformat(f"{day}-01-01"[:10])).days
                clues += over(f"age {about[0]} {group[0].part == 'other'}", age, -1, 0, 1, 7, 60)
        return [Option(None, ["none", *about]), *options]

    def place_options(self, group: Group, about: list[str], is_lead: bool) -> list[list[Option]]:
        """The towns, and then the wider areas, for when it is in none of those."""
        options = pooled(self._nearby(group, is_lead, self._places.__getitem__, "place"))
        places = [option.value for option in options]
        owned = [option.value for option in options if "role" in option.clues]
        towns, areas = [Option(None, ["none", *about])], [Option(None, ["none", *about])]
        # Background borrows no place from the story, but an arrest is likely in its region.
        follows = group[0].kind in LISTS["accusal"]
        for option in options:
            place, clues, level = option.value, option.clues, _level(option.value)
            clues += [f"{level} {clue}" for clue in about] + [f"towns before {min(len(towns), 3)}"]
            if owned and place not in owned:
                clues.append(f"not its own {any(_holds(area, place) for area in owned)} {level}")
            if any(_holds(place, other) for other in places):
                clues.append(f"holds {level} {any(_holds(place, other) for other in owned)}")
            is_town = level in ("town", "unknown")
            if is_lead or "in False" in clues or (follows and not is_town):
                (towns if is_town else areas).append(option)
        if self._area and self._area not in places and options and (is_lead or follows or owned):
            clues = [f"area {bool(owned)} {self._area.precision}"]
            areas.append(Option(self._area, clues, options[0].source))
        return [towns, areas]

    def _nearby(
        self, group: Group, is_lead: bool, read: Callable[[StorySentence], list[Option]], role: str
    ) -> Iterator[Option]:
        """What the incident's sentences name, those that follow them, and the article's opening."""
        sentences, members, is_first = self._article.sentences, set(group), True
        told = {m.sentence.number for m in sample(group, 20)}
        opening = {s.number for s in sentences[:MAX_OPENING] if is_lead or s.rank < 2}
        for n in sorted(told | {n + 1 for n in told if n + 1 < len(sentences)} | opening):
            sentence = sentences[n]
            for value, own, source, *_ in read(sentence)[:MAX_IN_A_SENTENCE]:
                where = f"{'in' if n in told else 'after' if n - 1 in told else 'apart'} {is_lead}"
                clues = [*own, where, f"{where} rank {min(sentence.rank, 4)}"]
                clues += [f"{self._parts[sentence]} {is_lead}"] if sentence in self._parts else []
                clues += [f"first {is_lead}"] if is_first else []
                is_first = False
                above = [t.i for t in islice(self._article.token(source[0]).ancestors, 8)]
                if under := [m for m in sample(sentence.mentions) if m.token.i in above]:
                    m = min(under, key=lambda m: above.index(m.token.i))
                    clues += [f"under {m in members}", f"under {m in members} {own[0]} {m.part}"]
                clues.append(f"{where} {sentence.rank < 2} {own[1]}")
                for m, name in _roles_at(sentence, source):
                    if m not in members:
                        clues.append(f"not {name} {m.part} {group[0].part == 'other'}")
                        clues.append(f"not {m.kind}")
                    elif name == role:
                        clues += ["role", f"role {m.part}", f"role {own[0]}"]
                    else:
                        clues += [f"its {name}", f"its {name} {m.kind}"]
                yield Option(value, clues + [f"cue {cue}" for cue in sentence.cues], source)

    def _read_places(self) -> Iterator[Option]:
        doc, home = self._article.doc, self._area
        spans = [(span, place_of(span) or span.text) for span in doc.spans.get(KEY, ())]
        counts = Counter(place for _, place in spans)
        regions = Counter(place.region for place in counts if isinstance(place, Place))
        for span, place in spans[:MAX_IN_A_SENTENCE]:  # A local paper writes from near the scene.
            is_dateline = self._parts.get(self._article.sentence(span.start_char)) == DATELINE
            if is_dateline and isinstance(place, Place) and place.country == "US":
                home, regions[place.region] = place, regions[place.region] + 1
        # The map of the US has even hamlets, so a stray name there is a street's or a district's.
        is_mapped = home and home.country == "US" and home.region
        has_town = any(_level(place) == "town" for place in counts)
        for span, place in spans:
            level = _level(place)
            before = {token.lower_ for token in doc[max(span.start - 5, 0) : span.start]}
            clues = [level, f"at {bool(before & LISTS['at'])}", f"of {span.root.head.lower_}"]
            clues += [f"as {span.root.dep_} {level}", *sorted(before & LISTS["leads_to"])]
            clues += [f"after {token.lower_}" for token in doc[max(span.start - 1, 0) : span.start]]
            clues += [f"before {token.lower_}" for token in doc[span.end : span.end + 1]]
            is_stray = level == "unknown" and has_town
            if isinstance(place, Place) and home:
                in_country = place.country == home.country
                clues.append(f"at home {in_country} {place.region == home.region}")
                is_far = (place.country, level) == ("US", "town") and place.region != home.region
                is_stray = is_far and regions[place.region] == 1 and regions[home.region] > 1
            if not (is_mapped and is_stray) and not self._is_furniture(span.start_char):
                clues += over(f"named {level}", counts[place], 1, 2, 4)
                yield Option(place, clues, (span.start_char, span.end_char))

    def _days_of(self, sentence: StorySentence) -> list[Option]:
        if sentence not in self._days:
            has_time = "time" in sentence.cues or PATTERNS["year"].search(sentence.text)
            is_story = self._parts.get(sentence) != DATELINE
            self._days[sentence] = [*self._read_days(sentence)] if has_time and is_story else []
        return self._days[sentence]

    def _read_days(self, sentence: StorySentence) -> Iterator[Option]:
        """Its times, read as those of an event that has happened."""
        text, start, end = self._article.text, sentence.start, 0
        pieces = find_pieces(text, start, sentence.end)[: 4 * MAX_IN_A_SENTENCE]
        has_clock = any(p.kind == "detail" and p.words[-1:] in ".m" for p in pieces)
        told = replace(_PAST_EVENT, start=start, end=start + 1, sentence=(start, sentence.end))
        for piece in pieces:
            is_word = piece.kind in ("weekday", "month") and text[piece.start : piece.end].islower()
            is_word |= self._article.token(piece.start).ent_type_ == "PERSON"  # "April Orr".
            if is_word or piece.start < end or piece.kind in ("detail", "day", "unsure"):
                continue
            event = replace(told, arguments=(time := Mention(piece.start, piece.end, "time"),))
            end = (whole := self._times.expression(time, event)).end
            day = dated(event, self._times, self._views).date
            if day and not self._is_furniture(piece.start):
                above = islice(self._article.token(piece.start).ancestors, 5)
                clues = [piece.kind, f"clock {has_clock}", f"detail {'detail' in whole.kinds}"]
                clues += [f"verb {t.lower_}" for t in above if t.tag_.startswith("VB")][:1]
                yield Option(day, clues, (whole.start, whole.end))

    def _is_furniture(self, offset: int) -> bool:
        """Whether it lies in the site's name after a headline, or in a stamp of publication."""
        sentence = self._article.sentence(offset)
        if sentence.rank == 0:
            return bool(_SITE.search(self._article.text, max(0, offset - 200), offset))
        return not LISTS["stamp"].isdisjoint(sentence.between(offset - 30, offset))


def _roles_at(sentence: StorySentence, words: Range) -> Iterator[tuple[Told, str]]:
    for mention in sample(sentence.mentions):
        for role, phrases in mention.roles.items():
            if any(p.argument.start < words[1] and words[0] < p.argument.end for p in phrases):
                yield mention, role


def _level(place: Place | str) -> str:
    return place.precision if isinstance(place, Place) else "unknown"


def _holds(area: Place | str, place: Place | str) -> bool:
    if isinstance(area, str) or isinstance(place, str) or area == place or area.precision == "town":
        return False
    is_in_region = area.precision == "country" or area.region == place.region
    return is_in_region and area.country == place.country
