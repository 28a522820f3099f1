"""The saved component: named files, none of which holds pickled code.

`cfg` is JSON with the format version, the labels and checksums. Each torch layer has a safetensors
file. `model` is Thinc's own record of the other layers, such as an encoder that was swapped in.
As for spaCy's components, `exclude` takes "cfg" and "model", which stands for all the weights.
"""

import hashlib
import json
from collections.abc import Collection
from typing import Any

import srsly
from thinc.api import Model

from .._errors import InputError
from .._layers.shim import LazyShim, shim_of
from .arguments import Labels
from .taught import Taught

FORMAT = 4

_LABEL_KEYS = ("labels", "roles", "statuses")
_ARGUMENTS = "arguments.safetensors"
_TAUGHT = "taught.safetensors"


def dump(
    model: Model,
    argument_model: Model | None,
    labels: Labels,
    taught: Taught | None,
    exclude: Collection[str],
) -> dict[str, bytes]:
    files = {}
    if "model" not in exclude:
        record = model.to_dict()
        for index, name in _weight_files(model).items():
            files[name] = record["shims"][index].pop()
        files["model"] = srsly.msgpack_dumps(record)
        if argument_model is not None:
            files[_ARGUMENTS] = shim_of(argument_model).to_bytes()
        if taught is not None:
            files[_TAUGHT] = taught.to_bytes()
    if "cfg" not in exclude:
        files["cfg"] = describe(files, labels)
    return files


def describe(weights: dict[str, bytes], labels: Labels) -> bytes:
    """The file `cfg`."""
    cfg = dict(zip(_LABEL_KEYS, labels, strict=True))
    sums = {name: _digest(data) for name, data in ({"cfg": _spelt(labels)} | weights).items()}
    return json.dumps({"format": FORMAT, **cfg, "sha256": sums}, indent=2).encode()


def restore(
    model: Model,
    argument_model: Model | None,
    labels: Labels,
    files: dict[str, bytes],
    exclude: Collection[str] = (),
) -> Labels:
    """Load the weights into the models. Return the saved labels, or these if `cfg` is excluded."""
    try:
        if "cfg" not in exclude:
            labels = _checked_labels(files, "model" not in exclude)
        if argument_model is None:  # The config asks for triggers alone.
            labels = labels._replace(roles=[], statuses=[])
        if "model" not in exclude:
            _restore_weights(model, files)
        if "model" not in exclude and argument_model is not None:
            shim_of(argument_model).clear()
            if labels.roles or labels.statuses:
                shim_of(argument_model).from_bytes(files[_ARGUMENTS])
        if (tables := shim_of(model).tables) and tables["sizes"][1] != len(labels.types):
            raise ValueError(f"{len(labels.types)} labels for {tables['sizes'][1]} types")
        return labels
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            "The saved detector is incomplete or damaged, or the config names another model than "
            f"it was trained with ({type(error).__name__}: {error})."
        ) from error


def restore_taught(files: dict[str, bytes], exclude: Collection[str]) -> Taught | None:
    """After `restore` has checked the files. One that `cfg` does not list is left from before."""
    listed = files if "cfg" in exclude else json.loads(files["cfg"]).get("sha256", ())
    return (
        Taught.from_bytes(files[_TAUGHT]) if _TAUGHT in listed and "model" not in exclude else None
    )


def _checked_labels(files: dict[str, bytes], with_weights: bool) -> Labels:
    saved = json.loads(files["cfg"])
    if saved["format"] > FORMAT:
        raise InputError(
            f"This detector was saved in format {saved['format']}, and this release reads up "
            f"to {FORMAT}. Upgrade spacy-gtn-ed."
        )
    if saved["format"] == 1:
        return Labels(list(saved["labels"]), [], [])
    # Format 3 has a fourth list, which only its checksum still needs.
    lists = [saved[key] for key in (*_LABEL_KEYS, "on_request") if key in saved]
    for name in {"cfg", *(saved["sha256"] if with_weights else ())}:
        if _digest(_spelt(lists) if name == "cfg" else files[name]) != saved["sha256"][name]:
            raise InputError(
                f"The saved detector is damaged: its file {name} has changed since it was saved."
            )
    return Labels(*lists[:3])


def _restore_weights(model: Model, files: dict[str, bytes]) -> None:
    record = srsly.msgpack_loads(files["model"])
    for index, name in _weight_files(model).items():
        record["shims"][index] = [files[name]]
    # msgpack gives read-only arrays, which could not be trained further.
    for params in record["params"]:
        params |= {k: model.ops.asarray(v.copy()) for k, v in params.items() if v is not None}
    if n_types := record["nodes"][0]["dims"]["n_types"]:  # Thinc refuses to change a size.
        model.set_dim("n_types", n_types, force=True)
    model.from_dict(record)


def _spelt(labels: Any) -> bytes:
    """The checksum of `cfg` covers its labels, so new line ends or indents do it no harm."""
    return json.dumps(labels).encode()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _weight_files(model: Model) -> dict[int, str]:
    return {
        index: f"{index}-{layer.name}.safetensors"
        for index, layer in enumerate(model.walk())
        if any(isinstance(shim, LazyShim) for shim in layer.shims)
    }
