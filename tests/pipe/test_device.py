"""Other threads and tasks, with ops that stand in for a GPU's."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context

import pytest
import spacy
import torch
from spacy.language import Language
from thinc.api import Adam, NumpyOps, get_current_ops, set_current_ops
from toys import blank, fit, run_stories, stories

from spacy_gtn_ed import explain
from spacy_gtn_ed._cli._gpu import select_gpu
from spacy_gtn_ed._detect.archives.shards import plan, run_shard
from spacy_gtn_ed._detect.job import Job
from spacy_gtn_ed._detect.reading.sources import Source
from spacy_gtn_ed._layers.device import Device
from spacy_gtn_ed._layers.shim import LazyShim


class StandIn(NumpyOps):
    pass


def on_stand_in(build):
    def run():
        set_current_ops(StandIn())
        return build()

    return Context().run(run)


USES = {
    "pipe": run_stories,
    "evaluate": lambda nlp: nlp.evaluate(stories(nlp)),
    "update": lambda nlp: nlp.update(stories(nlp), sgd=Adam()),
    "initialize": lambda nlp: fit(nlp, steps=0),
    "reload": lambda nlp: nlp.from_bytes(nlp.to_bytes()),
    "explain": lambda nlp: explain(nlp, stories(nlp)[0].predicted),
}


@pytest.fixture(scope="module")
def trained():
    return fit(blank(), steps=30).to_bytes()


@pytest.mark.parametrize("use", USES)
def test_another_thread_computes_with_the_models_ops_and_keeps_its_own(use, trained, monkeypatch):
    nlp, seen = on_stand_in(lambda: blank().from_bytes(trained)), set()

    def spy(method):
        return lambda *args: seen.add(type(get_current_ops())) or method(*args)

    for name in ("__call__", "build", "finish_update"):
        monkeypatch.setattr(LazyShim, name, spy(getattr(LazyShim, name)))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(USES[use], nlp).result()
        assert seen == {StandIn}
        assert not isinstance(pool.submit(get_current_ops).result(), StandIn)


def test_a_thread_is_switched_to_the_models_gpu(monkeypatch):
    chosen = []

    @contextmanager
    def choose(index):
        chosen.append(index)
        yield
        chosen.pop()

    monkeypatch.setattr(torch.cuda, "device", choose)
    with Device(StandIn(), torch.device("cuda:3")).use():
        assert chosen == [3]
    assert not chosen


@Language.component("name_the_ops")
def name_the_ops(doc):
    doc.spans["events"] = [doc.char_span(0, len(doc.text), type(get_current_ops()).__name__)]
    return doc


def load_on_stand_in(model, gpu_id):
    set_current_ops(StandIn())
    nlp = spacy.blank("xx")
    nlp.add_pipe("span_ruler", config={"spans_key": "events"}).add_patterns(
        [{"label": "Attack", "pattern": "fired"}]
    )
    nlp.add_pipe("name_the_ops")
    return nlp


def test_every_task_of_a_worker_has_the_ops_that_its_first_task_chose(tmp_path):
    job = Job(load_on_stand_in, "stand-in", 0)
    (tmp_path / "in.txt").write_text("Troops fired")
    source = Source(tmp_path / "in.txt", "in.txt", "text")
    for i in range(2):
        (shard,) = plan([source], tmp_path / f"out-{i}")
        # Dask too gives each task a context of its own.
        assert not Context().run(run_shard, shard, job, job.fingerprint()).error
        assert '"StandIn"' in shard.output.read_text()


def test_a_gpu_that_is_not_cudas_is_left_to_spacy(monkeypatch):
    asked = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(spacy, "require_gpu", asked.append)
    select_gpu(0)
    assert asked == [0]
