"""How many an incident killed and injured, from all that its sentences claim."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..._events import Range
from ..phrases import LISTS, MAX_PHRASES, PATTERNS, SAME, WORDS, Phrase, compare
from .article import StorySentence, Told
from .choosing import Option
from .grouping import Group, sample

_FEW = 4  # So many more may turn up, where the first figure counts people one by one.
_NEAR = 4  # Sentences of events, within which a fuller count follows the first.


class _Claim(NamedTuple):
    people: int
    source: Range
    sentence: StorySentence
    is_vague: bool = False  # As "dozens" is.
    is_apart: bool = False  # From the dead, as "two others" are.
    is_new: bool = False  # It overrules a lower figure.


def is_own(mention: Told, first: Told, day: str | None) -> bool:
    """Whether it counts for its incident, and not for a link's story, an earlier day or several."""
    sentence, when = mention.sentence, mention.event.date or "9"
    if LISTS["incidents"] & sentence.words and LISTS["apart"] & sentence.words:
        return False
    if sentence.rank > 1 and PATTERNS["no_toll"].search(sentence.text):
        return "record" in sentence.cues  # "The worst since 1990".
    if not day or sentence.rank <= 1 or sentence is first.sentence:
        return True
    years = PATTERNS["year"].findall(sentence.text) or [day[:4]]
    return day[:4] in years and when >= day[: len(when)]


def count_killed(group: Group) -> Option:
    deaths = _deaths(group)
    # "A triple murder", "the fatal shooting" and "a third victim has died" count too.
    nouns = [m for m in deaths if m.word in LISTS["one_death"] and m.status == "actual"]
    fatal = [m for m in group if m.word in LISTS["hit"] and LISTS["fatal"] & {*m.before[:2]}]
    claims = [*_claims(deaths, []), *_by_nouns(nouns)]
    claims += [_Claim(1, m.trigger, m.sentence) for m in fatal]
    for m in deaths:
        if (found := PATTERNS["nth_death"].match(m.sentence.text)) and found.lastindex:
            claims.append(_Claim(found.lastindex + 1, m.trigger, m.sentence, is_new=True))
    toll = _settle(claims, deaths)
    # A killer who then died is seldom counted with the victims.
    killings = [_total(_victims(m)) for m in deaths if "agent" in m.roles and not _dead_killers(m)]
    is_whole = any(PATTERNS["with_killer"].search(m.sentence.text) for m in sample(deaths))
    if toll.value and toll.value in killings and not is_whole:
        return toll._replace(value=toll.value + max(map(_dead_killers, deaths)))
    return toll


def count_injured(group: Group, killed: int) -> Option:
    deaths = sample(_deaths(group), MAX_PHRASES) if killed else []
    dead = [phrase for m in deaths for phrase in _victims(m) or m.roles.get("patient", ())[:1]]
    wounds = [m for m in group if m.kind == "injure"]
    hits = [m for m in group if m.part == "cause" and m.word in LISTS["hit"]]
    hits = hits if any(m.kind == "attack" for m in hits) else []  # Not "the quake hit".
    of_all = {m for m in wounds if m.word in LISTS["wounds"]}
    if deaths and PATTERNS["of_the_hurt"].search(deaths[0].sentence.text):
        of_all |= {m for m in wounds if m.event.end < deaths[0].sentence.start}
    hits = sorted([*hits, *of_all], key=lambda m: m.event)
    claims = [*_claims([m for m in wounds if m not in of_all], dead)]
    nouns = [m for m in wounds + hits if m.word in LISTS["one_wound"] and m.status == "actual"]
    for claim in [*_claims(hits, dead), *_by_nouns(nouns)]:  # These include the dead.
        claims.append(claim._replace(people=claim.people - (0 if claim.is_apart else killed)))
    return _settle(claims, wounds)


def _deaths(group: Group) -> Group:
    return [m for m in group if m.kind == "die" and LISTS["no_death"].isdisjoint(m.before)]


def _dead_killers(death: Told) -> int:
    words = death.sentence.between(death.event.start - 20, death.event.end + 25)
    count = _total([phrase for phrase in _victims(death) if LISTS["killer"] & phrase.words])
    if death.word == "suicide" or not LISTS["oneself"].isdisjoint(words):
        count = int("bomb" not in death.sentence.text)  # A bomber's toll may include him.
    return count if death.status == "actual" else 0


def _by_nouns(nouns: Group) -> list[_Claim]:
    claims = []
    for m in nouns:
        times = WORDS["times"].get(m.before[0]) if m.before else None
        if times or m.word != "shooting" or "fatal" in m.sentence.cues:
            claims.append(_Claim(times or 1, m.trigger, m.sentence))
    return claims


def _settle(claims: list[_Claim], mentions: Group) -> Option:
    """The opening's figure stands. Later ones mostly count a part, or other days."""
    if not (claims := sorted((c for c in claims if c.people > 0), key=lambda c: c.source)):
        for m in mentions:
            is_nobody = all(phrase.size == 0 for phrase in m.roles.get("patient", ()))
            if m.status == "negated" and is_nobody and not LISTS["hedge"] & m.sentence.words:
                return Option(0, [], m.trigger)
        return Option(None, [])
    best = claims[0]
    for claim in claims[1:]:
        is_opening, cues = claim.sentence.rank <= 1, claim.sentence.cues
        is_new = claim.is_new or "rise" in cues
        if not is_opening and not is_new and not LISTS["looks_back"].isdisjoint(cues):
            continue
        if best.is_vague and not claim.is_vague and claim.people > max(1, best.people / 2):
            best = claim
        elif claim.people > best.people and (best.people == 1 or not claim.is_vague):
            is_fuller = best.people < 4 and claim.people <= best.people + _FEW
            is_fuller &= claim.sentence.rank <= best.sentence.rank + _NEAR
            if is_opening or is_fuller or is_new:
                best = claim
        elif 1 < claim.people < best.people and LISTS["lowers"] & claim.sentence.words:
            best = best if claim.is_vague or "part" in cues else claim
    return Option(best.people, [], best.source)


def _claims(mentions: Group, dead: list[Phrase]) -> Iterator[_Claim]:
    """What each sentence counts, less those who may be among the dead."""
    for sentence, same in groupby(mentions, lambda m: m.sentence):
        victims: list[Phrase] = []
        for mention in sample([*same]):
            own = [p for p in _victims(mention) if not dead or _lives(p, dead, mention)]
            # A charge doubts only who did it, but "feared dead" is no toll.
            is_charge = "alleged" in sentence.cues or mention.word in LISTS["one_death"]
            is_fact = mention.status == "actual" or (mention.status == "uncertain" and is_charge)
            if own and is_fact:
                is_more = _words(sentence, own) & LISTS["more"] and own[0] not in victims
                victims = victims + own if is_more else max(victims, own, key=_total)
        if victims:
            start, end = _span(victims[:1])
            is_vague = not LISTS["vague"].isdisjoint(sentence.between(start - 8, end))
            is_more = bool(_words(sentence, victims[:1]) & LISTS["more"])
            is_apart = is_more or (bool(dead) and all(p.size == 1 for p in victims))
            yield _Claim(_total(victims), _span(victims), sentence, is_vague, is_apart)


def _lives(phrase: Phrase, dead: list[Phrase], mention: Told) -> bool:
    """Whether someone who was hurt is known not to be among the dead."""
    sentence = mention.sentence
    if any(phrase.argument == other.argument for other in dead):
        return False
    if _words(sentence, [phrase]) & LISTS["more"]:
        return True
    if phrase.size != 1:
        return phrase.words != {"2"} or "both" not in sentence.words
    if mention.kind == "injure" and phrase.words and not mention.form.startswith("NN"):
        is_beside = any(sentence.start <= p.argument.start < sentence.end and p.words for p in dead)
        if is_beside or ("fatal" not in sentence.cues and any(p.number for p in dead)):
            return True
    is_alive = LISTS["alive"] & sentence.words and "fatal" not in sentence.cues
    return bool(is_alive) and all(compare([phrase], [other]) != SAME for other in dead)


def _victims(mention: Told) -> list[Phrase]:
    """Its patients that can be counted, without the subset in "12, including four children"."""
    phrases = sorted(mention.roles.get("patient", ()), key=lambda p: p.argument)[:MAX_PHRASES]
    if mention.kind == "die":  # In "one dead and nine hurt", the model may give both to each.
        wounds = (m for m in sample(mention.sentence.mentions) if m.kind == "injure")
        hurt = [p.argument for m in wounds for p in m.roles.get("patient", ())]
        phrases = [p for p in phrases if p.argument not in hurt] or phrases[:1]
    phrases = [phrase for phrase in phrases if phrase.size is not None]
    victims, between = phrases[:1], mention.sentence.between
    for phrase in phrases[1:]:
        gap = between(end := victims[-1].argument.end, phrase.argument.start)
        if not LISTS["subset"].isdisjoint(gap):
            return max(victims, [phrase], key=_total)
        if LISTS["joins"].isdisjoint(between(end, phrases[-1].argument.start)):
            victims = max(victims, [phrase], key=_total)  # "Five people, four of them students".
        elif gap or not (phrase.is_name or (phrase.age and phrase.age == victims[-1].age)):
            victims.append(phrase)  # Unless it only adds a name or an age to the last.
    return victims


def _total(phrases: list[Phrase]) -> int:
    return sum(phrase.size or 0 for phrase in phrases)


def _words(sentence: StorySentence, phrases: list[Phrase]) -> set[str]:
    words = set(sentence.between(*_span(phrases)))
    return words - {"more"} if "than" in words else words


def _span(phrases: list[Phrase]) -> Range:
    return min(p.argument.start for p in phrases), max(p.argument.end for p in phrases)
