"""What a stopped run needs to go on: the weights that have learned, and the optimizer's state."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from spacy.language import Language
from thinc.api import Optimizer, torch2xp, xp2torch

from .._errors import InputError
from .._io.atomic import atomic_file
from .._layers.shim import AveragingShim
from .component import EventDetector

Scores = list[tuple[float, int]]  # Each dev score, with its step.

_MOMENTS = ("mom1", "mom2", "averages")


class RunState:
    """For a pipeline that was just initialized. With no `path`, it does nothing."""

    def __init__(self, nlp: Language, optimizer: Optimizer, path: Path | None) -> None:
        self._nlp, self._optimizer, self._path = nlp, optimizer, path
        self._run = _fingerprint(nlp) if path else ""

    def save(self, steps: int, scores: Scores) -> None:
        if self._path is None:
            return
        optimizer, tensors, counts = self._optimizer, {}, {}
        for name, key, weight in self._weights():
            if optimizer.nr_update.get(key):
                tensors[name], counts[name] = weight.cpu().clone(), optimizer.nr_update[key]
                for moment in _MOMENTS:
                    if key in (table := getattr(optimizer, moment) or {}):
                        tensors[f"{name}:{moment}"] = xp2torch(table[key]).cpu()
        progress = {"run": self._run, "steps": steps, "scores": scores, "counts": counts}
        with atomic_file(self._path) as scratch:
            safetensors.torch.save_file(tensors, scratch, {"progress": json.dumps(progress)})

    def restore(self) -> tuple[int, Scores]:
        """Return the number of steps that are done, and their scores."""
        if self._path is None or not self._path.exists():
            return 0, []
        try:
            with safetensors.safe_open(self._path, "pt") as file:
                progress = json.loads(file.metadata()["progress"])
            tensors = safetensors.torch.load(self._path.read_bytes())
        except (safetensors.SafetensorError, KeyError, TypeError) as error:
            raise InputError(
                f"{self._path} is damaged. Remove its folder to start anew."
            ) from error
        if progress["run"] != self._run:
            raise InputError(
                f"{self._path.parent} holds a run with other settings or another corpus. Repeat "
                "that run's command, or give --checkpoints a new folder."
            )
        for name, key, weight in self._weights():
            if name in tensors:
                weight.copy_(tensors[name])
                self._optimizer.nr_update[key] = progress["counts"][name]
                for moment in _MOMENTS:
                    if (saved := tensors.get(f"{name}:{moment}")) is not None:
                        getattr(self._optimizer, moment)[key] = torch2xp(saved.to(weight.device))
        for _ in range(progress["steps"]):
            self._optimizer.step_schedules()
        return progress["steps"], [tuple(pair) for pair in progress["scores"]]

    def _weights(self) -> Iterator[tuple[str, Any, torch.Tensor]]:
        """Yield each weight with a name that holds across runs, and the optimizer's key for it."""
        for pipe_name, pipe in self._nlp.pipeline:
            models = [getattr(pipe, "model", None)]
            if isinstance(pipe, EventDetector):
                models.append(pipe.learned.argument_model)
            layers = (layer for model in models if hasattr(model, "walk") for layer in model.walk())  # type: ignore[union-attr]
            for i, layer in enumerate(layers):
                owned = [
                    (layer.id, name, xp2torch(layer.get_param(name)))
                    for name in filter(layer.has_param, layer.param_names)
                ]
                for shim in layer.shims:
                    if not isinstance(shim, AveragingShim):
                        raise InputError(f"--checkpoints cannot keep the layer {layer.name}.")
                    owned += [(shim.id, n, w.data) for n, w in shim.module.named_parameters()]
                yield from ((f"{pipe_name}.{i}.{name}", (key, name), w) for key, name, w in owned)


def _fingerprint(nlp: Language) -> str:
    """Of the config, with each file that it names in place of its path, less when to stop."""
    config = nlp.config.copy()
    config["training"] |= dict.fromkeys(("max_steps", "max_epochs", "patience"))
    for name, path in config["paths"].items():
        if path and Path(path).is_file():
            config["paths"][name] = hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()
