"""A BiLSTM over sequences of mixed lengths, with next to no padding.

Torch's fused LSTM needs a rectangle, and its packed form trains several times slower on CPU.
So sequences are laid end to end in lanes of equal length, with a gap after each. An extra input,
set only in the gaps, shuts every gate: the state there is exactly zero, as at the start of a lane.
"""

import heapq

import numpy
from torch import Tensor, nn

_SHUT = 1e4
# On the CPU, torch compiles a kernel for each shape, so a large grid's sides round up to these.
_STEPS, _LANES = 32, 4
_SMALL = 3000  # Tokens. A training batch has fewer, and would be slower in longer lanes.


def assign_lanes(lengths: numpy.ndarray) -> tuple[numpy.ndarray, tuple[int, int]]:
    """Return each token's cell in a flattened (steps, lanes) grid, and the grid's shape."""
    longest = int(lengths.max())
    is_large = longest > _STEPS and lengths.sum() > _SMALL
    n_steps = _round_up(longest, _STEPS if is_large else _STEPS // 4)
    filled = [(0, lane) for lane in range(-(-int(lengths.sum()) // n_steps))]
    places = numpy.empty((len(lengths), 2), dtype="int64")
    order = numpy.argsort(-lengths, kind="stable")
    for i, length in zip(order.tolist(), lengths[order].tolist(), strict=True):
        if filled[0][0] + length > n_steps:
            heapq.heappush(filled, (0, len(filled)))
        places[i] = step, lane = filled[0]
        heapq.heapreplace(filled, (step + length + 1, lane))
    n_lanes = _round_up(len(filled), _LANES)
    if n_lanes * n_steps > 2 * lengths.sum():  # Padding would outweigh the tokens.
        n_lanes = len(filled)
    first_token = lengths.cumsum() - lengths
    cells = ((places[:, 0] - first_token) * n_lanes + places[:, 1]).repeat(lengths)
    return cells + numpy.arange(len(cells)) * n_lanes, (n_steps, n_lanes)


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


class LaneBiLSTM(nn.Module):
    def __init__(self, n_in: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(n_in + 1, width, bidirectional=True)
        self._pin_gap_weights()

    def forward(self, inputs: Tensor, cells: Tensor, grid_shape: tuple[int, int]) -> Tensor:
        """(tokens, n_in) -> (tokens, 2 * width), with the layout from `assign_lanes`."""
        if self.training:
            self._pin_gap_weights()
        grid = inputs.new_zeros(grid_shape[0] * grid_shape[1], inputs.shape[1] + 1)
        grid[:, -1] = _SHUT
        grid.index_copy_(0, cells, nn.functional.pad(inputs, (0, 1)))
        states, _ = self.lstm(grid.unflatten(0, grid_shape))
        return states.flatten(0, 1).index_select(0, cells)

    def _pin_gap_weights(self) -> None:
        # Shut gates pass no gradient, but weight decay would wear these away.
        for name, weight in self.lstm.named_parameters():
            if name.startswith("weight_ih"):
                weight.data[:, -1] = -1.0
