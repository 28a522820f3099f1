"""English words that are not names, to tell a broken word from a compound, and a line's start."""

from functools import cache
from pathlib import Path

WORDS = Path(__file__).with_name("words.txt")  # From en_core_web_lg (CC0): scripts/word_list.py.

# A line that ends with one of these goes on.
OPEN_WORDS = frozenset(
    """a an the and or but nor of in on at to for from by with as into near than that which who
    whose when where while after before during against between under is are was were be been has
    have had will would his her its their said including""".split()  # noqa: SIM905
)


def is_common(word: str) -> bool:
    return word.lower() in _common()


@cache
def _common() -> frozenset[str]:
    return frozenset(WORDS.read_text("ascii").split())
