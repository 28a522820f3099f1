"""The saved corpus: a DocBin of parsed Docs, each of which says where it came from."""

import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.util import filter_spans
from spacy.vocab import Vocab

from .._errors import InputError
from .._events import EVENTS

GOLD_ENTITIES = "gold_entities"

_FORMAT = 3  # Format 1 reads as having no labelled arguments or statuses.
_USER_DATA_KEY = "spacy_gtn_ed"


@dataclass(frozen=True)
class Origin:
    """What `convert` records in each Doc, so that training can assemble the same parser."""

    id: str
    parser: str  # As `spacy.load` takes it: a package name or an absolute path.
    parser_version: str
    lang: str
    given_parse: bool = False  # The parse is the input file's, not the parser's.


def set_origin(doc: Doc, origin: Origin) -> None:
    doc.user_data[_USER_DATA_KEY] = {"format": _FORMAT, **asdict(origin)}


def get_origin(doc: Doc) -> Origin | None:
    """Return None for a Doc that `convert` did not write."""
    if _USER_DATA_KEY not in doc.user_data:
        return None
    fields = dict(doc.user_data[_USER_DATA_KEY])
    if (found := fields.pop("format")) > _FORMAT:
        raise InputError(
            f"The corpus has format {found}, and this release reads up to {_FORMAT}. "
            "Upgrade spacy-gtn-ed."
        )
    return Origin(**fields)


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        docbin = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(
            f"{path} is not a whole .spacy corpus. `gtn-ed convert` writes one."
        ) from error
    return docbin.get_docs(vocab)


def without_answers(doc: Doc, *, gold_entities: bool = False) -> Doc:
    """Copy a corpus Doc as a detector's input: its tokens and parse, but no spans."""
    copy = doc.copy()
    if gold_entities:
        if GOLD_ENTITIES not in copy.spans:
            raise InputError(
                "Gold entities were asked for, but the corpus has none. "
                "Convert a format that holds them, or use the parser's entities."
            )
        copy.set_ents(filter_spans(copy.spans[GOLD_ENTITIES]))
    copy.spans.clear()
    return copy


def document_name(doc: Doc, index: int) -> str:
    origin = get_origin(doc)
    return origin.id if origin else f"#{index + 1}"


def read_gold(path: Path) -> list[Doc]:
    """Read a corpus in which every document is labelled, if only as having no event."""
    if not path.is_file():
        problem = "is a folder, not a .spacy file" if path.is_dir() else "does not exist"
        raise InputError(f"The corpus {path} {problem}.")
    docs = list(read_docs(path, Vocab()))
    if not docs:
        raise InputError(f"{path} holds no documents.")
    for index, doc in enumerate(docs):
        if EVENTS not in doc.spans:
            raise InputError(
                f"{path}: document {document_name(doc, index)} has no doc.spans[{EVENTS!r}]. "
                "`gtn-ed convert` moves triggers there from doc.ents or another spans key."
            )
    return docs
