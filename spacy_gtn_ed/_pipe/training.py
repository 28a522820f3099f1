"""spaCy's training of the detector alone, and its assembly behind the corpus's parser."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from threading import Event
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import resolve_dot_names
from thinc.api import Config

from .. import __version__
from .._errors import InputError, require_at_least
from .._layers.memory import return_freed_memory
from . import loop
from .component import FACTORY, EventDetector
from .parser import PARSER
from .scorer import WEIGHTS


@contextmanager
def _blaming_the_config() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:  # spaCy, confection and configparser each raise their own kinds.
        raise InputError(f"The config cannot be used: {str(error).strip()}") from error


@_blaming_the_config()
def load_config(name: str, overrides: dict[str, Any], models: dict | None = None) -> Config:
    """Read a config file, or one that ships with the package. `models` replace the detector's."""
    shipped = files("spacy_gtn_ed._configs")
    names = sorted(
        p.name.removesuffix(".cfg") for p in shipped.iterdir() if p.name.endswith(".cfg")
    )
    if name not in names and not Path(name).is_file():
        raise InputError(f"There is no config {name}. Give a file, or one of: {', '.join(names)}.")
    path = shipped / f"{name}.cfg" if name in names else Path(name)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    # With spaCy's defaults filled in, any of its settings can be overridden.
    config = Config(Language.default_config).merge(Config().from_str(text, interpolate=False))
    if models:
        config["components"][detector_name(config)] |= models
    for setting in overrides:
        section, _, key = setting.partition(".")
        if "." not in key and key not in config.get(section, ()):  # spaCy would ignore it.
            raise InputError(f"The config has no setting {setting}.")
    return Config(section_order=spacy.util.CONFIG_SECTION_ORDER).from_str(
        config.to_str(interpolate=False), interpolate=False, overrides=overrides
    )


def detector_name(config: Config) -> str:
    for name in config["nlp"]["pipeline"]:
        if config["components"].get(name, {}).get("factory") == FACTORY:
            return name
    raise InputError(
        f"The config's pipeline has no component with the factory {FACTORY}. To change a few "
        "settings, give them as options, such as --training.dropout 0.2."
    )


def train_best(
    config: Config,
    folder: Path,
    *,
    gpu_id: int = -1,
    stop: Event | None = None,
    resumable: bool = False,
) -> Language:
    """Train, with a checkpoint in `folder`, and return the one that did best on dev."""
    best, last = folder / "best", folder / "last.safetensors"
    loop.run(_initialize(config, gpu_id), best, stop or Event(), last if resumable else None)
    return_freed_memory()
    return spacy.load(best)


def _initialize(config: Config, gpu_id: int) -> Language:
    with _blaming_the_config():
        name = detector_name(config)
        key = config["components"][name].get("spans_key", "events")
        _adapt(config["training"], key)
        nlp = init_nlp(config, use_gpu=gpu_id)
        filled = nlp.config.interpolate()
        (dev,) = resolve_dot_names(filled, [filled["training"]["dev_corpus"]])
    types = {span.label_ for example in dev(nlp) for span in example.reference.spans.get(key, ())}
    if not types:
        raise InputError(f'The dev corpus has no triggers in doc.spans["{key}"] to score by.')
    if types.isdisjoint(known := nlp.pipe_labels[name]):
        raise InputError(
            f"Train has none of dev's event types, so every step would score 0. Dev has "
            f"{', '.join(sorted(types))}. Train has {', '.join(known)}. Spell them alike in both, "
            "or split the corpus again."
        )
    detector: Any = nlp.get_pipe(name)
    for measure, labels in (("ac_plus_f", detector.roles), ("status_f", detector.statuses)):
        if not labels:  # It would be a column of zeros.
            nlp.config["training"]["score_weights"][f"spans_{key}_{measure}"] = None
    return nlp


def _adapt(training: dict[str, Any], key: str) -> None:
    """Settle what spaCy's loop would trip over, or would get wrong without a word."""
    if isinstance(training["dropout"], int):
        training["dropout"] = float(training["dropout"])
    if isinstance(training["eval_frequency"], int):
        require_at_least(1, eval_frequency=training["eval_frequency"])
    if key != "events":
        weights = training["score_weights"]
        for measure, weight in WEIGHTS.items():
            weights.setdefault(f"spans_{key}_{measure}", weight)
            weights[f"spans_events_{measure}"] = None


def assemble(parser: Language, trained: Language) -> Language:
    """Add the trained components to the parser's pipeline, which becomes a pipeline of our own."""
    if trained.vocab.vectors.size and not parser.vocab.vectors.size:
        parser.vocab.vectors = trained.vocab.vectors
    parser.meta["vectors"] = {}
    keys = {pipe.key for _, pipe in trained.pipeline if isinstance(pipe, EventDetector)}
    for name, pipe in parser.components:
        if isinstance(pipe, EventDetector) and pipe.key in keys:
            parser.remove_pipe(name)
    # A saved `load()` ends with steps of our own, which must follow the detector.
    steps = takewhile(partial(is_a_step, parser), reversed(parser.component_names))
    before = [None, *steps][-1]
    for name in trained.pipe_names:
        # The parser may have a component of this name, such as its own transformer.
        free = name if name not in parser.component_names else f"event_{name}"
        parser.add_pipe(name, name=free, source=trained, before=before)
    make_our_own(parser)
    parser.meta["performance"] = trained.meta["performance"]
    return parser


def is_a_step(nlp: Language, name: str) -> bool:
    factory = nlp.get_pipe_meta(name).factory
    return factory.startswith("gtn_") and factory not in (FACTORY, PARSER)


def make_our_own(nlp: Language) -> None:
    """Replace the parser's name, author and scores, which no longer describe the pipeline."""
    if nlp.meta["name"] == "gtn_events":  # Its description already names the parser.
        description = nlp.meta["description"]
    else:
        origin = f"{nlp.meta['lang']}_{nlp.meta['name']} {nlp.meta['version']}"
        description = f"Events found by spacy-gtn-ed, behind {origin}."
    others = [r for r in nlp.meta.get("requirements", ()) if not r.startswith("spacy-gtn-ed")]
    nlp.meta |= {
        "name": "gtn_events",
        "version": "0.1.0",
        "description": description,
        "author": "",
        "email": "",
        "url": "",
        # `spacy package` would add an upper bound, but every later release opens the pipeline.
        "requirements": [*others, f"spacy-gtn-ed>={__version__}"],
        "performance": {},
    }
