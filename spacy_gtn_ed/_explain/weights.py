"""The weight that the Graph Transformer Network gives each dependency label."""

from spacy.language import Language

from .._errors import InputError
from .._layers.shim import shim_of
from .._nn.gtn import MetaPaths
from .._pipe.component import FACTORY, EventDetector
from .results import LabelWeights
from .rows import Weight


def label_weights(nlp: Language) -> LabelWeights:
    """Return the weight of each dependency label in `nlp`'s detector, by direction and hop."""
    detector = find_detector(nlp)
    layers, names = gtn_layers(detector), label_names(detector)
    if not layers:
        raise InputError(
            "This detector has no GTN: every arc weighs 1, whatever its label. Train one with "
            "gtn = true to see label weights, or give a sentence to see which of its arcs matter."
        )
    weights: list[Weight] = []
    for layer in layers:
        forward, reverse = layer.label_weights()[..., : len(names)].tolist()  # type: ignore[index]
        for hop in range(layer.hops):
            for name, down, up in zip(names, forward[hop], reverse[hop], strict=True):
                weights.append(Weight(name, "forward", layer.hops, hop + 1, down))
                weights.append(Weight(name, "reverse", layer.hops, hop + 1, up))
    initial = 1 / len(names) if layers[0].softmax == "literal" else 1.0
    return LabelWeights(tuple(sorted(weights)), initial)


def find_detector(nlp: Language) -> EventDetector:
    """The first detector that is enabled. It must be trained, and must read the parse."""
    detector = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, EventDetector)), None)
    if detector is None:
        raise InputError(f"The pipeline has no {FACTORY} component to explain.")
    detector.learned.require_weights(detector.name)
    if not shim_of(detector.model).module.graph.n_out:
        raise InputError("This detector has depth = 0: it reads no arcs, so none can be explained.")
    return detector


def gtn_layers(detector: EventDetector) -> list[MetaPaths]:
    """One for Model I, one for each path length for Model II, and none without GTN."""
    modules = shim_of(detector.model).module.modules()
    return [m for m in modules if isinstance(m, MetaPaths) and m.logits is not None]


def label_names(detector: EventDetector) -> list[str]:
    """The dependency labels of the training data, in the model's order.

    The model saves hashes. One that the pipeline's parser does not have is shown as a number.
    """
    strings = detector.vocab.strings
    keys = shim_of(detector.model).tables["deps"].view("uint64").tolist()
    return [strings[key] if key in strings else f"#{key}" for key in keys]  # noqa: SIM401
