"""Give text IN CAPITALS or In Title Case the case that a pretrained encoder knows best."""

from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from .features import bare_doc, sentence_lengths


def recased(doc: Doc, tokenizer: Any) -> Doc:
    """The same tokens. Only a sentence in which no word starts in lower case is changed."""
    ends = sentence_lengths([doc]).cumsum().tolist()
    sentences = [doc[start:end] for start, end in pairwise([0, *ends])]
    sentences = [s for s in sentences if not any(word[0].islower() for word in s.text.split())]
    if not sentences:
        return doc
    words = [token.text for token in doc]
    for sentence in sentences:
        in_capitals = sentence.text.isupper()
        tokens = [token for token in sentence if token.text != token.lower_]
        for token in tokens:
            if in_capitals or not token.is_upper or len(token) == 1:
                words[token.i] = _likeliest(token.text, tokenizer, first=token is tokens[0])
    return bare_doc(list(doc), words)


def _likeliest(word: str, tokenizer: Any, *, first: bool) -> str:
    """The spelling with the fewest word pieces, and then the commonest, which have low numbers."""
    spellings = [word.capitalize(), word] if first else [word.capitalize(), word.lower(), word]
    pieces = tokenizer([f" {one}" for one in spellings], add_special_tokens=False)["input_ids"]
    costs = [(len(ids), ids[0] if len(ids) == 1 else 0) for ids in pieces]
    return spellings[costs.index(min(costs))]
