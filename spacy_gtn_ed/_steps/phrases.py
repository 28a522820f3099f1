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
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_COUNTS.split(), 1)}
# With one of these, a longer phrase is another thing: "South Sudan", "another man".
_TELLING_WORDS = "north south east west new another other second third more further"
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
        plain = frozenset(_DIGITS.get(word, word) for word in map(str.lower, words))
        return Phrase(plain, is_name, is_definite and not is_name)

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


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return (one <= other or other <= one) and not (one ^ other) & _TELLING
