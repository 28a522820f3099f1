"""A real cluster of processes, on loopback."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from detect_helpers import make_archive, rule_based, shards_in

pytest.importorskip("distributed")

import psutil
from distributed import Client, LocalCluster, Security
from distributed.comm.core import FatalCommClosedError

from spacy_gtn_ed._cli.detect import detect
from spacy_gtn_ed._detect.archives import cluster, shards
from spacy_gtn_ed._detect.archives.cluster import local_cluster

SHARDS = 6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a model, an archive, and what one process makes of them."""
    folder = tmp_path_factory.mktemp("cluster")
    rule_based().to_disk(folder / "model")
    make_archive(folder / "in", SHARDS, 600)
    detect(inputs=[folder / "in"], model=str(folder / "model"), output=folder / "expected")
    assert sum(data.count(b"\n") for data in shards_in(folder / "expected").values()) == 3600
    return folder


def users_cluster(workers):
    """One that `--scheduler` can join."""
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    return LocalCluster(n_workers=workers, threads_per_worker=1, **settings)


@pytest.fixture(scope="module")
def client():
    with users_cluster(2) as started, Client(started) as client:
        yield client


@contextmanager
def running(folder, output, *options):
    command = ["-m", "spacy_gtn_ed", "detect", "in", "--model", "model", "-o", output, *options]
    with subprocess.Popen(
        [sys.executable, *command],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would hand down its indifference to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    log = process.communicate(timeout=300)[1]
    assert "Traceback" not in log
    return process.returncode, log


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def caught_writing(workers, output):
    """Suspend and return a worker that is part of the way through a shard."""
    for worker in workers:
        worker.suspend()
        paths = [Path(file.path) for file in worker.open_files()]
        if any(path.parent.parent == output and path.stat().st_size for path in paths):
            return worker
        worker.resume()


def workers_of(client):
    return [psutil.Process(worker.pid) for worker in client.cluster.workers.values()]


def test_an_interrupted_client_is_made_good_by_a_rerun(folder, client):
    out, options = folder / "interrupted", ["--scheduler", client.scheduler.address]
    with running(folder, out, *options) as process:
        wait_for(lambda: any((out / shards.STAMPS).glob("*.stamp")), process)
        held = wait_for(lambda: caught_writing(workers_of(client), out), process)
        try:
            process.send_signal(signal.SIGINT)
            assert finish(process)[0] == 130
            finished = {p.stem: (out / p.stem).stat() for p in out.glob(".gtn-ed/*.stamp")}
            assert 0 < len(finished) < SHARDS and not (out / shards.SUCCESS).exists()
            assert shards_in(out).items() < shards_in(folder / "expected").items()
        finally:
            held.resume()
    with running(folder, out, *options) as process:
        code, log = finish(process)
    assert code == 0 and "in 3,600 records" in log
    assert shards_in(out) == shards_in(folder / "expected")
    assert all((out / name).stat().st_ino == old.st_ino for name, old in finished.items())
    assert max(client.run(lambda: shards._runner.cache_info().misses).values()) == 1


def test_a_killed_worker_loses_no_record(folder, client):
    out = folder / "killed"
    with running(folder, out, "--scheduler", client.scheduler.address) as process:
        wait_for(lambda: caught_writing(workers_of(client), out), process).kill()
        code, log = finish(process)
    assert code == 0 and "in 3,600 records" in log
    assert shards_in(out) == shards_in(folder / "expected")
    assert not list(out.glob(".gtn-ed-*"))


def test_the_local_cluster_is_closed_to_others():
    with local_cluster(1) as started, Client(started) as own:
        assert own.submit(abs, -1).result() == 1
        assert set(own.run(signal.getsignal, signal.SIGINT).values()) == {signal.SIG_IGN}
        with pytest.raises(OSError):
            Client(started.scheduler_address.replace("tls:", "tcp:"), timeout=1)
        with pytest.raises((OSError, FatalCommClosedError)):
            Client(started.scheduler_address, security=Security.temporary(), timeout=1)
        ports = own.run(lambda dask_worker: dask_worker.http_server.port).values()
        family = [psutil.Process(), *workers_of(own)]
        listening = {c.laddr.port for member in family for c in member.net_connections()}
        assert listening.isdisjoint([started.scheduler.http_server.port, *ports])


def test_local_workers_listen_on_loopback_alone_and_end_with_the_run(folder):
    out = folder / "local"
    with running(folder, out, "--workers", "1") as process:
        wait_for(lambda: shards_in(out), process)
        family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        addresses = set()
        for member in family:
            with suppress(psutil.NoSuchProcess):
                addresses |= {connection.laddr.ip for connection in member.net_connections()}
        assert finish(process)[0] == 0
    assert addresses == {"127.0.0.1"}
    assert shards_in(out) == shards_in(folder / "expected")
    alive = psutil.wait_procs(family[1:], timeout=5)[1]
    assert all(member.status() == psutil.STATUS_ZOMBIE for member in alive)


def test_a_scheduler_with_no_workers_is_named(cli, folder, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.1)
    with users_cluster(0) as empty:
        options = "--model", folder / "model", "--scheduler", empty.scheduler_address
        result = cli("detect", folder / "in", "-o", folder / "idle", *options)
    assert result.code == 1 and "has had no workers" in result.err


def test_a_scheduler_without_the_package_is_named(cli, folder):
    code = (
        "import sys; sys.modules['spacy_gtn_ed'] = None; from distributed import LocalCluster; "
        "c = LocalCluster(n_workers=0, host='127.0.0.1', dashboard_address='127.0.0.1:0'); "
        "print(c.scheduler_address, flush=True); sys.stdin.read(); c.close()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as scheduler:
        options = "--model", folder / "model", "--scheduler", scheduler.stdout.readline().strip()
        result = cli("detect", folder / "in", "-o", folder / "bare", *options)
    assert result.code == 1 and "lacks spacy-gtn-ed" in result.err


def test_sigterm_leaves_no_scratch_of_local_workers(folder):
    out = folder / "terminated"
    with running(folder, out, "--workers", "1") as process:
        wait_for(lambda: any(out.glob(".gtn-ed-*")), process)
        process.terminate()
        assert finish(process)[0] == 130
    assert not list(out.glob(".gtn-ed-*")) and not (out / shards.SUCCESS).exists()


def test_incidents_are_those_of_one_process_and_a_failed_run_goes_on(folder, client, cli, tmp_path):
    articles = make_archive(tmp_path / "in", 3, 2)
    (articles / "3.jsonl").write_text("{")
    command = ["incidents", articles, "--model", folder / "model", "--separate", "-o"]
    spread = [*command, tmp_path / "spread.jsonl", "--scheduler", client.scheduler.address]
    assert "1 of 4 shards failed" in cli(*spread).err
    assert len([*tmp_path.glob(".gtn-ed-*/*.jsonl")]) == 3
    make_archive(tmp_path / "last", 1, 5).joinpath("0.jsonl").replace(articles / "3.jsonl")
    assert "in 11 records" in cli(*spread).err
    cli(*command, tmp_path / "alone.jsonl")
    lists = shards_in(tmp_path)
    assert lists["spread.jsonl"] == lists["alone.jsonl"] and lists["alone.jsonl"].count(b"\n") >= 11
    assert not [*tmp_path.glob(".gtn-ed-*")]
