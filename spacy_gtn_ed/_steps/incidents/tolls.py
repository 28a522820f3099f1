"""The figures that an incident's dead and injured may have, each with the clues for it."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..._events import Mention, Range
from ..phrases import LISTS, MAX_PHRASES, SAME, WORDS, Phrase, compare
from .article import Article, Told
from .choosing import Option, over, pooled
from .grouping import Group, sample

_PEOPLE = re.compile(rf"\b[\w,]+ (?:other |more |additional )?(?:{'|'.join(LISTS['people'])})\b")
_COUNT_BEFORE = re.compile(r"(?<![\w.,/$-])(?<!, )\w+(?: people| others)?(?= (?:[aw]e?re )?$)")
_RANK = re.compile(r"(\d{1,4})(?:nd|rd|th)")
_OF_ITS_SENTENCE = ("rank", "by", "cue", "date", "uncertain")
_OPENING = {"rank 0", "rank 1", "rank 2"}
_FEW = 20  # Among more, no report tells the dead from the others who were hit.


def killed_options(article: Article, group: Group) -> list[Option]:
    deaths = _deaths(group)
    claims = [*_claims(article, deaths, [])]
    for death in (m for m in deaths if "patient" not in m.roles):
        times = next(filter(None, map(WORDS["counts"].get, death.before[:1])), None)
        clues = ["bare", f"bare {death.word}", f"bare {death.status}", f"bare {death.token.tag_}"]
        claims.append(Option(times or 1, ["times"] if times else clues, _place(death.event)))
    fatal = [m for m in group if not LISTS["fatal"].isdisjoint(m.before[:2]) and m.part == "cause"]
    claims += [Option(1, ["bare", "bare fatal"], _place(m.event)) for m in fatal if m.token.tag_ == "NN"]
    if any(m.status == "actual" for m in deaths) or fatal:
        hits = [m for m in group if m.word in LISTS["hit"]]
        others = [*_claims(article, hits, []), *_counted(article, group)]
        claims += [claim._replace(clues=[f"hit {claim.clues[0]}"]) for claim in others]
    if suicide := next((m for m in group if "suicide" in m.sentence.cues), None):
        # The killer may be counted already.
        stated = [c for c in claims if c.value and c.value < _FEW and c.clues[0] in ("claim", "times")]
        if most := max(stated, key=lambda claim: claim.value, default=None):
            others = [m for m in deaths if m.word == "suicide" or "agent" in m.roles]
            clues = ["suicide", f"suicide {len({m.word == 'suicide' for m in others})} {min(most.value, 2)}"]
            claims.append(Option(most.value + 1, clues, _place(suicide.event)))
    return _options(claims, [f"none {m.status}" for m in deaths])


def injured_options(article: Article, group: Group, killed: int | None) -> list[Option]:
    """Those who were shot, or wounded, may include the dead."""
    deaths = _deaths(group) if killed else []
    dead = [p for m in deaths for p in m.roles.get("patient", ()) if p.words or p.argument.name]
    wounds = [m for m in group if m.kind == "injure" or m.word in LISTS["hit"]]
    claims = []
    for claim in [*_claims(article, wounds, dead[:MAX_PHRASES]), *_counted(article, group)]:
        how = "hit" if "hit" in claim.clues else claim.clues[0]
        if not killed:
            claims.append(claim._replace(clues=[*claim.clues, "no dead"]))
            continue
        order = (claim.value > killed) - (claim.value < killed)
        clues = [f"{how} to the dead {order}", f"{claim.value == 1} to the dead {order}"]
        claims.append(claim._replace(clues=claim.clues + clues))
        if killed < claim.value < _FEW:
            clues = [f"less {c}" for c in claim.clues if c.startswith(("hit", "dead", "apart", "more", "count", "people"))]
            claims.append(Option(claim.value - killed, [f"less {how}", *clues], claim.source))
    return _options(claims, [f"none {bool(killed)}", *(f"none {m.status}" for m in wounds)])


def _deaths(group: Group) -> Group:
    return [m for m in group if m.kind == "die" and "attempted" not in m.before]


def _options(claims: list[Option], none: list[str]) -> list[Option]:
    """A figure is judged by where it is first given, or "1" would gather every clue."""
    firsts = {claim.value: claim for claim in reversed(claims)}
    options = pooled(
        c if c is firsts[c.value] else c._replace(clues=[k for k in c.clues if not k.startswith(_OF_ITS_SENTENCE)])
        for c in claims
    )
    opening = [c.value for c in claims if not _OPENING.isdisjoint(c.clues)]
    stated = [o.value for o in options if {"number", "sum"}.intersection(o.clues)]
    for option in options:
        higher = sum(other.value > option.value for other in options)
        option.clues.extend([f"under {min(higher, 2)}", f"value {min(option.value, 2)}"])
        if opening:
            option.clues.append(f"to the opening {(option.value > max(opening)) - (option.value < max(opening))}")
        if stated:
            order = (option.value > stated[0]) - (option.value < stated[0])
            option.clues.append(f"to the first number {order} {option.value == 1}")
            option.clues.extend(over("leap", option.value / max(stated[0], 1), 3))
    return [Option(None, ["none", *dict.fromkeys(none)]), *options]


def _claims(article: Article, mentions: Group, dead: list[Phrase]) -> Iterator[Option]:
    """What each mention counts, each sentence, and all of them together."""
    people: list[Phrase] = []
    so_far = 0
    for sentence, same in groupby(mentions, lambda m: m.sentence):
        here: list[Phrase] = []
        for mention in sample([*same]):
            victims = _victims(article, mention)
            if mention.status == "negated":
                clues = [f"denied {mention.word}", *(f"denied {p.size}" for p in victims)]
                yield Option(0, ["denied", *clues], _place(mention.event))
            if not victims or mention.status not in ("actual", "uncertain"):
                continue
            total, source = sum(p.size or 0 for p in victims), _span(victims)
            words = sentence.between(source[0] - 10, source[1])
            is_more = "than" not in words and not LISTS["more"].isdisjoint(words)
            clues = ["claim", mention.status, f"rank {min(sentence.rank, 4)}", f"date {len(mention.event.date or '')}"]
            clues += ["hit"] if mention.word in LISTS["hit"] else [f"by {mention.word}"]
            clues += [f"cue {cue}" for cue in sentence.cues if cue in LISTS["toll_cues"]]
            clues += ["number" if (p.number or 0) > 1 else "name" if p.is_name else "one" for p in victims]
            clues += ["vague" for word in words if word in WORDS["counts"]]
            clues += ["sum"] if victims[1:] else []
            clues += ["more"] if is_more else []
            if dead:
                clues.append(f"dead {max(min(compare([p], [d]) for d in dead) for p in victims)}")
                beside = [p.argument.start for p in dead if sentence.start <= p.argument.start < sentence.end]
                clues += [f"apart {source[0] not in beside}"] if beside else []
            yield Option(total, clues, source)
            if is_more and so_far:
                yield Option(so_far + total, ["added", *over("added", so_far, 1, 5)], source)
            if rank := next(filter(None, map(_RANK.fullmatch, sorted(victims[0].words))), None):
                yield Option(int(rank[1]), ["ordinal"], source)
            so_far, known = max(so_far, total), len(here)
            here += [p for p in victims if p.words and (not here or compare([p], here) != SAME)]
            if 0 < known < len(here):
                yield Option(sum(p.size or 0 for p in here), ["sentence"], _span(here))
        people += [p for p in here if p.size == 1]
    traits = ({p.age for p in people}, {p.sex for p in people}, {p.argument.name for p in people})
    for name, values in zip(("ages", "sexes", "names"), traits, strict=True):
        if (count := len(values - {None})) > 1:
            yield Option(count, ["people", name], _span(people[:1]))


def _victims(article: Article, mention: Told) -> list[Phrase]:
    """Its patients that can be counted, without the subset in "12, including four children"."""
    phrases = sorted(mention.roles.get("patient", ()), key=lambda p: p.argument)[:MAX_PHRASES]
    start = max(mention.sentence.start, mention.event.start - 30)
    if not phrases and (found := _COUNT_BEFORE.search(article.text, start, mention.event.start)):
        phrase = article.wording.phrase(Mention(*found.span(), "patient"))
        return [phrase] if phrase.number and mention.token.tag_[:2] != "NN" and phrase.number < 1000 else []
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


def _counted(article: Article, group: Group) -> Iterator[Option]:
    """People whom no mention has: "the four victims", "three others were taken to hospital"."""
    numbers = {m.sentence.number + step for m in sample(group) for step in (0, 1, 2)}
    for sentence in (article.sentences[n] for n in sorted(numbers) if n < len(article.sentences)):
        if "care" in sentence.cues and group[0].part != "other":
            for found in _PEOPLE.finditer(article.text, sentence.start, min(sentence.end, sentence.start + 400)):
                phrase = article.wording.phrase(Mention(*found.span(), "patient"))
                if phrase.number and phrase.number < 1000:
                    clues = ["counted", f"counted {found[0].endswith('victims')}"]
                    yield Option(phrase.number, clues + ["more" for _ in phrase.words & LISTS["more"]], found.span())


def _span(phrases: list[Phrase]) -> Range:
    return min(p.argument.start for p in phrases), max(p.argument.end for p in phrases)


def _place(mention: Mention) -> Range:
    return mention.start, mention.end
