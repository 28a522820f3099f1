"""A small network that finds sentences, and each word's tag, head, label and part in a name.

Each word picks its head at once, from a BiLSTM's states (Dozat and Manning, 2017). That is all
matrix products, and so several times faster than a parser that takes two steps for each word.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .lanes import LaneBiLSTM

WINDOW = range(-3, 2)  # The tokens that show whether one starts a sentence.
LONGEST = 256  # Tokens in a sentence.
OUTSIDE, FIRST, INSIDE = range(3)  # A token's part in a name.

_WIDTH, _ARC_WIDTH = 64, 48
_NEVER = -1e9


class TokenReadings(NamedTuple):
    """Each is (tokens, its own width). The first three are scores."""

    tag: Tensor
    part: Tensor
    kind: Tensor  # Of name.
    seeks: Tensor  # A head.
    offers: Tensor
    as_child: Tensor
    as_head: Tensor


class ParserNetwork(nn.Module):
    def __init__(self, table_sizes: list[int], n_tags: int, n_labels: int, n_kinds: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(size, _WIDTH) for size in table_sizes)
        self.norm = nn.LayerNorm(_WIDTH)
        self.segmenter = nn.Sequential(
            nn.Linear(len(WINDOW) * _WIDTH, 24), nn.ReLU(), nn.Linear(24, 1)
        )
        self.lower, self.upper = LaneBiLSTM(_WIDTH, _WIDTH), LaneBiLSTM(2 * _WIDTH, _WIDTH)
        self._widths = [n_tags, 3, n_kinds, *[_ARC_WIDTH] * 4]
        self.output = nn.Linear(2 * _WIDTH, sum(self._widths))
        self.distance = nn.Parameter(torch.zeros(2 * LONGEST))
        self.labeller = nn.Linear(_ARC_WIDTH, n_labels)
        self.dropout = nn.Dropout(0.1)

    def embed(self, rows: Tensor, extra: Tensor | float = 0.0) -> Tensor:
        """rows: (tokens, features). Training adds pretrained vectors as `extra`."""
        parts = (table(column) for table, column in zip(self.tables, rows.T, strict=True))
        return self.dropout(self.norm(sum(parts, extra)))

    def start_scores(self, embedded: Tensor, doc: Tensor) -> Tensor:
        """Return (tokens,). A window ends at the edges of its token's `doc`."""
        near = torch.arange(len(doc), device=doc.device)[:, None] + doc.new_tensor(WINDOW)
        inside = near.clamp(0, len(doc) - 1)
        rows = inside.where((inside == near) & (doc[inside] == doc[:, None]), len(doc))
        padded = nn.functional.pad(embedded, (0, 0, 0, 1))
        return self.segmenter(padded.index_select(0, rows.flatten()).view(len(doc), -1))[:, 0]

    def forward(
        self, embedded: Tensor, cells: Tensor, grid_shape: tuple[int, int]
    ) -> TokenReadings:
        states = self.dropout(self.lower(embedded, cells, grid_shape))
        states = self.dropout(states + self.upper(states, cells, grid_shape))
        return TokenReadings(*self.output(states).split(self._widths, dim=1))

    def arc_scores(self, read: TokenReadings, lengths: Tensor) -> Iterator[tuple[Tensor, ...]]:
        """Yield sentences of like length: their tokens, which of those are real, and the scores.

        A score is (sentences, word, head), as a log probability. A root is its own head.
        """
        firsts, sizes = lengths.cumsum(0) - lengths, (lengths.float().log2() * 2).long()
        for size in sizes.unique():
            some = sizes == size
            steps = torch.arange(int(lengths[some].max()), device=lengths.device)
            is_real = steps < lengths[some, None]
            tokens = firsts[some, None] + steps * is_real
            seeks, offers = (nn.functional.embedding(tokens, x) for x in (read.seeks, read.offers))
            scores = seeks @ offers.mT + self.distance[steps - steps[:, None]]
            yield tokens, is_real, (scores + _NEVER * ~is_real[:, None]).log_softmax(2)

    def label_scores(self, read: TokenReadings, head: Tensor) -> Tensor:
        return self.labeller((read.as_child + read.as_head.index_select(0, head)).relu())


def best_trees(scores: Tensor, is_real: Tensor) -> Tensor:
    """Return (sentences, words) heads: one root, and each other word's best, less any cycle."""
    steps = torch.arange(scores.shape[1], device=scores.device)
    root = scores.diagonal(dim1=1, dim2=2).where(is_real, _NEVER).argmax(1, keepdim=True)
    scores = scores + _NEVER * (steps == steps[:, None])
    heads = scores.max(2).indices.where(is_real & (steps != root), root)
    left = torch.arange(len(heads), device=scores.device)
    while True:
        top = heads[left]
        for _ in range(len(steps).bit_length()):  # Each word ends at the root, or in a cycle.
            top = top.gather(1, top)
        has_cycle = (top != root[left]).any(1)
        if not has_cycle.any():
            return heads
        left, top = left[has_cycle], top[has_cycle]
        # Of the words in a cycle, the one that loses least takes a head that leads to the root.
        is_rooted = (top == root[left]) & is_real[left]
        in_cycle = torch.zeros_like(is_rooted).scatter(1, top, True) & ~is_rooted
        gain = scores[left] - scores[left].gather(2, heads[left, :, None])
        gain = gain.where(in_cycle[:, :, None] & is_rooted[:, None], -torch.inf)
        best = gain.flatten(1).argmax(1)
        heads[left, best // len(steps)] = best % len(steps)
