"""The figures that an incident's dead and injured may have, each with the clues for it."""

from collections.abc import Iterator
from itertools import groupby

from ..phrases import MAX_PHRASES, SAME, WORDS, Phrase, compare
from .article import Told
from .choosing import Option, over, pooled
from .grouping import Group

_SUBSET = WORDS["cues"]["part"].split()


def killed_options(group: Group, about: list[str]) -> list[Option]:
    deaths = [m for m in group if m.kind == "die"]
    claims = [*_claims(deaths, "")]
    attacks = [m for m in group if m.kind == "attack" and "fatal" in m.sentence.cues]
    claims += _claims(attacks, "hit ")
    for death in deaths:
        times = next((n for word in death.before[:2] if (n := WORDS["counts"].get(word))), None)
        clues = ["bare", f"bare {death.word}", f"bare {death.status}", f"bare {death.form}"]
        if "patient" not in death.roles:
            claims.append(Option(times or 1, ["times"] if times else clues, _words(death)))
    if suicide := next((m for m in deaths if "suicide" in m.sentence.cues), None):
        sizes = {claim.value for claim in claims if claim.value in range(1, 9)}
        claims += [Option(size + 1, ["and a suicide"], _words(suicide)) for size in sorted(sizes)]
    return _options(claims, [*about, *(f"none {m.status} {m.word}" for m in deaths)])


def injured_options(group: Group, about: list[str], killed: int | None) -> list[Option]:
    """Those who were shot, or wounded, may include the dead."""
    dead = [p for m in group if m.kind == "die" for p in m.roles.get("patient", ())][:MAX_PHRASES]
    wounds = [m for m in group if m.kind == "injure"]
    hits = [m for m in group if m.kind == "attack"]
    claims = []
    for prefix, mentions in (("", wounds), ("hit ", hits)):
        for claim in _claims(mentions, prefix, dead if killed else []):
            clues = [*claim.clues, f"{prefix}{min(claim.value, 2)} beside {min(killed or 0, 2)}"]
            if killed:
                clues = [*clues, f"{prefix}as many {claim.value == killed}"]
                clues = [*clues, *(f"{clue} with dead" for clue in claim.clues)]
            claims.append(claim._replace(clues=clues))
            if killed and claim.value > killed and claim.value < 50:
                clues = [f"less {clue}" for clue in claim.clues]
                claims.append(Option(claim.value - killed, clues, claim.source))
    none = [f"none {m.status}" for m in wounds] + [f"killed {min(killed or 0, 2)}"]
    none += [f"none {cue} {bool(killed)}" for m in hits + wounds for cue in m.sentence.cues]
    return _options(claims, [*about, *none])


def _options(claims: list[Option], none: list[str]) -> list[Option]:
    options = sorted(pooled(claims), key=lambda option: -option.value)
    stated = [option for option in options if "number" in option.clues or "sum" in option.clues]
    for rank, option in enumerate(options):
        option.clues.extend([f"highest {min(rank, 2)}", f"value {min(option.value, 3)}"])
        if stated and option.value < stated[0].value:
            option.clues.append(f"under a number {min(option.value, 2)}")
    if claims:
        options[options.index(next(o for o in options if o.value == claims[0].value))].clues.append("first")
    return [Option(None, ["none", *dict.fromkeys(none)]), *options]


def _claims(mentions: Group, prefix: str, dead: list[Phrase] | None = None) -> Iterator[Option]:
    """What each mention counts, each sentence, and all of them together."""
    people: list[Phrase] = []
    so_far = 0
    for sentence, same in groupby(mentions, lambda m: m.sentence):
        here: list[Phrase] = []
        for mention in same:
            victims = _victims(mention)
            if mention.status == "negated" and not prefix:
                yield Option(0, ["denied", *(f"denied {p.size}" for p in victims), f"denied {mention.word}"], _words(mention))
            if not victims or mention.status not in ("actual", "uncertain"):
                continue
            clues = ["claim", mention.status, f"rank {min(sentence.rank, 4)}", f"by {mention.word}"]
            clues += [f"cue {cue}" for cue in sentence.cues]
            clues += ["number" if p.number else "name" if p.is_name else "one" for p in victims]
            clues += ["vague" for p in victims if p.number in (3, 24, 40, 200, 2000) and _is_vague(p, mention)]
            clues += ["sum"] if victims[1:] else []
            if dead:
                clues.append(f"dead {max(compare([p], dead) for p in victims)}")
            total, is_more = sum(p.size or 0 for p in victims), _is_more(victims[0], mention)
            clues += ["more"] if is_more else []
            yield Option(total, [prefix + clue for clue in clues], _span(victims))
            if is_more and so_far:
                yield Option(so_far + total, [f"{prefix}added", *over("added", so_far, 1, 5)], _span(victims))
            if rank := next((int(w[:-2]) for w in victims[0].words if w[:-2].isdecimal() and w[-2:] in ("nd", "rd", "th")), 0):
                yield Option(rank, [f"{prefix}ordinal"], _span(victims))
            so_far = max(so_far, total)
            known = len(here)
            here += [p for p in victims if p.words and (not here or compare([p], here) != SAME)]
            if 0 < known < len(here):
                yield Option(sum(p.size or 0 for p in here), [f"{prefix}sentence"], _span(here))
        people += [p for p in here if p.size == 1]
    traits = ({p.age for p in people}, {p.sex for p in people}, {p.argument.name for p in people})
    for name, values in zip(("ages", "sexes", "names"), traits, strict=True):
        if (count := len(values - {None})) > 1:
            yield Option(count, [f"{prefix}{name}", f"{prefix}people"], _span(people[:1]))


def _victims(mention: Told) -> list[Phrase]:
    """Its patients that can be counted, without the subset in "12, including four children"."""
    victims: list[Phrase] = []
    for phrase in sorted(mention.roles.get("patient", ()), key=lambda p: p.argument):
        if victims and any(word in _SUBSET for word in mention.sentence.between(victims[-1].argument.end, phrase.argument.start)):
            break
        if phrase.size is not None:
            victims.append(phrase)
    return victims


def _is_vague(phrase: Phrase, mention: Told) -> bool:
    return any(word in WORDS["counts"] for word in mention.sentence.between(phrase.argument.start, phrase.argument.end))


def _is_more(phrase: Phrase, mention: Told) -> bool:
    words = mention.sentence.between(phrase.argument.start - 10, phrase.argument.end)
    return "than" not in words and not {"another", "more", "further", "second", "third"}.isdisjoint(words)


def _span(phrases: list[Phrase]) -> tuple[int, int]:
    return min(p.argument.start for p in phrases), max(p.argument.end for p in phrases)


def _words(mention: Told) -> tuple[int, int]:
    return mention.event.start, mention.event.end
