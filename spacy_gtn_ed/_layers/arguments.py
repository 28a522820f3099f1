"""The architecture that gives triggers their arguments and status, from the encoder's states."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy
from spacy.util import registry
from thinc.api import ArgsKwargs, Model, torch2xp, xp2torch
from thinc.types import Floats2d

from .._errors import InputError, require_at_least
from .._nn.arguments import NO_ROLE, ArgumentTagger, PairInputs, Path
from .._nn.lanes import assign_lanes
from .._nn.pairs import Pairs, pair_up
from .features import Parses
from .shim import LazyShim, Tables, shim_of

REACH = 100

_TYPE_DROPOUT = 0.1  # Trains the rows for a given trigger whose type is unknown.


class Question(NamedTuple):
    """Triggers to describe. Offsets count the tokens of `states`."""

    states: Floats2d
    parses: Parses
    triggers: numpy.ndarray  # (events, 3) start, end and type; the number of types if unknown
    all_triggers: numpy.ndarray  # The same for these and their neighbours.


class Answer(NamedTuple):
    pairs: Pairs
    roles: numpy.ndarray  # (events, slots) the role of each slot
    role_scores: numpy.ndarray  # (pairs, 3, slots) for a start, a part and an end
    status_scores: numpy.ndarray  # (events, statuses)


@registry.architectures("spacy-gtn-ed.PathArguments.v1")
@registry.architectures("spacy-gtn-ed.PathArguments.v2")
@registry.architectures("spacy-gtn-ed.PathArguments.v3")
def build_path_arguments(
    width: int,
    path: Path = "labelled",
    reach: int = REACH,
    grad_factor: float = 1.0,
    status_weight: float = 1.0,
    rival_threshold: float = 0.0,
    compete: bool = False,
    accusation_threshold: float = 0.0,
) -> Model[Question, Answer]:
    """docs/models.md describes the settings."""
    if status_weight < 0:
        raise InputError(f"status_weight must be 0 or more, not {status_weight}.")
    thresholds = {"rival_threshold": rival_threshold, "accusation_threshold": accusation_threshold}
    for name, value in thresholds.items():
        if not 0 <= value <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {value}.")
    require_at_least(1, width=width, reach=reach)
    if width % 2 or grad_factor < 0:
        raise InputError("The argument model needs an even width, and a grad_factor of 0 or more.")
    return Model(
        "arguments",
        partial(_forward, status_weight),
        attrs={
            "dropout_rate": 0.0,
            "reach": reach,
            "grad_factor": grad_factor,
            **thresholds,
        },
        shims=[LazyShim(partial(_make_module, width, path, compete), (width, path, compete))],
    )


def start(model: Model, detector: Model, allowed: numpy.ndarray, n_statuses: int) -> None:
    """Start new weights. `allowed`, (types + 1, roles), marks the roles that each type may have."""
    tables = shim_of(detector).tables
    sizes = numpy.array([tables["sizes"][0], n_statuses])
    shim_of(model).build({"deps": tables["deps"].copy(), "sizes": sizes, "slots": _slots(allowed)})


def grow(model: Model, seen: numpy.ndarray) -> None:
    """Give a trained model more types, with any role. Old types gain the roles in `seen`."""
    shim, allowed = shim_of(model), numpy.ones_like(seen)
    old = shim.tables["slots"][:-1]
    had = (old[:, :, None] == numpy.arange(seen.shape[1])).any(1)
    allowed[: len(old)] = had | seen[: len(old)]
    state = shim.module.with_more_types(len(seen) - 1 - len(old))
    shim.build(shim.tables | {"slots": _slots(allowed)})
    shim.module.load_state_dict(state)


def _slots(allowed: numpy.ndarray) -> numpy.ndarray:
    slots = numpy.argsort(~allowed, axis=1, kind="stable")
    return numpy.where(numpy.take_along_axis(allowed, slots, 1), slots, NO_ROLE)


def _make_module(width: int, path: Path, compete: bool, tables: Tables) -> ArgumentTagger:
    (n_in, n_statuses), (rows, n_roles) = tables["sizes"].tolist(), tables["slots"].shape
    sizes = n_in, len(tables["deps"]), rows - 1, n_roles, n_statuses
    return ArgumentTagger(*sizes, width=width, path=path, compete=compete)


def _forward(
    status_weight: float, model: Model, question: Question, is_train: bool
) -> tuple[Answer, Callable]:
    shim, (states, parses, triggers, all_triggers) = shim_of(model), question
    first, after, kind = triggers.T
    unknown = len(shim.tables["slots"]) - 1
    if is_train:
        hidden = numpy.random.random(len(kind)) < _TYPE_DROPOUT
        kind = numpy.where(hidden, unknown, kind)
    pairs = pair_up(parses.head, parses.lengths, first, after, model.attrs["reach"])
    trigger_type = numpy.full(len(states), -1)
    for a, b, other in all_triggers[all_triggers[:, 2] != unknown].tolist():
        trigger_type[a:b] = other
    labels = parses.label_rows(shim.tables["deps"])
    rows = shim.module.feature_rows(pairs, parses.head, labels, trigger_type)
    roles = shim.tables["slots"][kind]
    roles = roles[:, : (roles != NO_ROLE).sum(1).max()]
    used, token = numpy.unique(pairs.token, return_inverse=True)  # Many sentences have no event.
    cells, grid_shape = assign_lanes(pairs.lengths)
    own_pair = pairs.row(numpy.arange(len(kind)), pairs.anchor)
    index, *tensors = shim.to_tensors(used, *rows, pairs.event, token, cells, own_pair, kind, roles)
    inputs = xp2torch(states, requires_grad=is_train, device=shim.device)
    arguments = (inputs[index], PairInputs(*tensors, grid_shape), model.attrs["dropout_rate"])  # type: ignore[call-arg,arg-type]
    output, torch_backprop = shim(ArgsKwargs(arguments, {}), is_train)

    def backprop(gradients: tuple[numpy.ndarray, numpy.ndarray]) -> Any:
        weighted = gradients[0], gradients[1] * status_weight
        torch_backprop(numpy.concatenate(weighted, axis=None, dtype="float32"))
        return torch2xp(inputs.grad * model.attrs["grad_factor"])

    shape = len(token), 3, roles.shape[1]
    by_role, by_status = numpy.split(output.detach().cpu().numpy(), [numpy.prod(shape)])
    return Answer(pairs, roles, by_role.reshape(shape), by_status.reshape(len(kind), -1)), backprop
