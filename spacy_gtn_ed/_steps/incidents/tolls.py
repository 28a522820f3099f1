"""How many an incident killed and injured, from all that its sentences claim."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..._events import Mention, Range
from ..phrases import LISTS, MAX_PHRASES, OTHER, SAME, WORDS, Phrase, compare
from .article import Article, Sentence, Told
from .choosing import Option
from .grouping import Group, sample

P = dict(traits=0, counted=1, more=0, suicide=1, leap=3, back=1, pick=0, survive=1, bare=1, unc=1, hitdead=0, ordinal=0, early=1)
_PEOPLE = re.compile(rf"\b[\w,]+ (?:other |more |additional )?(?:{'|'.join(LISTS['people'])})\b")
_COUNT_BEFORE = re.compile(r"(?<![\w.,/$-])(?<!, )\w+(?: people| others)?(?= (?:[aw]e?re )?$)")
_RANK = re.compile(r"(\d)(?:nd|rd|th)")
_FEW = 20  # Among more, no report tells the dead from the others who were hit.


class Claim(NamedTuple):
    count: int
    source: Range
    sentence: Sentence
    victims: list[Phrase]
    is_vague: bool = False
    is_more: bool = False  # As "two others" are.


def count_killed(article: Article, group: Group) -> Option:
    deaths = _deaths(group)
    claims = [*_claims(article, deaths, [])]
    for m in group:  # "A triple murder", "the fatal shooting".
        is_fatal = m.part == "cause" and m.word in LISTS["hit"] and not LISTS["fatal"].isdisjoint(m.before[:2])
        if (m in deaths and m.word in LISTS["one_death"] and (m.status == "actual" or P["bare"] > 1)) or is_fatal:
            times = WORDS["times"].get(next(iter(m.before), ""), 1)
            if times > 1 or (not claims and P["bare"]):
                claims.append(Claim(times, _place(m.event), m.sentence, []))
    toll = _settle(claims, deaths)
    if P["suicide"] and toll.value and toll.value < _FEW:
        is_suicide = [m for m in group if m.word == "suicide" and "murder" in m.before[:1] or "murder-suicide" in m.sentence.text.lower()]
        is_self = [m for m in deaths if any(not LISTS["self"].isdisjoint(m.sentence.between(*_place(p.argument))) for p in m.roles.get("patient", ()))]
        others = [c.count for c in claims if any(m.sentence is c.sentence and "agent" in m.roles and m not in is_self for m in deaths) or not c.victims]
        if (is_suicide or is_self) and others and max(others) == toll.value and (is_suicide or len(deaths) > len(is_self) and any("agent" in m.roles and m not in is_self for m in deaths)):
            return toll._replace(value=toll.value + 1)
    return toll


def count_injured(article: Article, group: Group, killed: int) -> Option:
    deaths = _deaths(group) if killed else []
    dead = [p for m in sample(deaths, MAX_PHRASES) for p in m.roles.get("patient", ())]
    wounds = [m for m in group if m.kind == "injure"]
    hits = [m for m in group if m.part != "other" and m.word in LISTS["hit"] and m.kind not in ("injure", "die")]
    claims = [*_claims(article, wounds, dead)]
    included = [*_claims(article, hits, dead), *(_counted(article, group) if hits and P["counted"] else ())]
    included += [Claim(n, _place(m.event), m.sentence, []) for m in hits for word in m.before[:1] if (n := WORDS["times"].get(word))]
    for claim in included:  # Those who were shot include the dead.
        is_apart = claim.is_more or (claim.victims and all(p.size == 1 for p in claim.victims) and dead)
        if (count := claim.count - (0 if is_apart else killed)) > 0 and claim.count < 5 * _FEW:
            claims.append(claim._replace(count=count))
    if not claims and not killed and P["bare"]:
        claims = [Claim(1, _place(m.event), m.sentence, []) for m in wounds + hits if m.status == "actual" and m.word in LISTS["one_wound"] and "patient" not in m.roles]
    return _settle(sorted(claims, key=lambda claim: claim.source), wounds, adds=not killed)


def _deaths(group: Group) -> Group:
    return [m for m in group if m.kind == "die" and LISTS["no_death"].isdisjoint(m.before)]


def _settle(claims: list[Claim], mentions: Group, adds: bool = True) -> Option:
    """Choose among the claims. Later ones mostly count a part, or look back to other days."""
    claims = [c for c in claims if c.count]
    if not claims:
        denied = (m for m in mentions if m.status == "negated" and all(p.size == 0 for p in m.roles.get("patient", ())))
        return next((Option(0, [], _place(m.event)) for m in denied if not LISTS["hedge"] & m.sentence.words), Option(None, []))
    best = claims[0]
    for before, claim in zip(claims, claims[1:]):
        if P["more"] and adds and claim.is_more and before.count == 1 and not before.is_more:
            claim = claim._replace(count=claim.count + 1)
        cues = claim.sentence.cues
        if claim.sentence.rank > P["early"] and P["back"] and ("before" in cues or "period" in cues or "record" in cues) and "toll" not in cues:
            continue
        if best.is_vague and claim.count > 1 and not claim.is_vague and (claim.count >= best.count / 2):
            best = claim
        elif claim.count <= best.count or (claim.is_vague and best.count > 1):
            continue
        elif best.count == 1 or claim.sentence.rank <= P["early"] or "toll" in cues or (claim.count <= P["leap"] * best.count and (P["pick"] or best.count < 5)):
            best = claim
    people = [p for c in claims for p in c.victims if p.size == 1]
    traits = ({p.age for p in people}, {p.sex for p in people}, {p.argument.name for p in people})
    if P["traits"] and all(p.size == 1 for p in best.victims):
        return Option(max(best.count, *(len(values - {None}) for values in traits[: 4 - P["traits"]])), [], best.source)
    return Option(best.count, [], best.source)


def _claims(article: Article, mentions: Group, dead: list[Phrase]) -> Iterator[Claim]:
    """What each sentence counts, less those who are among the dead."""
    for sentence, same in groupby(mentions, lambda m: m.sentence):
        victims: list[Phrase] = []
        for mention in sample([*same]):
            if mention.status not in ("actual", "uncertain"):
                continue
            own = [p for p in _victims(article, mention) if not dead or _lives(p, dead, mention)]
            if mention.status == "uncertain" and any(p.number for p in own) and "alleged" not in sentence.cues and P["unc"]:
                continue  # Such as "feared dead".
            if victims and not (own and _words(sentence, own) & LISTS["more"]):
                victims = max(victims, own, key=_total)
            else:
                victims += [p for p in own if p not in victims]
        if victims:
            words = _words(sentence, victims)
            ranks = [int(rank[1]) for p in victims for word in p.words if (rank := _RANK.fullmatch(word)) and P["ordinal"] and not dead]
            is_more = "than" not in words and not ranks and not LISTS["more"].isdisjoint(_words(sentence, victims[:1]))
            yield Claim(max([_total(victims), *ranks]), _span(victims), sentence, victims, not LISTS["vague"].isdisjoint(words), is_more)


def _lives(phrase: Phrase, dead: list[Phrase], mention: Told) -> bool:
    """Whether someone who was hurt is known not to be among the dead."""
    sentence = mention.sentence
    if any(phrase.argument == other.argument for other in dead):
        return False
    if _words(sentence, [phrase]) & LISTS["more"]:
        return True
    is_beside = any(sentence.start <= other.argument.start < sentence.end and other.words for other in dead)
    ways = {compare([phrase], [other]) for other in dead}
    if phrase.size != 1:
        return is_beside and phrase.words != {"2"} or SAME not in ways or bool(phrase.words - {"2"})
    if is_beside and mention.kind == "injure" and phrase.words and mention.token.tag_[:2] != "NN":
        return True
    if P["survive"] and not LISTS["alive"].isdisjoint(sentence.words) and "fatal" not in sentence.cues:
        return SAME not in ways
    return SAME not in ways and OTHER in ways and bool(phrase.words) and "fatal" not in sentence.cues and P["hitdead"]


def _victims(article: Article, mention: Told) -> list[Phrase]:
    """Its patients that can be counted, without the subset in "12, including four children"."""
    phrases = sorted(mention.roles.get("patient", ()), key=lambda p: p.argument)[:MAX_PHRASES]
    start = max(mention.sentence.start, mention.event.start - 30)
    if not phrases and (found := _COUNT_BEFORE.search(article.text, start, mention.event.start)):
        phrase = article.wording.phrase(Mention(*found.span(), "patient"))
        return [phrase] if phrase.number and mention.word not in LISTS["one_death"] and mention.word != "shooting" and phrase.number < 1000 else []
    victims: list[Phrase] = []
    for phrase in phrases:
        if victims:
            gap = mention.sentence.between(victims[-1].argument.end, phrase.argument.start)
            if not LISTS["subset"].isdisjoint(gap):
                break
            if not gap and (victims[-1].age in phrase.words or phrase.is_name):
                continue
        if phrase.size is not None:
            victims.append(phrase)
    return victims


def _counted(article: Article, group: Group) -> Iterator[Claim]:
    """People whom no mention has: "the four victims", "three others were taken to hospital"."""
    numbers = {m.sentence.number + step for m in sample(group) for step in (0, 1, 2)}
    for sentence in (article.sentences[n] for n in sorted(numbers) if n < len(article.sentences)):
        if "care" in sentence.cues:
            for found in _PEOPLE.finditer(article.text, sentence.start, min(sentence.end, sentence.start + 400)):
                phrase = article.wording.phrase(Mention(*found.span(), "patient"))
                if 1 < (phrase.number or 0) < _FEW:
                    words = _words(sentence, [phrase])
                    yield Claim(phrase.number, found.span(), sentence, [phrase], bool(words & LISTS["vague"]), bool(words & LISTS["more"]))


def _total(phrases: list[Phrase]) -> int:
    return sum(phrase.size or 0 for phrase in phrases)


def _words(sentence: Sentence, phrases: list[Phrase]) -> set[str]:
    words = set(sentence.between(*_span(phrases)))
    return words - {"more"} if "than" in words else words


def _span(phrases: list[Phrase]) -> Range:
    return min(p.argument.start for p in phrases), max(p.argument.end for p in phrases)


def _place(mention: Mention) -> Range:
    return mention.start, mention.end
