"""Roles and status: a small network that reads the sentence again from each trigger's view."""

from typing import Literal, NamedTuple

import numpy
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout as drop

from .lanes import LaneBiLSTM
from .pairs import MAX_HOPS, Pairs, climb

Path = Literal["labelled", "shape", "none"]

NO_ROLE = -1

_DISTANCES = numpy.array(
    [-30, -20, -14, -10, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 31]
)
_OWN_HOPS = 3  # Arcs further from either end of a path share the weights of the third.
_NEVER = -1e4


class PairInputs(NamedTuple):
    rows: Tensor  # (entries,) the rows of `features` that each pair adds up, pair after pair
    first_row: Tensor  # (pairs,) where each pair's entries start
    event: Tensor  # (pairs,)
    token: Tensor  # (pairs,) a row of the states
    cells: Tensor  # (pairs,) from `assign_lanes`
    own_pair: Tensor  # (events,) the pair of the trigger with its own head token
    type: Tensor  # (events,) n_types if unknown
    roles: Tensor  # (events, slots) the roles that it may have, padded with NO_ROLE
    grid_shape: tuple[int, int]


class Contest(nn.Module):
    """Shows each pair what the sentence's other events make of its token, and reads on again.

    An event can then leave a name to one with a better claim, or share a place with it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * width, width)
        self.lstm = LaneBiLSTM(width, width // 2)
        self.change = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.change.weight)  # So that it can be added to a trained model.

    def forward(self, hidden: Tensor, pairs: PairInputs, claims: Tensor) -> Tensor:
        """hidden: (pairs, width), none below 0. claims: (events,), those that others heed."""
        rivals = best_of_others(hidden * claims[pairs.event, None], pairs.token)
        mixed = self.mix(torch.cat([hidden, rivals], dim=1)).relu_()
        return hidden + self.change(mixed + self.lstm(mixed, pairs.cells, pairs.grid_shape))


def best_of_others(values: Tensor, group: Tensor) -> Tensor:
    """For each row, the maximum over the other rows of its group, and 0. Linear in the rows."""
    index = group[:, None].expand_as(values)

    def over_group(rows: Tensor, how: str) -> Tensor:
        return torch.zeros_like(rows).scatter_reduce(0, index, rows, how).index_select(0, group)

    best = over_group(values, "amax")
    is_best = values == best
    is_alone = is_best & (over_group(is_best.float(), "sum") == 1)
    return torch.where(is_alone, over_group(values * ~is_best, "amax"), best)


class ArgumentTagger(nn.Module):
    """Scores each pair's token as the start, a part and the end of an argument in each role.

    A GTN weighs a path by the product of a weight for each arc's label, direction and hop. Here
    each of the `width` units is such a channel, in logarithms, so the product is a sum of rows.
    """

    def __init__(
        self,
        n_in: int,
        n_labels: int,
        n_types: int,
        n_roles: int,
        n_statuses: int,
        *,
        width: int,
        path: Path,
        compete: bool,
    ) -> None:
        super().__init__()
        self.path, self.n_labels, self.n_roles = path, n_labels, n_roles
        sizes = [
            len(_DISTANCES) + 1,
            n_types + 2,
            (MAX_HOPS + 2) ** 2,
            2 * _OWN_HOPS * (n_labels + 1),
        ]
        self._blocks = numpy.cumsum([0, *sizes]).tolist()
        self.features = nn.EmbeddingBag(sum(sizes), width, mode="sum")
        self.types = nn.Embedding(n_types + 1, width)
        for table in (self.features, self.types):
            nn.init.normal_(table.weight, std=0.3)
        self.token = nn.Linear(n_in, width)
        self.trigger = nn.Linear(n_in, width, bias=False)
        self.lstm = LaneBiLSTM(width, width // 2)
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, 3 * n_roles + 1)  # The last stands in for NO_ROLE.
        self.status = nn.Linear(2 * width, n_statuses) if n_statuses else None
        self.contest = Contest(width) if compete else None
        with torch.no_grad():
            self.output.bias[:n_roles] = -4.0

    def with_more_types(self, count: int) -> dict[str, Tensor]:
        """The weights of a tagger with more types, each of which starts as the unknown type."""
        state, at = self.state_dict(), self._blocks[2] - 1
        types, features = state["types.weight"], state["features.weight"]
        usual = features[self._blocks[1] + 1 : at].mean(0, keepdim=True)
        return state | {
            "types.weight": torch.cat([types, types[-1:].expand(count, -1)]),
            "features.weight": torch.cat([features[:at], usual.expand(count, -1), features[at:]]),
        }

    def feature_rows(
        self, pairs: Pairs, head: numpy.ndarray, label: numpy.ndarray, trigger_type: numpy.ndarray
    ) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Return `rows` and `first_row`. `trigger_type` is each token's, or -1 outside triggers."""
        _, triggers, shapes, arcs, _ = self._blocks
        rows = numpy.full((len(pairs.token), 3 + 2 * MAX_HOPS), -1)
        rows[:, 0] = _DISTANCES.searchsorted(pairs.distance, side="right")
        rows[:, 1] = triggers + 1 + numpy.where(pairs.distance, trigger_type[pairs.token], -1)
        if self.path != "none":
            walks, hops = climb(head, pairs.anchor[pairs.event], pairs.token)
            rows[:, 2] = shapes + hops[0] * (MAX_HOPS + 2) + hops[1]
        if self.path == "labelled":
            hop = numpy.arange(MAX_HOPS)
            for side, columns in enumerate(numpy.split(rows[:, 3:], 2, axis=1)):
                labels = label[walks[side, :, :-1]]
                block = (side * _OWN_HOPS + hop.clip(max=_OWN_HOPS - 1)) * (self.n_labels + 1)
                taken = (hop < hops[side, :, None]) & (labels >= 0)
                numpy.copyto(columns, arcs + block + labels, where=taken)
        counts = (used := rows >= 0).sum(1)
        return rows[used], counts.cumsum() - counts

    def forward(self, states: Tensor, pairs: PairInputs, dropout: float) -> Tensor:
        """Return role scores, (pairs, 3, slots), then status scores, (events, statuses): flat."""
        states, kind = drop(states, dropout, self.training), pairs.type
        trigger = self.trigger(states[pairs.token[pairs.own_pair]]) + self.types(kind)
        inputs = self.features(pairs.rows, pairs.first_row) + trigger.index_select(0, pairs.event)
        inputs = inputs.add_(self.token(states).index_select(0, pairs.token)).relu_()
        read = self.lstm(drop(inputs, dropout / 2, self.training), pairs.cells, pairs.grid_shape)
        hidden = self.hidden(drop(read + inputs, dropout / 2, self.training)).relu_()
        if self.contest is not None:
            known = kind < self.types.num_embeddings - 1
            hidden = self.contest(hidden, pairs, known)

        missing = pairs.roles[:, None] == NO_ROLE
        parts = torch.arange(3, device=kind.device)[:, None] * self.n_roles
        columns = (parts + pairs.roles[:, None]).masked_fill(missing, 3 * self.n_roles).flatten(1)
        scores = self.output(hidden)
        scores[:, -1] = _NEVER
        scores = scores.gather(1, columns.index_select(0, pairs.event)).flatten()
        if self.status is None:
            return scores
        top = torch.zeros_like(trigger)
        top = top.scatter_reduce(0, pairs.event[:, None].expand_as(hidden), hidden, "amax")
        summary = torch.cat([hidden[pairs.own_pair], top], dim=1)
        return torch.cat([scores, self.status(summary).flatten()])
