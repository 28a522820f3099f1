"""Every system in the accuracy benchmark, and how many seeds each corpus gets."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thinc.api import Config

from spacy_gtn_ed._pipe.component import FACTORY
from spacy_gtn_ed._pipe.training import load_config

from . import peers

MODEL = "components.gtn_event_detector.model"
ARGUMENTS = "components.gtn_event_detector.argument_model"
VECTORS = "en_core_web_lg"


@dataclass(frozen=True)
class System:
    title: str
    config: str
    overrides: dict[str, Any] = field(default_factory=dict)
    control: str | None = None  # A change to the graph, from controls.py.


DEFAULTS = {
    "default": System("Default", "default"),
    "default-cold": System("Default, from nothing", "default"),
    "default-vectors": System(
        "Default + vectors", "default", {f"{MODEL}.encoder.vectors": VECTORS}
    ),
}
_FROZEN = f"{MODEL}.encoder.transformer.frozen_layers"
_ENCODERS = {
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", 0.1, 0),
    "roberta": ("FacebookAI/roberta-base", 0.05, 6),
    "roberta-whole": ("FacebookAI/roberta-base", 0.05, 0),
}
TRANSFORMERS = {
    short + ("" if depth else "-no-graph"): System(
        f"`{name.partition('/')[2]}`"
        + (f", {frozen} layers frozen" if frozen else "")
        + ("" if depth else ", no graph"),
        "transformer",
        {
            f"{MODEL}.depth": depth,
            f"{MODEL}.encoder.transformer.name": name,
            f"{MODEL}.encoder.transformer.learn_rate_scale": scale,
            f"{MODEL}.encoder.transformer.bfloat16": True,
            _FROZEN: frozen,
        },
    )
    for short, (name, scale, frozen) in _ENCODERS.items()
    for depth in (1, 0)
}
PEERS = {"word-list": "Word list", "ner": "spaCy `ner`", "spancat": "spaCy `spancat`"}

PAIRS = {
    **{
        f"model1-k{k}": (f"Model I, K = {k}", "paper-model1", {f"{MODEL}.depth": k})
        for k in (1, 2, 3)
    },
    "model2": ("Model II", "paper-model2", {}),
}
# Each control is compared with the system whose name it extends.
CONTROLS = {
    "model1-k1-gtn-no-edges": System(
        "Model I, K = 1: no edges", "paper-model1", control="no_edges"
    ),
    "model1-k1-gtn-shuffled": System(
        "Model I, K = 1: shuffled labels", "paper-model1", control="shuffled_labels"
    ),
    "model1-k1-gtn-literal": System(
        "Model I, K = 1: literal softmax", "paper-model1", {f"{MODEL}.softmax": "literal"}
    ),
    "model2-gtn-sentence": System(
        "Model II: attention over the sentence", "paper-model2", {f"{MODEL}.attention": "sentence"}
    ),
}
PAPER = {
    name + "-gtn" * gtn: System(title, config, overrides | {f"{MODEL}.gtn": gtn})
    for name, (title, config, overrides) in PAIRS.items()
    for gtn in (False, True)
} | CONTROLS
_PAPER_ON_NEWS = [
    *(name + gtn for name in ("model1-k1", "model2") for gtn in ("", "-gtn")),
    *(name for name, system in CONTROLS.items() if system.control),
]
# These alone learn arguments and status.
PATHS = {"none": "No path", "shape": "The path's shape", "labelled": "The labelled path"}
WHOLE = {
    f"whole-{path}": System(
        title, "default", DEFAULTS["default-vectors"].overrides | {f"{ARGUMENTS}.path": path}
    )
    for path, title in PATHS.items()
}
WHOLE_TRANSFORMERS = {
    "whole-minilm": TRANSFORMERS["minilm"],
    "whole-transformer": System(
        "`distilroberta-base`",
        "transformer",
        {
            f"{MODEL}.encoder.transformer.name": "distilbert/distilroberta-base",
            f"{MODEL}.encoder.transformer.bfloat16": True,
        },
    ),
}
WHOLE |= WHOLE_TRANSFORMERS | {"whole-default": DEFAULTS["default-vectors"]}
OURS = DEFAULTS | TRANSFORMERS | PAPER | WHOLE

# What every paper row shares on a public corpus. ACE runs with the configs as they are.
# At this learning rate, dev F1 swings by several points unless the weights are averaged.
_QUICKER = {
    "training.optimizer.learn_rate": 0.003,
    "training.optimizer.use_averages": True,
    "training.batcher.size": 32,
}
PAPER_SETTINGS: dict[str, dict[str, Any]] = {
    "phee": _QUICKER | {"training.max_steps": 400, "training.eval_frequency": 50},
    "casie": _QUICKER | {"training.max_steps": 1400, "training.eval_frequency": 200},
    "news": _QUICKER | {"training.max_steps": 1000, "training.eval_frequency": 250},
    "ace": {"corpora.train.gold_entities": True},
}
# 300 steps are about two epochs of PHEE, after which dev F1 is flat.
TRANSFORMER_SETTINGS: dict[str, dict[str, Any]] = {
    "phee": {"training.max_steps": 300},
    "casie": {"training.max_epochs": 3, "training.eval_frequency": 500, "training.patience": 0},
}
_FROZEN_STEPS = {"phee": 300, "casie": 1700}
_WHOLE_STEPS = {"phee": 800, "casie": 2400, "news": 2000}
_WHOLE_TRANSFORMER_STEPS = {"phee": 700, "casie": 3600}


def _decaying(steps: int) -> dict[str, Any]:
    """The learning rate falls to zero, so the last weights are kept, and dev picks none."""
    schedule = {"initial_rate": 0.002, "warmup_steps": 0, "total_steps": steps}
    return {
        "training.optimizer.learn_rate": {"@schedules": "warmup_linear.v1"} | schedule,
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "training.patience": 0,
        "corpora.dev.limit": 10,
    }


def settings(system: str, corpus: str) -> dict[str, Any]:
    if system in WHOLE_TRANSFORMERS:
        return _decaying(_WHOLE_TRANSFORMER_STEPS[corpus])
    if system in WHOLE and system != "whole-default":
        steps = _WHOLE_STEPS[corpus]
        return {"training.max_steps": steps, "training.eval_frequency": steps // 4}
    if system in TRANSFORMERS and OURS[system].overrides[_FROZEN] and corpus in _FROZEN_STEPS:
        return _decaying(_FROZEN_STEPS[corpus])
    if system in TRANSFORMERS:
        return TRANSFORMER_SETTINGS.get(corpus, {})
    return PAPER_SETTINGS[corpus] if system in PAPER else {}


def config(corpus: str, system: str, seed: int, folder: Path) -> Config:
    """`folder` holds the corpus's parts, and the vectors of their words."""
    if system == "word-list":
        return Config({"word_list": {"cut_offs": peers.CUT_OFFS}})
    if system in PEERS:
        return peers.spacy_config(system, folder, folder / "vectors")
    chosen = OURS[system]
    overrides = chosen.overrides | settings(system, corpus) | {"system.seed": seed}
    for part in ("train", "dev"):
        overrides[f"paths.{part}"] = str(folder / f"{part}.spacy")
        overrides[f"corpora.{part}.@readers"] = "benchmarks.Shared.v1"
    if system in PAPER or (system in WHOLE and chosen.config == "default"):
        overrides[f"{MODEL}.encoder.vectors"] = str(folder / "vectors")
    made = load_config(chosen.config, overrides)
    if system != "default":  # The bundled encoder fits no other but the cold one.
        made["initialize"]["components"].pop(FACTORY, None)
    if system not in WHOLE:
        made["components"][FACTORY]["argument_model"] = None
    if chosen.control:
        callback = {"@callbacks": "benchmarks.control.v1", "name": chosen.control}
        made["nlp"]["after_pipeline_creation"] = callback
    return made


def plan(suite: str, corpus: str) -> list[tuple[str, int]]:
    """Return (system, seed) for each run, a whole seed at a time."""
    if suite == "paper" and corpus == "news":
        return [(name, seed) for seed in range(5) for name in _PAPER_ON_NEWS]
    if suite == "paper":
        return [(name, seed) for seed in range(3 if corpus == "casie" else 5) for name in PAPER]
    if suite == "whole":
        names = [*reversed(PATHS), *["default"] * (corpus != "news")]
        return [(f"whole-{name}", seed) for seed in range(3) for name in names]
    if suite == "whole-transformer":
        return [(name, 0) for name in WHOLE_TRANSFORMERS]
    if suite == "transformer":
        return [
            (name, seed) for seed in range(3 if corpus == "phee" else 1) for name in TRANSFORMERS
        ]
    if corpus not in ("phee", "casie"):
        more = [("default", 1), ("default", 2)] * (corpus == "geneva")
        return [("word-list", 0), *((name, 0) for name in DEFAULTS), *more]
    return [(name, 0) for name in PEERS] + [(name, seed) for seed in range(3) for name in DEFAULTS]
