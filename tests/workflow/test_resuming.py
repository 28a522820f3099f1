import pytest
import spacy
import torch
from toys import NAME

from spacy_gtn_ed._layers.shim import shim_of

# With no chance in a step, a run that goes on must equal one that never stopped.
STEADY = [
    *("--training.dropout", 0, "--training.eval_frequency", 4, "--training.batcher.size", 100),
    *(f"--components.{NAME}.model.encoder.word_dropout", 0),
]


@pytest.fixture
def train(cli, corpus, tmp_path):
    def run(name, steps, *options):
        limits = "--training.max_steps", steps, "--checkpoints", tmp_path / f"{name}-state"
        return cli("train", corpus, corpus, tmp_path / name, *limits, *STEADY, *options)

    return run


def test_a_run_goes_on_as_if_it_had_not_stopped(train, tmp_path):
    train("whole", 12)
    train("parts", 4)
    assert "Going on from step 5." in train("parts", 12).out
    whole, parts = (
        shim_of(spacy.load(tmp_path / name).get_pipe(NAME).model).module.state_dict()
        for name in ("whole", "parts")
    )
    torch.testing.assert_close(parts, whole)
    states = (tmp_path / f"{name}-state" / "last.safetensors" for name in ("whole", "parts"))
    assert len({path.read_bytes()[-10_000:] for path in states}) == 1

    assert "other settings or another corpus" in train("parts", 12, "--system.seed", 1).err
    (tmp_path / "parts-state" / "last.safetensors").write_bytes(b"x")
    assert "is damaged" in train("parts", 12).err


def test_checkpoints_replace_nothing_of_the_users(train, cli, corpus, tmp_path):
    (tmp_path / "a-state" / "best").mkdir(parents=True)
    assert "would be replaced" in train("a", 4).err
    inside = tmp_path / "b" / "state"
    assert "outside" in cli("train", corpus, corpus, inside.parent, "--checkpoints", inside).err
