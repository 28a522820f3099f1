"""How a Hugging Face encoder is fetched, run, trained and saved."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from huggingface_hub import try_to_load_from_cache
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import ArgsKwargs, Optimizer
from transformers import AutoModel, logging
from transformers.modeling_outputs import BaseModelOutput

from .._errors import InputError
from .._internals import (
    avx512_lacks_bfloat16,
    has_int8_product,
    hugging_face_parts,
    onednn_takes_bfloat16,
    set_hugging_face_parts,
)
from .._nn.adapters import Adapters
from .._nn.buckets import run_in_buckets
from .._nn.freezing import freeze_lowest, stack_of
from .._nn.int8 import ENCODER_TYPES, Int8Encoder
from .shim import AveragingShim

# A saved encoder's key for what was added to the pretrained one. Alone, it stands for the whole.
ADAPTERS = "adapters"

_SAMPLE = (  # For int8. Any other sentence would change the results a little.
    "Police said that two men, both 34, were arrested in Leeds on Monday after a fire killed a "
    'woman. "We don\'t know why," she added.'
)
_WARM_UP_STEPS = 50  # Until the layers on top have learned a little, their gradient is noise.


@dataclass(frozen=True)
class EncoderSettings:
    name: str
    revision: str | None
    learn_rate_scale: float
    frozen_layers: int
    adapter_rank: int
    bfloat16: bool
    int8: bool


def has_bfloat16(device: torch.device) -> bool:
    """A CPU without the instructions emulates them, several times slower than float32."""
    if device.type != "cpu":
        return True
    # oneDNN's own answer is yes for any CPU with AVX-512, where it may only emulate them.
    return not avx512_lacks_bfloat16() and onednn_takes_bfloat16()


@contextmanager
def _no_progress_bar() -> Iterator[None]:
    was_shown = logging.is_progress_bar_enabled()
    if was_shown:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_shown:
            logging.enable_progress_bar()


class EncoderShim(AveragingShim, HFShim):
    """Adds a learning rate of its own, adapters, bfloat16 and batches with little padding."""

    def __init__(self, parts: Any, settings: EncoderSettings, configs: tuple[dict, dict]) -> None:
        super().__init__(parts, grad_scaler_config={})
        self.encoder_settings, self._configs = settings, configs
        self._adapters: Adapters | None = None  # While they learn.
        self._is_pretrained = True  # Whether the weights under them are the published ones.
        self._merged: bytes | None = None  # The adapters that are all that was added to those.
        self._int8: Int8Encoder | None = None
        self._all_learns = False  # Whether its own weights change, and not only adapters.

    def fetch(self) -> Any:
        """The pinned encoder and its tokenizer. spacy-transformers would pin only their configs."""
        name, revision = self.encoder_settings.name, self.encoder_settings.revision
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # It would list the layers of pretraining that are not used.
        try:
            with suppress(Exception), _no_progress_bar():
                # By its folder, since the hub's client goes online even with `local_files_only`.
                cached: Any = try_to_load_from_cache(name, "config.json", revision=revision)
                parts = self._load(os.path.dirname(cached), revision)
                parts.tokenizer.name_or_path = parts.transformer.config.name_or_path = name
                # With none of its files in the cache, a tokenizer is made empty, and no error.
                if len(parts.tokenizer) > len(parts.tokenizer.all_special_ids):
                    return parts
            return self._load(name, revision)
        except Exception as error:  # The hub's client and each loader raise their own kinds.
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"The encoder {name} could not be loaded. Its first use needs the Hugging Face "
                "hub: go online once, with HF_HUB_OFFLINE unset. Or save the pipeline with "
                "`nlp.to_disk` on a machine that is online, and load that folder here. "
                f"The cause: {cause}"
            ) from error
        finally:
            logging.set_verbosity(verbosity)

    def _load(self, source: str, revision: str | None) -> Any:
        options: dict[str, Any] = {"revision": revision}
        pinned = partial(AutoModel.from_pretrained, use_safetensors=True, **options)
        tokenizer, config = (config | options for config in self._configs)
        loader = SimpleNamespace(from_pretrained=pinned)
        return huggingface_from_pretrained(source, tokenizer, config, model_cls=loader)

    def __call__(self, inputs: ArgsKwargs, is_train: bool) -> tuple[Any, Callable]:
        learning = is_train and self.encoder_settings.learn_rate_scale > 0
        self._all_learns |= learning and not self.encoder_settings.adapter_rank
        int8 = self._in_int8()
        self.module.train(learning)
        if learning:
            self.prepare_to_learn()
        quicker = not int8 and self.encoder_settings.bfloat16 and has_bfloat16(self.device)
        autocast = torch.autocast(self.device.type, torch.bfloat16, enabled=quicker)
        with torch.set_grad_enabled(learning), autocast:
            states = int8(inputs.kwargs) if int8 else run_in_buckets(self.module, inputs.kwargs)

        def backprop(gradients: ArgsKwargs) -> None:
            if learning:
                torch.autograd.backward(*gradients.args, **gradients.kwargs)

        return BaseModelOutput(last_hidden_state=states), backprop  # type: ignore[arg-type]

    def _in_int8(self) -> Int8Encoder | None:
        """The encoder in integers, if the settings ask for that and it can run so."""
        if not self.encoder_settings.int8:
            return None
        if (kind := self.module.config.model_type) not in ENCODER_TYPES:
            raise InputError(f"int8 takes encoders of type {', '.join(ENCODER_TYPES)}, not {kind}.")
        if self._all_learns or self.device.type != "cpu" or not has_int8_product():
            return None
        if self._int8 is None:
            sample = hugging_face_parts(self).tokenizer(_SAMPLE, truncation=True)["input_ids"]
            self._int8 = Int8Encoder(self.module, torch.tensor(sample))
        return self._int8

    def prepare_to_learn(self) -> None:
        frozen, rank = self.encoder_settings.frozen_layers, self.encoder_settings.adapter_rank
        if frozen > (most := max(len(stack_of(self.module)) - 1, 0)):
            raise InputError(
                f"frozen_layers can be at most {most} with this encoder, not {frozen}. To freeze "
                "all of it, set learn_rate_scale to 0."
            )
        if rank and self._adapters is None:
            self._adapters = Adapters(self.module, rank, frozen)
        self._merged = None
        # Up to half of all the weights, of which a batch touches few: not worth their updates.
        self.module.get_input_embeddings().requires_grad_(False)
        if frozen:
            freeze_lowest(self.module, frozen)

    def finish_update(self, optimizer: Optimizer, scale: float = 1.0) -> None:
        named = self.module.named_parameters()
        steps = max(optimizer.nr_update.get((self.id, name), 0) for name, _ in named)  # type: ignore[call-overload]
        warmth = min(1, (steps + 1) / _WARM_UP_STEPS)
        super().finish_update(optimizer, scale * warmth * self.encoder_settings.learn_rate_scale)

    def to_bytes(self) -> bytes:
        """The whole encoder, so that it loads offline."""
        module, adapters = self.module, self._merged
        try:
            if self._adapters is not None:
                self.module = self._adapters.merged()
                weights = {name: w.detach().cpu() for name, w in self._adapters.weights().items()}
                adapters = safetensors.torch.save(weights) if self._is_pretrained else None
            whole = super().to_bytes()
        finally:
            self.module = module
        if adapters is None:
            return whole
        return srsly.msgpack_dumps(srsly.msgpack_loads(whole) | {ADAPTERS: adapters})

    def from_bytes(self, bytes_data: bytes) -> Self:
        settings = self.encoder_settings
        saved = srsly.msgpack_loads(bytes_data) if settings.adapter_rank else {}
        self._adapters, self._merged = None, saved.get(ADAPTERS)
        self._int8, self._all_learns = None, False
        if set(saved) == {ADAPTERS}:
            set_hugging_face_parts(self, self.fetch())
            adapters = Adapters(self.module, settings.adapter_rank, settings.frozen_layers)
            adapters.load(safetensors.torch.load(saved[ADAPTERS]))
            adapters.merged(in_place=True)
        else:
            del saved
            super().from_bytes(bytes_data)
        self._is_pretrained = hugging_face_parts(self).transformer is None
        return self
