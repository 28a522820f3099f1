"""Event detection for spaCy with Graph Transformer Networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._detect.incident_list import incidents
    from ._detect.table import table
    from ._explain.arcs import explain
    from ._explain.weights import label_weights
    from ._loading import load
    from ._pipe.component import EventDetector
    from ._teach.teaching import teach

__version__ = "0.5.0"
__all__ = ["EventDetector", "explain", "incidents", "label_weights", "load", "table", "teach"]

# Imported on first use: they need spaCy and torch, which `gtn-ed --help` must not wait for.
_MODULES = {
    "EventDetector": "._pipe.component",
    "explain": "._explain.arcs",
    "incidents": "._detect.incident_list",
    "label_weights": "._explain.weights",
    "load": "._loading",
    "table": "._detect.table",
    "teach": "._teach.teaching",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
