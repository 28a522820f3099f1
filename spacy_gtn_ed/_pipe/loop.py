"""spaCy's training steps, with one checkpoint, a last score, and a way to stop and go on."""

import shutil
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.util import registry, resolve_dot_names
from thinc.api import fix_random_seed

from .._layers.memory import return_freed_memory
from .resuming import RunState

_SAVE_EVERY = 120  # Seconds.


def run(nlp: Language, best: Path, stop: Event, last: Path | None) -> None:
    """Train until the config or `stop` says so, and leave the best checkpoint on dev in `best`.

    With `last`, keep the run's state in that file, and go on from what it already holds.
    """
    config = nlp.config.interpolate()
    if config["training"]["seed"] is not None:
        fix_random_seed(config["training"]["seed"])
    settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)  # type: ignore[arg-type]
    train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    optimizer, frozen = settings["optimizer"], settings["frozen_components"]
    evaluate = loop.create_evaluation_callback(nlp, dev, settings["score_weights"])
    before_to_disk = loop.create_before_to_disk_callback(settings["before_to_disk"])

    def save(info: dict[str, Any]) -> None:
        with nlp.select_pipes(disable=frozen):
            loop.update_meta(settings, nlp, info)
        shutil.rmtree(best, ignore_errors=True)
        return_freed_memory()  # Saving holds three copies of the weights for a moment.
        with nlp.use_params(optimizer.averages):
            before_to_disk(nlp).to_disk(best)

    state = RunState(nlp, optimizer, last)
    done, scores = state.restore()
    if done:
        print(f"Going on from step {done}.")
    batches = loop.create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"])
    dropout, before = settings["dropout"], settings["before_update"]
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        islice(batches, done, None),
        lambda: (0.0, {}),  # Its count of steps starts anew, so scoring and stopping are done here.
        dropout=dropout if isinstance(dropout, float) else islice(dropout, done, None),  # type: ignore[arg-type]
        accumulate_gradient=settings["accumulate_gradient"],
        patience=0,
        max_steps=0,
        eval_frequency=sys.maxsize,
        exclude=frozen,
        annotating_components=settings["annotating_components"],
        before_update=before and (lambda nlp, at: before(nlp, at | {"step": at["step"] + done})),
    )

    def score(info: dict[str, Any]) -> None:
        with nlp.use_params(optimizer.averages):
            info["score"], info["other_scores"] = evaluate()
        scores.append((info["score"], info["step"]))
        if info["score"] == max(scores)[0]:
            save(info)

    def is_over(step: int) -> bool:
        best_step = max(scores, key=lambda pair: pair[0])[1]
        patience, max_steps = settings["patience"], settings["max_steps"]
        return 0 < patience <= step - best_step or 0 < max_steps <= step

    if done and is_over(done - 1):
        return
    shown = (name for name, weight in settings["score_weights"].items() if weight is not None)
    print(f"Dev scores, in the order of their columns: {', '.join(shown)}")
    with nlp.select_pipes(disable=frozen):
        log_step, close_log = settings["logger"](nlp, sys.stdout, sys.stderr)
    saved_at, info = monotonic(), None
    try:
        for step, (_, info, _) in enumerate(steps, done):
            info["step"], info["checkpoints"] = step, scores
            if is_scored := step % settings["eval_frequency"] == 0:
                score(info)
            if stop.is_set():
                with suppress(OSError):  # Ctrl-C also ends a `tee` that reads the log.
                    print("Stopping, and saving the best checkpoint.", file=sys.stderr)
                break
            log_step(info if is_scored else None)
            if is_scored:
                info["losses"].clear()
            if is_over(step):
                break
            if is_scored or monotonic() - saved_at > _SAVE_EVERY:
                state.save(step + 1, scores)
                saved_at = monotonic()
    finally:
        close_log()
    if info is not None:
        if not is_scored:  # The steps since the last evaluation, in a short run nearly all.
            score(info)
        state.save(step + 1, scores)
