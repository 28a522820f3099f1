import torch
from toys import NAME, blank, fit, stories
from transformers import RobertaConfig, RobertaModel

from benchmarks import accuracy, frozen, peers
from spacy_gtn_ed._layers import transformer
from spacy_gtn_ed._nn.freezing import freeze_lowest


def test_the_threshold_from_one_pass_is_the_best_of_separate_passes(monkeypatch):
    monkeypatch.setattr(accuracy, "CANDIDATES", (0.999, 0.5, 0.1, 0.001))
    nlp = fit(blank(), steps=3)
    dev, settings = stories(nlp), nlp.get_pipe(NAME).cfg

    def f1_at(threshold):
        settings["threshold"] = threshold
        return peers.f1(lambda docs: list(nlp.pipe(doc.copy() for doc in docs)), dev)

    separate = {threshold: f1_at(threshold) for threshold in accuracy.CANDIDATES}
    assert len(set(separate.values())) > 1
    best, f1 = accuracy.choose_threshold(nlp, dev)
    assert settings["threshold"] == best
    assert f1 == separate[best] == max(separate.values())


def test_kept_layers_give_the_products_own_states_and_gradients(tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "_MOST_PIECES", 25)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = RobertaConfig(vocab_size=20, num_hidden_layers=3, initializer_range=0.5, **sizes)
    model = RobertaModel(config, add_pooling_layer=False).eval()
    freeze_lowest(model, 1)
    mask = torch.arange(20) < torch.tensor([3, 20, 9, 19, 1])[:, None]
    ids = torch.randint(2, 20, mask.shape).where(mask, config.pad_token_id)
    direction = torch.randn(int(mask.sum()), 16)

    def run():
        inputs = {"input_ids": ids, "attention_mask": mask.float()}
        states = transformer.run_in_buckets(model, inputs)[mask]
        free = [weight for weight in model.parameters() if weight.requires_grad]
        return states, torch.autograd.grad(states, free, direction)

    expected = run()
    with frozen.kept(1, tmp_path):
        computed, read_back = run(), run()
    assert len(list(tmp_path.iterdir())) == len(mask)
    torch.testing.assert_close([computed, read_back], [expected] * 2, atol=1e-3, rtol=1e-3)
