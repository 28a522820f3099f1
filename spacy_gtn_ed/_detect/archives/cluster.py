"""Spread shards over Dask distributed. Only paths and counts cross the network."""

import logging
import signal
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from queue import Empty, SimpleQueue

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, Worker, as_completed
from distributed.client import FutureCancelledError

from ..._errors import InputError
from ..job import Job
from ..records import Tally
from .shards import Outcome, Shard, run_shard

PATIENCE = 30  # Seconds without a worker. A cluster that scales itself may start with none.

_PACKAGE = __name__.partition(".")[0]
_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS = {
    # Dask always opens HTTP ports. These leave nothing behind them until we close them.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Dask's setting makes every large array a system call, and a pipeline makes many.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


def dask_setup(worker: Worker) -> None:
    """Dask calls this in each local worker. Ctrl-C reaches them too, but is for the client."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker.http_server.stop()


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """It takes work only from a client with its key, which is made anew for each run."""
    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,  # Dask would pause or kill a worker for the size of its model.
            preload=[__name__],
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        cluster.loop.add_callback(cluster.scheduler.http_server.stop)
        yield cluster


def run_shards(
    shards: list[Shard], job: Job, fingerprint: str, where: int | str
) -> Generator[Outcome, None, None]:
    """Yield each shard's outcome as it ends. `where` is a number of workers, or an address."""
    with ExitStack() as stack:
        if isinstance(where, int):
            client = Client(stack.enter_context(local_cluster(min(where, len(shards)))))
        else:
            try:
                client = Client(where)
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot join the Dask scheduler at {where}: {error}") from error
        stack.enter_context(client)
        stack.push(_hush_if_interrupted)
        if isinstance(where, str):
            _require_package(client, where)
        # Bound arguments stay as they are, where Dask would search a tuple for tasks.
        tasks = (partial(run_shard, shard, job, fingerprint) for shard in shards)
        submitted = [client.submit(task, pure=False, priority=-i) for i, task in enumerate(tasks)]
        futures = dict(zip(submitted, shards, strict=True))
        for future in (
            as_completed(futures) if isinstance(where, int) else _attended(client, submitted, where)
        ):
            try:
                yield future.result()
            except KilledWorker:
                cause = "each worker that took it died, perhaps for want of memory"
                yield Outcome(Tally(), error=f"{futures[future].source.path}: {cause}.")
            except FutureCancelledError as error:
                raise InputError(f"The cluster dropped the run ({error.reason}).") from error


def _hush_if_interrupted(kind: type[BaseException] | None, *_: object) -> None:
    """Ctrl-C may abandon a request, whose traceback Tornado would log as the client closes."""
    if kind is KeyboardInterrupt:
        logging.getLogger("tornado.application").setLevel(logging.CRITICAL)


def _require_package(client: Client, address: str) -> None:
    """The scheduler unpacks each task too. Asking takes only the standard library there."""
    found = {f"The scheduler at {address}": client.run_on_scheduler(find_spec, _PACKAGE)}
    found |= {f"The worker at {a}": spec for a, spec in client.run(find_spec, _PACKAGE).items()}
    for machine, spec in found.items():
        if spec is None:
            raise InputError(
                f"{machine} lacks spacy-gtn-ed. Install it on the scheduler and on every worker."
            )


def _attended(client: Client, futures: list[Future], address: str) -> Iterator[Future]:
    """As `as_completed`, which would wait for ever on a cluster with no workers."""
    ended: SimpleQueue[Future] = SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    for _ in futures:
        while True:
            with suppress(Empty):
                future = ended.get(timeout=1)
                break
            try:
                client.wait_for_workers(1, timeout=PATIENCE)
            except TimeoutError as error:
                raise InputError(
                    f"The scheduler at {address} has had no workers for {PATIENCE} seconds. "
                    f"Start some with `dask worker {address}`, and run this again."
                ) from error
        yield future
