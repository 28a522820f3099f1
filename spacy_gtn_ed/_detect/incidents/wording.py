"""The little that is kept of a text's wording: enough to tell a like story, and a reprint."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from zlib import crc32

from ..._io.text.words import is_common

WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+")
KEPT_WORDS = 40


def telling_words(text: str) -> dict[str, int]:
    """The opening's weightiest words, as a vector of length 100.

    No weight depends on other articles, or tomorrow's news would change today's joins.
    """
    from spacy.lang.en.stop_words import STOP_WORDS

    tokens = WORD.findall(text[:2000])
    in_lower_case, weights = set(tokens), {}
    for word, count in Counter(map(str.lower, tokens)).items():
        if word not in STOP_WORDS and len(word) < 30:
            is_name = word not in in_lower_case or word[0].isdigit()
            weight = (1 if is_common(word) else 3) * (2 if is_name else 1)
            weights[word] = weight * (1 + math.log(count))
    return heaviest(weights)


def heaviest(weights: Mapping[str, float]) -> dict[str, int]:
    words = sorted(weights, key=weights.__getitem__, reverse=True)[:KEPT_WORDS]
    length = math.hypot(*(weights[word] for word in words))
    return {word: round(100 * weights[word] / length) for word in words}


def phrases_of(text: str) -> tuple[int, ...]:
    """Digests of the opening's runs of four words. Every text keeps its lowest, so they compare."""
    words = WORD.findall(text[:1000].lower())
    runs = (" ".join(words[i : i + 4]) for i in range(max(len(words) - 3, 1)))
    return tuple(sorted({crc32(run.encode()) for run in runs})[:16])
