"""Whole pipelines by name. spaCy is imported only when one is loaded."""

from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from .._events import EVENTS
from .._io.pipelines import folder_of
from .._shipped.catalogue import BUNDLED, SHIPPED
from .choosing import ALL

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINE = "en_core_web_sm"


def load(name: str = "bundled", *, config: dict[str, Any] | None = None) -> "Language":
    """Return `en_core_web_sm` with a shipped model, "bundled" or "accurate", and all its types.

    `config` holds settings of the component, as for `nlp.add_pipe`.
    """
    from thinc.api import Config

    from .component import FACTORY
    from .scraped import read_as_clean

    if name not in SHIPPED:
        raise InputError(
            f"There is no shipped model {name!r}. Choose {' or '.join(SHIPPED)}, or open a "
            "pipeline of your own with `spacy.load`."
        )
    if not is_package(DEFAULT_PIPELINE):
        raise InputError(
            f"The {name} model runs behind {DEFAULT_PIPELINE}, which is not installed. Run "
            f"`python -m spacy download {DEFAULT_PIPELINE}`."
        )
    nlp, shipped = load_pipeline(DEFAULT_PIPELINE), SHIPPED[name]
    settings = Config(shipped.settings() | {"types": ALL}).merge(config or {})
    detector: Any = nlp.add_pipe(FACTORY, config=dict(settings))
    if shipped is not BUNDLED:
        detector._restore(shipped.files())
    read_as_clean(nlp)
    return nlp


def is_shipped(name: str) -> bool:
    """A user's pipeline of the same name comes first."""
    return name in SHIPPED and folder_of(name) is None


def is_package(name: str) -> bool:
    return name.isidentifier() and any(distributions(name=name))


def load_pipeline(name: str | Path) -> "Language":
    """Load an installed pipeline package or a pipeline's folder."""
    import spacy

    name = str(name)
    if is_package(name):
        # `spacy.load` would import any installed distribution and call its `load`.
        if name not in spacy.util.get_installed_models():
            raise InputError(f"{name} is an installed package, but not a spaCy pipeline.")
    elif not Path(name).exists():
        raise InputError(
            f"There is no pipeline {name}: it is neither an installed package nor a folder."
        )
    elif not (Path(name) / "config.cfg").is_file():
        inside = sorted(str(config.parent) for config in Path(name).glob("*/config.cfg"))
        hint = f" Did you mean {' or '.join(inside)}?" if inside else ""
        raise InputError(f"{name} is not a pipeline's folder: it holds no config.cfg.{hint}")
    try:
        return spacy.load(name)
    except Exception as error:  # Each component's loader fails in its own way on a damaged file.
        raise InputError(f"The pipeline {name} cannot be loaded: {str(error).strip()}") from error


def load_detector(name: str | None) -> "Language":
    """Load a pipeline that finds events. An English one that finds none gets the bundled model."""
    from .component import FACTORY

    if name is None:
        return load(config={"types": None})
    if is_shipped(name):
        return load(name)
    nlp = load_pipeline(name)
    ours = [pipe for pipe in nlp.component_names if nlp.get_pipe_meta(pipe).factory == FACTORY]
    if ours and set(ours) <= set(nlp.disabled):
        nlp.enable_pipe(ours[-1])  # Its own weights must not give way to the bundled ones.
    if ours or any(getattr(pipe, "key", None) == EVENTS for _, pipe in nlp.pipeline):
        return nlp
    has_parser = any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names)
    if nlp.lang != "en" or not has_parser:
        raise InputError(
            f'No component of {name} writes doc.spans["{EVENTS}"], and the bundled model needs '
            "an English pipeline with a parser. `gtn-ed train` makes a detector for any parser."
        )
    nlp.add_pipe(FACTORY)
    return nlp
