"""Tokenize any text in linear time."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_RUN = 1_000  # Characters without a space, on which spaCy's rules take quadratic time.

_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN + 1},}}")
_SURROGATES = re.compile("[\ud800-\udfff]")  # JSON can spell them, and spaCy cannot store them.


def storable(text: str) -> str:
    return _SURROGATES.sub("\ufffd", text)


def make_doc(nlp: "Language", text: str) -> "Doc":
    """As `nlp.make_doc`, for a text of any length and any characters.

    A token also ends after each `MAX_RUN` characters without a space.
    """
    from spacy.tokenizer import Tokenizer
    from spacy.tokens import Doc

    text = storable(text)
    runs = _LONG_RUN.finditer(text)
    cuts = [cut for run in runs for cut in range(run.start() + MAX_RUN, run.end(), MAX_RUN)]
    # Languages that are written without spaces have tokenizers of their own.
    if not cuts or not isinstance(nlp.tokenizer, Tokenizer):
        return nlp.tokenizer(text)
    parts = [nlp.tokenizer(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    return Doc.from_docs(parts, ensure_whitespace=False, attrs=["NORM"], exclude=["tensor"])  # type: ignore[call-arg]
