"""Whole pipelines by name. spaCy is imported only when one is loaded."""

import re
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import __version__
from ._errors import InputError
from ._events import EVENTS
from ._io.pipelines import folder_of
from ._shipped.catalogue import BUNDLED, SHIPPED, ShippedModel

if TYPE_CHECKING:
    from spacy.language import Language


def load(
    name: str = "bundled", *, config: dict[str, Any] | None = None, parser: str | None = None
) -> "Language":
    """Return a shipped model, "bundled" or "accurate", with a parser and every step.

    `parser` names an English pipeline to use in place of ours, such as "en_core_web_sm".
    `config` holds settings of the detector, as for `nlp.add_pipe`.
    """
    if name not in SHIPPED:
        raise InputError(
            f"There is no shipped model {name!r}. Choose {' or '.join(SHIPPED)}, or open a "
            "pipeline of your own with `spacy.load`."
        )
    nlp = own_parser() if parser is None else load_pipeline(parser)
    return _with_events(nlp, SHIPPED[name], config or {})


def own_parser() -> "Language":
    import spacy

    from ._pipe.parser import PARSER

    nlp = spacy.blank("en", meta={"name": PARSER, "version": __version__})
    nlp.batch_size = 256
    # No English rule splits plain letters, and trying them takes a third of the tokenizer's time.
    nlp.tokenizer.token_match = re.compile(r"[A-Za-z]+\Z").match  # type: ignore[union-attr]
    nlp.add_pipe(PARSER)
    return nlp


def load_detector(name: str | None) -> "Language":
    """Load a pipeline that finds events. An English one that finds none gets the bundled model."""
    from ._pipe.component import FACTORY

    if name is None or is_shipped(name):
        return load(name or "bundled")
    nlp = load_pipeline(name)
    ours = [pipe for pipe in nlp.component_names if nlp.get_pipe_meta(pipe).factory == FACTORY]
    if ours and set(ours) <= set(nlp.disabled):
        nlp.enable_pipe(ours[-1])  # Its own weights must not give way to the bundled ones.
    if ours or any(getattr(pipe, "key", None) == EVENTS for _, pipe in nlp.pipeline):
        return nlp
    return _with_events(nlp, BUNDLED, {})


def _with_events(nlp: "Language", shipped: ShippedModel, config: dict[str, Any]) -> "Language":
    """Put a shipped model behind a parser, and the steps on a document around them."""
    from thinc.api import Config

    from ._layers.inference import FACTORIES, speed_up
    from ._pipe.component import FACTORY
    from ._pipe.training import make_our_own
    from ._steps.order import AFTER, BEFORE

    has_parser = any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names)
    if nlp.lang != "en" or not has_parser:
        raise InputError(
            f'No component of {nlp.path or "the pipeline"} writes doc.spans["{EVENTS}"], and the '
            "bundled model needs an English pipeline with a parser. `gtn-ed train` makes a "
            "detector for any parser."
        )
    for name, pipe in nlp.components:
        if (factory := nlp.get_pipe_meta(name).factory) in FACTORIES:
            speed_up(pipe.model)  # type: ignore[attr-defined]
        elif factory in (*BEFORE, *AFTER):
            nlp.remove_pipe(name)
    detector: Any = nlp.add_pipe(FACTORY, config=dict(Config(shipped.settings()).merge(config)))
    if shipped is not BUNDLED:
        detector.learned.restore(shipped.files())
    for factory in reversed(BEFORE):
        nlp.add_pipe(factory, first=True)
    for factory in AFTER:
        nlp.add_pipe(factory)
    make_our_own(nlp)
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
        hint = f" Run `python -m spacy download {name}`." if "_core_" in name else ""
        raise InputError(
            f"There is no pipeline {name}: it is neither an installed package nor a folder.{hint}"
        )
    elif not (Path(name) / "config.cfg").is_file():
        inside = sorted(str(config.parent) for config in Path(name).glob("*/config.cfg"))
        hint = f" Did you mean {' or '.join(inside)}?" if inside else ""
        raise InputError(f"{name} is not a pipeline's folder: it holds no config.cfg.{hint}")
    try:
        return spacy.load(name)
    except Exception as error:  # Each component's loader fails in its own way on a damaged file.
        raise InputError(f"The pipeline {name} cannot be loaded: {str(error).strip()}") from error
