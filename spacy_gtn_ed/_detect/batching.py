"""Bound the text that a pipeline sees at once, since its memory follows that."""

import re
from collections.abc import Iterable, Iterator
from queue import Queue
from threading import Thread

from .records import InputRecord

BATCH_CHARACTERS = 25_000
PIECE_CHARACTERS = 100_000
CLEAN_PIECE_CHARACTERS = 50_000  # Its paragraphs end sentences anyway, so a cut costs less.

_RECORD_COST = 50  # In characters, so that empty records fill a batch too.
_READ_AHEAD = 256
# Each ends after a whole run of spaces, where the tokenizer would cut as well.
_BLANK_LINE, _SENTENCE, _LINE, _WORD = (
    re.compile(rf"(?s:.*){before}\s(?=\S)")
    for before in (r"\n[^\S\n]*(?=\n)", r"[.!?][\"'”’)]?\s?", r"(?=\n)", "")
)


def batches(records: Iterable[InputRecord | None]) -> Iterator[list[InputRecord]]:
    """None stands for a pause in the input, and ends a batch early."""
    batch: list[InputRecord] = []
    size = 0
    for record in records:
        cost = 0 if record is None else len(record.text) + _RECORD_COST
        if batch and (record is None or size + cost > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        if record is not None:
            batch.append(record)
            size += cost
    if batch:
        yield batch


def with_pauses(records: Iterable[InputRecord]) -> Iterator[InputRecord | None]:
    """Yield None whenever a stream has nothing ready, so that `tail -f` gets prompt answers."""
    queue: Queue[InputRecord | BaseException] = Queue(_READ_AHEAD)

    def fill() -> None:
        try:
            for record in records:
                queue.put(record)
            queue.put(StopIteration())
        except Exception as error:
            queue.put(error)

    Thread(target=fill, daemon=True).start()
    while isinstance(item := queue.get(), InputRecord):
        yield item
        if queue.empty():
            yield None
    if not isinstance(item, StopIteration):
        raise item


def pieces(text: str, limit: int, *, is_clean: bool = False) -> Iterator[tuple[int, str]]:
    """Cut a text, between paragraphs or sentences if possible. Yield each piece and its offset."""
    breaks = _LINE if is_clean else _BLANK_LINE, _SENTENCE, _LINE, _WORD
    start = 0
    while len(text) - start > limit:
        low, high = start + limit // 2, start + limit
        matches = (pattern.match(text, low, high + 1) for pattern in breaks)
        end = next((match.end() for match in matches if match), high)
        yield start, text[start:end]
        start = end
    yield start, text[start:]
