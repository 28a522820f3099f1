"""Whether two arguments may stand for the same thing, by their words alone."""

import re
from functools import cached_property
from typing import NamedTuple

from .._events import Mention

_WORD = re.compile(r"\w+(?:[.,]\d+)*(?:'s(?= ))?")  # "Orr's son" is not Orr.
_EMPTY_WORDS = """
    a an the of and at least about around some this that these those who whom which mr mrs ms dr s
    i me my we us our you your he him his she her it its they them their
    himself herself itself themselves
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_COUNTS = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_RANKS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_DIGITS = {
    **{word: str(number) for number, word in enumerate(_COUNTS.split(), 1)},
    **{word: f"{number}0" for number, word in enumerate(_TENS.split(), 2)},
    **{word: f"{number}th" for number, word in enumerate(_RANKS.split(), 2)},
    **{"several": "3", "dozen": "12", "dozens": "24", "scores": "40", "hundreds": "200"},
    **{"thousand": "1000", "thousands": "2000"},
}
_PLURAL = re.compile(r"\w+s|people|\w*men|children|police|dead|injured|wounded")
_AGE = re.compile(r"\b(\d\d?)[- ]years?[- ]old\b")
_AGE_AFTER = re.compile(r"(?:, | \(|,? aged )(\d\d?)(?:[,.)](?!\d)| (?=w[ae]))")
_SEXES = {
    "male": re.compile(r"^(?:he|him|mr\b.*)$|\b(?:man|boy)$"),
    "female": re.compile(r"^(?:she|her|(?:mrs|ms|miss)\b.*)$|\b(?:woman|girl)$"),
}
# With one of these, a longer phrase is another thing: "South Sudan", "another man".
_TELLING_WORDS = """
    north south east west northern southern eastern western new equatorial another other more
    further vice deputy assistant former ex jr sr
"""
_TELLING = frozenset(_TELLING_WORDS.split())
# A headline shortens what its story spells out.
_SHORT = {
    "US": "United States",
    "UK": "United Kingdom",
    "UN": "United Nations",
    "EU": "European Union",
}
_SHORTENED = re.compile(r"\b([UE])\.?([SKNU])\b")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\da-z]\w*")
_DEFINITE = re.compile(r"\b(?:the|this|that|these|those) ", re.IGNORECASE)


class Phrase(NamedTuple):
    words: frozenset[str]  # Empty for a pronoun.
    is_name: bool
    points_back: bool  # As "the firm" does.
    capitals: tuple[str, ...]  # Its words that begin with one.
    size: int | None  # How many it stands for. None for a plural with no number, or a pronoun.

    @property
    def numbers(self) -> set[str]:
        return {word for word in self.words if word[0].isdigit()}


class Wording:
    """Reads the phrases of one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def plain(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def phrase(self, mention: Mention) -> Phrase:
        text = self.plain(mention).replace("’", "'")
        words = _WORD.findall(_SHORTENED.sub(lambda m: _SHORT.get(m[1] + m[2], m[0]), text))
        words = [w for w in words if w.lower() not in _EMPTY or (w.isupper() and w[1:])]  # WHO.
        last = words[-1] if words else ""
        # "Police" may only open a sentence.
        is_name = last[:1].isupper() and (words[1:] != [] or last in self._capitalised)
        is_definite = any(
            found.end() >= mention.start >= found.start()
            for found in _DEFINITE.finditer(self.text, max(0, mention.start - 6), mention.end)
        )
        plain = [_DIGITS.get(word.lower(), word.lower().replace(",", "")) for word in words]
        capitals = tuple(word for word in words if word[0].isupper())
        size = _size(plain, has_age=bool(_AGE.search(text)))
        return Phrase(frozenset(plain), is_name, is_definite and not is_name, capitals, size)

    def traits(self, mention: Mention) -> dict[str, str]:
        """A person's sex and age, where the words show them: "she", "a man, 23,"."""
        text = self.plain(mention).lower()
        traits = {}
        for sex, pattern in _SEXES.items():
            if pattern.search(text):
                traits["sex"] = sex
        if age := _AGE.search(text) or _AGE_AFTER.match(self.text, mention.end):
            traits["age"] = age[1]
        return traits

    @cached_property
    def _capitalised(self) -> set[str]:
        return {found[0] for found in _INSIDE_A_SENTENCE.finditer(self.text)}


def in_common(some: list[Phrase], others: list[Phrase]) -> bool:
    """Whether each phrase of the shorter list matches one of the longer, perhaps in fewer words."""
    fewer, more = sorted((some, others), key=len)
    return all(any(_alike(a.words, b.words) for b in more) for a in fewer)


def plain_role(role: str) -> str:
    """ACE and CASIE spell time and place in their own ways."""
    return role.casefold().removesuffix("-within")


def total(phrases: list[Phrase]) -> int:
    """The fewest that some phrases stand for."""
    return sum(phrase.size or 1 for phrase in phrases)


def _size(words: list[str], has_age: bool) -> int | None:
    """The last word of "Flight 370" is no count, and nor is the first of "9-year-old boy"."""
    counts = (re.match(r"\d{1,9}", word) for word in words[:-1] or words)
    numbers = [int(count[0]) for count in counts if count]
    if numbers := numbers[:-1] if has_age else numbers:
        return max(numbers)
    return 1 if words and not _PLURAL.fullmatch(words[-1]) else None


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return (one <= other or other <= one) and not (one ^ other) & _TELLING
