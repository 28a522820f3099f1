"""What an argument's words say: how many it stands for, and whether another may be the same."""

import re
import tomllib
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from text_to_num import alpha2digit

from .._events import Mention
from .._shipped.catalogue import INCIDENT_FILES

WORDS = tomllib.loads((INCIDENT_FILES / "words.toml").read_text("utf-8"))
LISTS = {name: frozenset(words.split()) for name, words in WORDS["lists"].items()}
PATTERNS = {name: re.compile(pattern) for name, pattern in WORDS["patterns"].items()}
SAME, VAGUE, UNLIKE, COUNT, OTHER = range(5)  # How two phrases compare, from the most alike.
MAX_PHRASES = 12  # Of a role, that are compared.

_WORD = re.compile(r"\w+(?:[.,]\d+)*(?:'s(?= ))?")  # "Orr's son" is not Orr.
_AGE = re.compile(r"\b(\w+)[- ](?:year|yr|month|week|day)s?[- ]old")
AGE_AFTER = re.compile(r"(?:, | \(|,? aged? )(\d\d?)(?:[,.)](?!\d)| (?=w[ae]))")
_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?")
_MALE = re.compile(r"^(?:he|him|his|mr\b.*)$|\b(?:man|boy|male|father|son|husband|brother)$")
_FEMALE = re.compile(
    r"^(?:she|her|(?:mrs|ms|miss)\b.*)$|\b(?:woman|girl|female|mother|daughter|wife|sister)$"
)
_SHORTENED = re.compile(r"\b([UE])\.?([SKNU])\b")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\da-z]\w*")


class Phrase(NamedTuple):
    argument: Mention
    is_name: bool
    age: str | None
    words: frozenset[str]  # Empty for a pronoun.
    capitals: tuple[str, ...]  # Its words that begin with one.
    number: int | None  # A count that it gives.
    size: int | None  # How many people it stands for. None for a plural with no number.
    sex: str | None


class Wording:
    """Reads the phrases of one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def plain(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def phrase(self, mention: Mention) -> Phrase:
        text, start = self.plain(mention).replace("’", "'"), mention.start
        if text.isdecimal() and AGE_AFTER.match(self.text, max(0, start - 2)):
            text += "-year-old"  # "Boy, 10, hurt".
        found = _read(text)
        if text.isdecimal() and PATTERNS["month"].search(self.text, max(0, start - 10), start):
            found = found._replace(number=None, size=None)
        # "Police" may only open a sentence.
        is_name = found.is_name and (len(found.words) > 1 or found.capitals[-1] in self._names)
        age = AGE_AFTER.match(self.text, mention.end)
        return Phrase(mention, is_name, age[1] if age else found.age, *found[3:])

    def best(self, choices: list[list[Mention]]) -> list[Mention]:
        """Choose which mention's arguments fill a role's cell.

        A toll wins, then the most arguments that are not pronouns, the most names, the most words.
        """

        def rank(arguments: list[Mention]) -> tuple[int, ...]:
            phrases = [phrase for a in arguments if (phrase := self.phrase(a)).words]
            names, words = sum(p.is_name for p in phrases), sum(len(p.words) for p in phrases)
            is_toll = plain_role(arguments[0].label) in ("patient", "amount")
            toll = sum(p.number or 1 for p in phrases) if is_toll else 0
            return toll, len(phrases), names, words, -len(arguments)

        return max(choices, key=rank)

    @cached_property
    def _names(self) -> set[str]:
        return {found[0] for found in _INSIDE_A_SENTENCE.finditer(self.text)}


@lru_cache(5000)
def _read(text: str) -> Phrase:
    """A phrase as far as its own words show."""
    spelled = _SHORTENED.sub(lambda short: WORDS["short"].get(short[1] + short[2], short[0]), text)
    words = _WORD.findall(spelled)
    words = [w for w in words if w.lower() not in LISTS["empty"] or (w.isupper() and w[1:])]  # WHO.
    lower = text.lower()
    age = _AGE.search(lower)
    ageless = _WORD.findall(PATTERNS["no_count"].sub("", _AGE.sub("child", lower)))
    number = size = _count(ageless)
    last = ageless[-1] if ageless else ""
    is_name = bool(words) and words[-1][0].isupper()
    is_plural = last in LISTS["plural"] or (re.search(r"[^siu]s$|men$", last) and not is_name)
    if not is_plural and PATTERNS["age_by_name"].search(text):
        number = None
    if last in LISTS["not_people"] or last == "911":
        size = None
    elif number is None and last and not is_plural:
        size = 1
    return Phrase(
        Mention(0, len(text), ""),
        is_name and number is None,
        age and _digits(age[1]),
        frozenset(_digits(" ".join(words).lower()).split()),
        tuple(word for word in words if word[0].isupper()),
        number,
        size,
        "male" if _MALE.search(lower) else "female" if _FEMALE.search(lower) else None,
    )


def _digits(text: str) -> str:
    words = (str(WORDS["counts"].get(word, word)) for word in text.replace(",", "").split())
    return alpha2digit(" ".join(words), "en", threshold=0)


def _count(words: list[str]) -> int | None:
    """The first number, so the lower of a range. The last word of "Flight 370" is no count."""
    if words[:1] == ["no"] or words in (["nobody"], ["none"]):
        return 0
    words = _digits(" ".join(words)).split()
    for i, word in enumerate(words):
        if _NUMBER.fullmatch(word):
            if i and i + 1 == len(words) and words[i - 1] not in LISTS["before_count"]:
                return None
            factors = [int(w) for w in words[i + 1 : i + 2] if w in ("12", "1000", "1000000")]
            if words[i : i + 3] in ([tens, "of", "2000"] for tens in ("10", "200")):
                factors = [1000 if word == "200" else 2000]  # Tens or hundreds of thousands.
            return int(float(word) * prod(factors) / (2 if "half" in words[:i] else 1))
    return None


def plain_role(role: str) -> str:
    return WORDS["roles"].get(role := role.casefold(), role)


def compare(some: list[Phrase], others: list[Phrase]) -> int:
    """How the worst phrase of the shorter list compares with its best match in the longer."""
    if len(some) == len(others) == 1:  # As nearly always.
        one, other = some[0], others[0]
        is_count = one.size != other.size and one.size and other.size
        return COUNT if is_count else _compare(one, other)
    fewer, more = sorted((some[:MAX_PHRASES], others[:MAX_PHRASES]), key=len)
    sizes = {sum(p.size or 0 for p in side) for side in (some, others)}
    if (
        len(sizes) > 1
        and all(p.size for p in some + others)
        and any(p.number for p in fewer + more)
    ):
        return COUNT
    return max(min(_compare(one, other) for other in more) for one in fewer)


def _compare(one: Phrase, other: Phrase) -> int:
    for a, b in ((one.sex, other.sex), (one.age, other.age)):
        if a and b and a != b:
            return OTHER
    if one.argument.name and other.argument.name:
        return SAME if one.argument.name == other.argument.name else OTHER
    if not one.words or not other.words:
        return VAGUE
    if one.words <= other.words or other.words <= one.words:
        is_longer_name = one.capitals != other.capitals and one.capitals[-1:] == other.capitals[-1:]
        if is_longer_name and plain_role(one.argument.label) == "place":
            return OTHER  # "Congo" and "French Congo".
        return OTHER if (one.words ^ other.words) & LISTS["telling"] else SAME
    if one.is_name and other.is_name:
        return OTHER
    if one.age and other.age:
        return SAME
    return VAGUE if (one.words | other.words) & LISTS["anyone"] else UNLIKE
