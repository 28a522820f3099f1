"""An archive: one output file for each input file, and reruns that skip the finished ones."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._errors import InputError
from ..._io.atomic import SCRATCH, write_text
from ..job import Job, digest
from ..reading.own_output import STAMPS
from ..reading.sources import Source
from ..records import Tally, counted
from ..writing.files import save

if TYPE_CHECKING:
    from ..running.runner import Runner

SUCCESS = "_SUCCESS"

# Readers of tables skip a name that starts with _ or a dot, and take a folder a=b for a column.
_MISREAD = re.compile(r"(?<![^/])[_.]|=(?=.*/)")
_MAX_NOTES = 20  # For one shard.
_ONE_AT_A_TIME = Lock()  # A worker's threads share its pipeline, which is not thread-safe.


class ShardFormat(StrEnum):
    jsonl = "jsonl"
    csv = "csv"
    parquet = "parquet"


class Shard(NamedTuple):
    source: Source
    output: Path
    stamp: Path
    unescaped: Path  # Where releases before 0.4 put the output.


class Outcome(NamedTuple):
    tally: Tally
    reused: bool = False
    error: str | None = None


def plan(sources: list[Source], folder: Path, format: str = ShardFormat.jsonl) -> list[Shard]:
    """Paths are absolute, since a worker has a working directory of its own."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give the name of a folder to write.")
    if folder.is_dir() and not (folder / STAMPS).is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} holds files that are not from `detect`. Choose a new folder.")
    folder = folder.absolute()
    shards: dict[str, Shard] = {}
    for source in sources:
        if source.is_stream:
            raise InputError(f"An archive needs files as input, unlike {source.shown}.")
        if not (name := source.name.removesuffix(".gz")).endswith(f".{format}"):
            name = f"{name.removesuffix('.jsonl')}.{format}"
        unescaped, name = name, _MISREAD.sub(lambda found: f"%{ord(found[0]):X}", name)
        if other := shards.get(name.casefold()):
            raise InputError(f"{other.source.name} and {source.name} would both become {name}.")
        source = source._replace(path=source.path.absolute())
        # A stamp must not match a pattern such as **/*.parquet.
        stamp = folder / STAMPS / f"{name}.stamp"
        shards[name.casefold()] = Shard(source, folder / name, stamp, folder / unescaped)
    # The largest go first, so that no worker is left alone with one at the end.
    return sorted(shards.values(), key=lambda shard: -_size(shard.source))


def run_shard(shard: Shard, job: Job, fingerprint: str) -> Outcome:
    """What is wrong with this shard alone is returned. What is wrong with the model is raised."""
    tally = Tally()

    def note(message: str) -> None:
        if len(tally.notes) < _MAX_NOTES:
            tally.notes.append(message)

    try:
        if shard.source.is_dangling:  # A bad record, for which no earlier output is replaced.
            list(job.read(shard.source, tally, note))
            return Outcome(tally)
        made_from = [fingerprint, shard.source.format, digest(shard.source.path)]
    except (InputError, OSError) as error:
        return Outcome(Tally(), error=str(error))
    stamp = _read_stamp(shard.stamp)
    is_whole = shard.output.is_file() and shard.output.stat().st_size == stamp.get("size")
    if is_whole and stamp.get("made_from") == made_from:
        earlier = Tally(**stamp["tally"])
        if job.skip_bad or not earlier.skipped:
            return Outcome(earlier, reused=True)
    with _ONE_AT_A_TIME:
        runner = _runner(job, fingerprint)
        table = job.table(runner)
        try:
            # The stamp goes first and comes last, so it never vouches for another run's output.
            shard.stamp.unlink(missing_ok=True)
            with runner.device.use():
                batches = job.run(runner, [shard.source], tally, note)
                save(batches, shard.output, table, rescue=False)  # A copy would double its rows.
            tally.repeats = table.repeats
            stamp = {"made_from": made_from, "size": shard.output.stat().st_size}
            write_text(shard.stamp, json.dumps(stamp | {"tally": asdict(tally)}))
        except (InputError, OSError) as error:
            return Outcome(Tally(), error=str(error))
    return Outcome(tally)


def gather(
    outcomes: Iterable[Outcome], shards: list[Shard], folder: Path, note: Callable[[str], None]
) -> tuple[Tally, int]:
    """Run a lazy series of shards. Return their totals, and how many were finished before."""
    (folder / STAMPS).mkdir(parents=True, exist_ok=True)
    (folder / SUCCESS).unlink(missing_ok=True)
    _adopt_earlier(shards, folder)
    total, reused, failed = Tally(), 0, 0
    for outcome in outcomes:
        total.add(outcome.tally)
        reused += outcome.reused
        for line in outcome.tally.notes:
            note(line)
        if outcome.error:
            failed += 1
            note(f"Failed: {outcome.error}")
    if failed:
        raise InputError(
            f"{failed:,} of {counted(len(shards), 'shard')} failed. "
            "A rerun skips those that are finished."
        )
    _tidy(shards, folder.absolute(), note)
    (folder / SUCCESS).touch()
    return total, reused


def remove_scratch(folder: Path) -> None:
    """Remove what killed workers left."""
    for parent, names, _ in os.walk(folder):
        for name in names:
            if name.startswith(SCRATCH):
                shutil.rmtree(Path(parent, name), ignore_errors=True)


def _adopt_earlier(shards: list[Shard], folder: Path) -> None:
    """Leave nothing of an earlier release that a reader would take for more rows."""
    for shard in shards:
        if shard.unescaped != shard.output and shard.unescaped.is_file():
            os.renames(shard.unescaped, shard.output)
    for stamp in (folder / STAMPS).rglob("*.json*"):
        if stamp.suffix != ".stamp" and stamp.is_file():
            stamp.unlink()


@lru_cache(maxsize=1)
def _runner(job: Job, fingerprint: str) -> "Runner":
    runner = job.runner()
    if job.fingerprint() != fingerprint:
        raise InputError(
            f"A worker sees another {job.model}, spaCy or spacy-gtn-ed than this run began with. "
            "Install the same on every machine, and leave the model as it is during a run."
        )
    return runner


def _read_stamp(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}


def _size(source: Source) -> int:
    return 0 if source.is_dangling else source.path.stat().st_size


def _tidy(shards: list[Shard], folder: Path, note: Callable[[str], None]) -> None:
    """Point out output whose input has gone, or that is in another format."""
    remove_scratch(folder)
    paths = (path for format in ShardFormat for path in folder.rglob(f"*.{format}"))
    if others := sorted(p for p in {*paths} - {shard.output for shard in shards} if p.is_file()):
        note(f"Not from this run's input: {counted(len(others), 'file')}, such as {others[0]}.")
