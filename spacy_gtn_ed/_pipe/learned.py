"""What a detector has learned: its networks' weights, their labels, and any taught types."""

from collections.abc import Collection
from dataclasses import dataclass, field

from spacy.vocab import Vocab
from thinc.api import Model

from .._errors import InputError
from .._layers.device import Device
from .._layers.features import ATTRS
from .._layers.shim import shim_of
from . import saving
from .arguments import Labels
from .taught import Taught


@dataclass
class Learned:
    vocab: Vocab
    model: Model
    argument_model: Model | None
    labels: Labels = field(default_factory=lambda: Labels([], [], []))
    taught: Taught | None = None
    is_preset: bool = False  # It came with the package, and gives way to types of the user's own.

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(self.labels.types + (self.taught.labels if self.taught else [])))

    @property
    def has_weights(self) -> bool:
        return bool(shim_of(self.model).tables)

    @property
    def tagger(self) -> Model | None:
        """The argument model, if it has weights."""
        model = self.argument_model
        return model if model is not None and shim_of(model).tables else None

    @property
    def token_attrs(self) -> set[str] | None:
        """The annotations that it reads beside the parse, or None if its encoder is not ours."""
        encoder = self.model.get_ref("encoder")
        read = {"LEMMA"} if self.taught else set()
        if encoder.name != "bilstm" and all("transformer" not in x.name for x in encoder.walk()):
            return None
        tables = (shim_of(layer).tables for layer in self.model.walk() if layer.name == "bilstm")
        return read | {ATTRS[name] for names in tables for name in names if name in ATTRS}

    def require_weights(self, name: str) -> None:
        if not self.has_weights:
            raise InputError(
                f"The component {name!r} is untrained. Load a trained pipeline, make one with "
                "`gtn-ed train`, or call the component's `initialize` and then `update`. The "
                "bundled model is for English, with the default model settings and no added labels."
            )

    def set_labels(self, labels: Labels, taught: Taught | None = None) -> None:
        self.labels, self.taught, self.is_preset = labels, taught, False
        for label in self.types:
            self.vocab.strings.add(label)

    def clear(self, types: list[str]) -> None:
        """Drop the weights, and keep these types for the next training."""
        self.set_labels(Labels(types, [], []))
        for layer in filter(None, (*self.model.walk(), self.argument_model)):
            shim_of(layer).clear()

    def dump(self, exclude: Collection[str] = ()) -> dict[str, bytes]:
        return saving.dump(self.model, self.tagger, self.labels, self.taught, exclude)

    def restore(
        self, files: dict[str, bytes], exclude: Collection[str] = (), *, arguments: bool = True
    ) -> None:
        if "cfg" in exclude and "model" in exclude:
            return
        labels, tagger = self.labels, self.argument_model if arguments else None
        if "model" in exclude and self.is_preset:
            self.clear([])
        with Device.of(self.model).use():
            labels = saving.restore(self.model, tagger, labels, files, exclude)
        self.set_labels(labels, saving.restore_taught(files, exclude))
