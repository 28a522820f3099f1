"""Train our parser on a large pipeline's parses, and put its weights in the package.

The text is turned into arrays once. spaCy's loop would spend most of a run in making Examples.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy
import spacy
import torch
import typer
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from torch import Tensor
from torch.nn import functional

from spacy_gtn_ed._io.atomic import atomic_file
from spacy_gtn_ed._layers.features import find, read_attrs, runs, sentence_lengths
from spacy_gtn_ed._layers.parser import FEATURES, LABELLED, make_network, read_rows
from spacy_gtn_ed._layers.shim import LazyShim, Tables
from spacy_gtn_ed._layers.vectors import copy_table
from spacy_gtn_ed._nn.lanes import assign_lanes
from spacy_gtn_ed._nn.parser import FIRST, INSIDE, LONGEST, OUTSIDE, ParserNetwork
from spacy_gtn_ed._shipped.catalogue import PARSER_WEIGHTS

from .bundle import smaller
from .parses import TEACHER

KINDS = ["PERSON", "ORG", "GPE", "LOC", "FAC", "NORP"]

_WORDS, _LEAST_COUNT = 56_000, 4
_BATCH_TOKENS, _RATE, _WORD_DROPOUT = 2800, 0.006, 0.12
_SAVE_EVERY = 1000
_CURLY = {'"': "“”", "'": "‘’", "'s": ["’s"] * 2, "n't": ["n’t"] * 2, "--": "——"}
_SPELLINGS = {  # The share of paragraphs that are written in each way.
    "as is": 0.72,
    "curly": 0.15,
    "upper": 0.06,
    "title": 0.05,
    "lower": 0.02,
}


class Gold(NamedTuple):
    """Each holds a value for every token."""

    rows: numpy.ndarray
    tag: numpy.ndarray
    label: numpy.ndarray
    kind: numpy.ndarray  # Negative outside a name.
    offset: numpy.ndarray
    part: numpy.ndarray
    ends_like_a_sentence: numpy.ndarray


def main(
    corpora: Annotated[list[str], typer.Argument(help="Parsed files. PATH*2 counts twice.")],
    state: Annotated[Path, typer.Option(help="A stopped run goes on from this file.")],
    steps: int = 12_000,
) -> None:
    torch.manual_seed(0)
    docs = list(_read(corpora))
    vectors = copy_table(TEACHER, rows=150_000, width=None)
    tables = _tables(docs, vectors)
    gold, lengths = _gold(docs, tables), sentence_lengths(docs)
    print(f"{len(lengths):,} sentences and {lengths.sum():,} tokens", flush=True)
    del docs
    network, pretrained = make_network(tables), _pretrained(tables["LOWER"], vectors)
    for table in network.tables:
        torch.nn.init.normal_(table.weight, std=0.05)
    torch.nn.init.zeros_(network.tables[0].weight)
    project = torch.nn.Linear(pretrained.shape[1], network.norm.weight.numel(), bias=False)
    whole = torch.nn.ModuleList([network, project])
    optimizer = torch.optim.AdamW(whole.parameters(), betas=(0.9, 0.98), fused=True)
    done = 0
    if state.exists():
        weights, moments, done = torch.load(state, weights_only=True)
        whole.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    total = torch.zeros(6)
    for step, (tokens, some) in zip(range(1, steps + 1), _batches(lengths), strict=False):
        if step <= done:
            continue
        optimizer.param_groups[0]["lr"] = _RATE * min(step / 100, 1, 1.5 * (1 - step / steps))
        batch = Gold(*(torch.from_numpy(array[tokens]) for array in gold))
        extra = project(pretrained[_hide_some_words(batch.rows)])
        losses = _losses(network, network.embed(batch.rows, extra), batch, lengths[some])
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(whole.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        total += losses.detach()
        if step % _SAVE_EVERY == 0 or step == steps:
            print(step, (total / _SAVE_EVERY).numpy().round(4), flush=True)
            total.zero_()
            with atomic_file(state) as path:
                torch.save((whole.state_dict(), optimizer.state_dict(), step), path)
            _export(network, tables, project(pretrained))


def _read(corpora: list[str]) -> Iterator[Doc]:
    vocab, chance = spacy.blank("en").vocab, random.Random(0)
    for path, _, times in (corpus.partition("*") for corpus in corpora):
        for doc in list(DocBin().from_disk(path).get_docs(vocab)) * int(times or 1):
            (spelling,) = chance.choices([*_SPELLINGS], [*_SPELLINGS.values()])
            yield doc if spelling == "as is" else _respelt(vocab, doc, spelling)


def _respelt(vocab: Vocab, doc: Doc, spelling: str) -> Doc:
    words, spaces = [token.text for token in doc], doc.to_array("SPACY").astype(bool).tolist()
    if spelling == "curly":
        after_space = [True, *spaces]
        words = [_CURLY.get(w, [w, w])[not after_space[i]] for i, w in enumerate(words)]
    elif spelling == "title":
        words = [word[:1].upper() + word[1:] for word in words]
    else:
        words = [getattr(word, spelling)() for word in words]
    attrs = [*LABELLED, "HEAD", "ENT_IOB"]
    return Doc(vocab, words, spaces).from_array(attrs, doc.to_array(attrs))


def _tables(docs: list[Doc], vectors: Tables) -> Tables:
    """The keys that the text often has, and then the commonest other words that have a vector."""
    tables, strings = {}, docs[0].vocab.strings
    for name, keys in zip(FEATURES, read_attrs(docs, FEATURES).T, strict=True):
        distinct, counts = numpy.unique(keys, return_counts=True)
        tables[name] = distinct[counts >= (_LEAST_COUNT if name == "LOWER" else 30)]
    known = spacy.load(TEACHER, exclude=["tok2vec", "tagger", "parser", "ner"]).vocab.strings
    words = dict.fromkeys(tables["LOWER"].view("uint64").tolist())
    for key in vectors["vector_keys"][vectors["vector_rows"].argsort()].view("uint64").tolist():
        if len(words) < _WORDS and known[key].isalpha():
            words[known.add(known[key].lower())] = None
    tables["LOWER"] = numpy.sort(numpy.array([*words], dtype="uint64").view("int64"))
    tags, labels = (
        sorted(strings[key] for key in numpy.unique(keys).view("uint64").tolist())
        for keys in read_attrs(docs, ["TAG", "DEP"]).T
    )
    labels = ["ROOT", *(label for label in labels if label != "ROOT")]
    for name, lines in zip(LABELLED, (tags, labels, KINDS), strict=True):
        tables[name] = numpy.frombuffer("\n".join(lines).encode(), dtype="uint8").copy()
    return tables


def _pretrained(words: numpy.ndarray, vectors: Tables) -> Tensor:
    """A row for each word of the table, after the unknown word's. Each has a length of 4, or 0."""
    found = numpy.append(-1, find(vectors["vector_keys"], words, missing=-1))
    data = vectors["vectors"][vectors["vector_rows"][found]] * (found >= 0)[:, None]
    return functional.normalize(torch.from_numpy(data).float()) * 4


def _gold(docs: list[Doc], tables: Tables) -> Gold:
    strings, columns = docs[0].vocab.strings, []
    for name, keys in zip(LABELLED, read_attrs(docs, LABELLED).T, strict=True):
        labels = tables[name].tobytes().decode().split("\n")
        distinct, index = numpy.unique(keys, return_inverse=True)
        names = [strings[key] for key in distinct.view("uint64").tolist()]
        columns.append(numpy.array([labels.index(n) if n in labels else -1 for n in names])[index])
    offset, iob, suffix = read_attrs(docs, ["HEAD", "ENT_IOB", "SUFFIX"]).T
    part = numpy.where(columns[-1] < 0, OUTSIDE, numpy.where(iob == 3, FIRST, INSIDE))
    distinct, index = numpy.unique(suffix, return_inverse=True)
    ends = [bool(re.search(r"[.!?…\"'”’)]$", strings[k])) for k in distinct.view("uint64").tolist()]
    return Gold(read_rows(docs, tables), *columns, offset.copy(), part, numpy.array(ends)[index])


def _batches(lengths: numpy.ndarray) -> Iterator[tuple[numpy.ndarray, numpy.ndarray]]:
    """Yield the tokens and sentences of each batch, for ever."""
    chance, firsts = numpy.random.default_rng(0), lengths.cumsum() - lengths
    while True:
        order = chance.permutation(numpy.flatnonzero(lengths <= LONGEST // 3))
        for some, _ in runs(lengths[order], _BATCH_TOKENS):
            sizes = lengths[order[some]]
            shifts = firsts[order[some]] - (sizes.cumsum() - sizes)
            yield numpy.arange(sizes.sum()) + shifts.repeat(sizes), order[some]


def _hide_some_words(rows: Tensor) -> Tensor:
    """Return the rows of the pretrained vectors. Half of the hidden words keep theirs."""
    chance, words = torch.rand(len(rows)), rows[:, 0].clone()
    rows[chance < _WORD_DROPOUT, 0] = 0
    return words * (chance > _WORD_DROPOUT / 2)


def _losses(network: ParserNetwork, embedded: Tensor, gold: Gold, lengths: numpy.ndarray) -> Tensor:
    """The sentences are read as one text, but for those that do not end as a sentence does."""
    is_start = torch.zeros(len(embedded), dtype=torch.bool)
    is_start[lengths.cumsum() - lengths] = True
    is_new_text = is_start & ~gold.ends_like_a_sentence.roll(1)
    starts = functional.binary_cross_entropy_with_logits(
        network.start_scores(embedded, is_new_text.cumsum(0)), is_start.float(), ~is_new_text * 5.0
    )
    cells, grid_shape = assign_lanes(lengths)
    read = network(embedded, torch.from_numpy(cells), grid_shape)
    arcs = torch.zeros(())
    for tokens, is_real, scores in network.arc_scores(read, torch.from_numpy(lengths)):
        head = (torch.arange(tokens.shape[1]) + gold.offset[tokens]) * is_real
        arcs = arcs - (scores.gather(2, head[..., None])[..., 0] * is_real).sum() / len(embedded)
    labels = network.label_scores(read, torch.arange(len(embedded)) + gold.offset)
    pairs = (read.tag, gold.tag), (labels, gold.label), (read.part, gold.part)
    kinds = functional.cross_entropy(read.kind, gold.kind, ignore_index=-1) / 3
    return torch.stack([starts, arcs, *(functional.cross_entropy(*p) for p in pairs), kinds])


def _export(network: ParserNetwork, tables: Tables, from_vectors: Tensor) -> None:
    shim = LazyShim(make_network, None)
    shim.build(tables)
    shim.module.load_state_dict(network.state_dict())
    shim.module.tables[0].weight.data += from_vectors.detach()
    with atomic_file(PARSER_WEIGHTS) as path:
        path.write_bytes(smaller(shim.to_bytes()))


if __name__ == "__main__":
    typer.run(main)
