import numpy
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_gtn_ed._nn.encoder import BiLSTMEncoder, Tokens
from spacy_gtn_ed._nn.lanes import LaneBiLSTM, assign_lanes


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=12), st.booleans())
@example([32, 31, 1, 17, 5] * 5, False)  # Full lanes.
def test_lanes_equal_a_plain_lstm_on_each_sequence(lengths, training):
    torch.manual_seed(0)
    ours, plain = LaneBiLSTM(4, 3).train(training), torch.nn.LSTM(4, 3, bidirectional=True)
    plain.load_state_dict(
        {k: v[:, :-1] if "weight_ih" in k else v for k, v in ours.lstm.state_dict().items()}
    )
    inputs = torch.randn(sum(lengths), 4, requires_grad=True)
    cells, shape = assign_lanes(numpy.array(lengths))
    output = ours(inputs, torch.from_numpy(cells), shape)
    expected = torch.cat([plain(rows)[0] for rows in inputs.split(lengths)])
    torch.testing.assert_close(output, expected)
    gradients = [
        torch.autograd.grad(y.square().sum(), [inputs, lstm.weight_hh_l0, lstm.bias_ih_l0_reverse])
        for y, lstm in ((output, ours.lstm), (expected, plain))
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 40) | st.integers(1, 20_000), min_size=1, max_size=60))
def test_one_long_sequence_cannot_inflate_the_grid(lengths):
    cells, (steps, lanes) = assign_lanes(numpy.array(lengths))
    assert len(set(cells.tolist())) == sum(lengths)
    assert cells.max() < steps * lanes <= 2 * (sum(lengths) + len(lengths)) + 8 * lanes


def test_prediction_reads_batches_of_like_size_in_a_few_shapes():
    module, shapes = LaneBiLSTM(4, 3).eval(), set()
    module.lstm.register_forward_pre_hook(lambda _, args: shapes.add(args[0].shape[:2]))
    random = numpy.random.default_rng(0)
    for n_sentences in range(150, 175):
        cells, shape = assign_lanes(random.integers(1, 60, n_sentences))
        module(torch.zeros(len(cells), 4), torch.from_numpy(cells), shape)
    assert shapes <= {(64, lanes) for lanes in range(64, 100, 4)}


def test_the_encoder_makes_no_tensor_on_the_cpu_and_reads_none_back():
    sizes = {"word_width": 8, "feature_width": None, "width": 4, "word_dropout": 0.1}
    encoder = BiLSTMEncoder({"word": 5, "tag": 3}, 6, **sizes).to("meta")
    index = torch.zeros(7, dtype=torch.int64, device="meta")
    tokens = Tokens(index.expand(2, 7), index, index, torch.zeros(3, 6, device="meta"), (8, 2))
    states = encoder(tokens, 0.1)
    assert (states.device.type, states.shape) == ("meta", (7, 8))
