"""Bound the text that a pipeline sees at once, since its memory follows that."""

from collections.abc import Iterable, Iterator
from queue import Queue
from threading import Thread

from ..records import InputRecord

BATCH_CHARACTERS = 25_000

_RECORD_COST = 50  # In characters, so that empty records fill a batch too.
_READ_AHEAD = 256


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
