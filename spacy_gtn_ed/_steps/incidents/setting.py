"""The days and places that an incident may have, from anywhere near it or in the opening."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from ..._events import PARTS, EventMention, Mention, Range
from ..._io.text.parts import DATELINE
from ..._place import Place
from ..dates import dated, viewpoints
from ..phrases import LISTS, plain_role
from ..places.component import KEY, place_of, setting_of
from ..time_expressions import Times
from ..time_phrases import find_pieces
from .article import Article, Sentence
from .choosing import Option, over, pooled
from .grouping import Group, sample

# These keep the time linear in the length of a text.
MAX_OPENING = 40  # Sentences, in which the main story may be set.
MAX_IN_A_SENTENCE = 12

_SITE = re.compile(r" (?:--?|\|) .*(?:News|\.com|\b[KW][A-Z]{2,3}\b)| \| ")


class Named(NamedTuple):
    """A day or a place, as a sentence names it."""

    value: Any
    source: Range
    clues: list[str]


class Setting:
    def __init__(self, article: Article) -> None:
        self._article, doc = article, article.doc
        times = [
            a
            for m in article.mentions
            for a in m.event.arguments or ()
            if plain_role(a.label) == "time"
        ]
        self._times, self._views = Times(doc, {a.end for a in times}), viewpoints(doc)
        self._parts = {article.sentence(p.start_char): p.label_ for p in doc.spans.get(PARTS, ())}
        first = article.sentences[:MAX_OPENING]
        self._openings = {s.number for s in first if s.rank < 2}, {s.number for s in first}
        self._days = cache(self._read_days)
        self._places: dict[Sentence, list[Named]] = {}
        spans = [(span, place_of(span) or span.text) for span in doc.spans.get(KEY, ())]
        counts = Counter(value for _, value in spans)
        self._area = setting_of(doc)
        regions = Counter(place.region for _, place in spans if isinstance(place, Place))
        for span, place in spans:
            if self._is_furniture(span.start_char):
                continue
            if isinstance(place, Place) and place.precision == "town" and self._area:
                is_stray = regions[place.region] == 1 and regions[self._area.region] > 1
                if is_stray and self._area.region and place.country == "US":
                    continue  # Most likely a street or a district with a far town's name.
            before, after = (
                doc[min(max(i, 0), len(doc) - 1)].lower_ for i in (span.start - 1, span.end)
            )
            level = place.precision if isinstance(place, Place) else "unknown"
            clues = [level, f"after {before}", f"before {after}", f"as {span.root.dep_} {level}"]
            clues += [
                f"of {span.root.head.lower_}",
                *over(f"named {level}", counts[place], 1, 2, 4),
            ]
            if isinstance(place, Place) and self._area:
                home = place.country == self._area.country, place.region == self._area.region
                clues.append(f"at home {home}")
            named = Named(place, (span.start_char, span.end_char), clues)
            self._places.setdefault(article.sentence(span.start_char), []).append(named)

    def _is_furniture(self, offset: int) -> bool:
        """Whether it lies in the site's name after a headline, or in a stamp of publication."""
        sentence = self._article.sentence(offset)
        if sentence.rank == 0:
            return bool(_SITE.search(self._article.text, max(0, offset - 200), offset))
        return not LISTS["stamp"].isdisjoint(sentence.between(offset - 30, offset))

    def date_options(self, group: Group, about: list[str], is_lead: bool) -> list[Option]:
        own = [
            Option(
                m.event.date,
                [
                    "own",
                    f"own {m.part} {len(m.event.date)}",
                    f"own {m.kind}",
                    f"own {min(m.sentence.rank, 3)}",
                ],
                _source(m.roles["time"][0].argument) if "time" in m.roles else m.trigger,
            )
            for m in group
            if m.event.date
        ]
        options = pooled([*own, *self._nearby(group, is_lead, self._days, "time")])
        days = sorted(option.value for option in options if len(option.value) == 10)
        for vague in [option for option in options if len(option.value) < 10]:
            # "Last year" and "the June 29 raid" are one date.
            inside = [o for o in options if o.value in days and o.value.startswith(vague.value)]
            if told := [o for o in inside if {"own", "clock True"}.intersection(o.clues)][:1]:
                told[0].clues.extend([c for c in vague.clues if c not in told[0].clues])
                options.remove(vague)
        today = self._views[0].today
        for option in options:
            option.clues.append(f"length {len(option.value)} {bool(days)}")
            if option.value in days:
                option.clues.append(
                    f"earliest {days[0] == option.value} {days[-1] == option.value}"
                )
            if today:
                age = (today - date.fromisoformat(f"{option.value}-01-01"[:10])).days
                option.clues.extend(
                    over(f"age {about[0]} {group[0].part == 'other'}", age, -1, 0, 1, 7, 60)
                )
            option.clues.append(f"days {min(len(days), 3)} {is_lead}")
            if own and option.value != own[0].value:
                option.clues.append(f"not its own {'own' in option.clues}")
        return [Option(None, ["none", *about]), *options]

    def place_options(
        self, group: Group, about: list[str], is_lead: bool
    ) -> tuple[list[Option], ...]:
        """The towns, and then the wider areas, for when it is in none of those."""
        options = pooled(self._nearby(group, is_lead, lambda s: self._places.get(s, []), "place"))
        places = [option.value for option in options if isinstance(option.value, Place)]
        towns = [place for place in places if place.precision == "town"]
        owned = [option.value for option in options if "role" in option.clues]
        for option in options:
            place = option.value
            level = place.precision if isinstance(place, Place) else "unknown"
            option.clues.extend(f"{level} {clue}" for clue in about)
            option.clues.extend(["first town"] if towns[:1] == [place] else [])
            if owned and place not in owned:
                is_inside = any(_holds(area, place) for area in owned)
                option.clues.append(f"not its own {is_inside} {level}")
            if any(_holds(place, other) for other in places):
                option.clues.append(f"holds {level} {any(_holds(place, other) for other in owned)}")
        if self._area and self._area not in places:
            source = next(iter(self._places.values()))[0].source if self._places else (0, 0)
            options.append(
                Option(self._area, [f"area {bool(owned)} {self._area.precision}"], source)
            )
        wide = [o for o in options if isinstance(o.value, Place) and o.value.precision != "town"]
        none = Option(None, ["none", *about])
        return [none, *(option for option in options if option not in wide)], [none, *wide]

    def _nearby(self, group: Group, is_lead: bool, read: Any, role: str) -> Iterator[Option]:
        """What the incident's sentences name, their neighbours and the article's opening."""
        sentences, members = self._article.sentences, set(group)
        told = {m.sentence.number for m in sample(group, 20)}
        beside = {n + 1 for n in told if n + 1 < len(sentences)}
        opening = self._openings[is_lead]
        is_first = True
        for sentence in (sentences[n] for n in sorted(told | beside | opening)):
            if not (named := read(sentence)):
                continue
            n = sentence.number
            where = "in" if n in told else "after" if n - 1 in told else "apart"
            where = f"{where} {is_lead}"
            for value, source, own in named[:MAX_IN_A_SENTENCE]:
                clues = [*own, where, f"{where} rank {min(sentence.rank, 4)}"]
                clues += [f"{self._parts[sentence]} {is_lead}"] if sentence in self._parts else []
                clues += [f"cue {cue}" for cue in sentence.cues]
                clues += [f"first {is_lead}"] if is_first else []
                is_first = False
                for mention in sample(sentence.mentions):
                    for name, phrases in mention.roles.items():
                        if any(
                            p.argument.start < source[1] and source[0] < p.argument.end
                            for p in phrases
                        ):
                            if mention not in members:
                                clues += [
                                    f"another's {name} {mention.part} {group[0].part == 'other'}",
                                    f"another's {mention.kind}",
                                ]
                            elif name == role:
                                clues += ["role", f"role {mention.part}", f"role {own[0]}"]
                            else:
                                clues += [f"its {name}", f"its {name} {mention.kind}"]
                yield Option(value, clues, source)

    def _read_days(self, sentence: Sentence) -> list[Named]:
        """Its times, read as those of an event that has happened."""
        if "time" not in sentence.cues and not any(
            w.isdigit() and len(w) == 4 for w in sentence.words
        ):
            return []
        text, found, end = self._article.text, [], 0
        pieces = find_pieces(text, sentence.start, sentence.end)
        has_clock = any(p.kind == "detail" and p.words[-1:] in ".m" for p in pieces)
        for piece in pieces[: 4 * MAX_IN_A_SENTENCE]:
            if piece.start < end or piece.kind in ("detail", "day", "unsure"):
                continue
            if piece.kind in ("weekday", "month") and text[piece.start : piece.end].islower():
                continue
            if self._is_furniture(piece.start) or self._parts.get(sentence) == DATELINE:
                continue
            time, bounds = Mention(piece.start, piece.end, "time"), (sentence.start, sentence.end)
            event = EventMention(
                sentence.start,
                sentence.start + 1,
                "",
                status="actual",
                sentence=bounds,
                arguments=(time,),
            )
            whole = self._times.expression(time, event)
            end = whole.end
            if day := dated(event, self._times, self._views).date:
                token = self._article.token(piece.start)
                verb = next((t for t in token.ancestors if t.tag_.startswith("VB")), token)
                clues = [
                    piece.kind,
                    f"clock {has_clock}",
                    f"detail {'detail' in whole.kinds}",
                    f"verb {verb.lower_}",
                ]
                found.append(Named(day, (whole.start, whole.end), clues))
        return found


def _source(mention: Mention) -> Range:
    return mention.start, mention.end


def _holds(area: Place | str, place: Place | str) -> bool:
    if isinstance(area, str) or isinstance(place, str) or area == place:
        return False
    is_same = area.precision == "country" or (area.precision, area.region) == (
        "region",
        place.region,
    )
    return is_same and area.country == place.country
