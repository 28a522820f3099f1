"""Pretrained word vectors: the pipeline's own, or a compact table copied from another pipeline."""

from collections.abc import Sequence

import numpy
import spacy
from spacy.tokens import Doc
from spacy.vectors import Vectors

from .._errors import InputError
from .features import find, read_attrs
from .shim import Tables

PIPELINE = "pipeline"

_FIT_ROWS = 20_000


def copy_table(source: str, *, rows: int | None, width: int | None) -> Tables:
    """Take a pipeline's `rows` commonest vectors, cut to `width` principal components, as int8."""
    try:
        components = spacy.util.get_model_meta(_folder(source)).get("components", [])
        vectors = spacy.load(source, exclude=components).vocab.vectors
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read word vectors from {source!r}. Name an installed pipeline, such as "
            "en_core_web_md, or a folder that `spacy init vectors` wrote."
        ) from error
    if not vectors.size or vectors.mode != "default":
        raise InputError(
            f"{source} has no table of word vectors to copy. "
            f'For floret vectors, set vectors = "{PIPELINE}".'
        )
    data = numpy.asarray(vectors.data.get() if hasattr(vectors.data, "get") else vectors.data)
    # The keys come in order of frequency, but en_core_web_lg's rows are shuffled.
    old_row = numpy.fromiter(vectors.key2row.values(), dtype="int32")
    order = old_row[numpy.sort(numpy.unique(old_row, return_index=True)[1])]
    new_row = numpy.empty(len(data), dtype="int32")
    new_row[order] = numpy.arange(len(order))
    data, row_of = data[order[:rows]], new_row[old_row]
    if width and width < data.shape[1]:
        mean = data[:_FIT_ROWS].mean(0)
        sample = data[:_FIT_ROWS] - mean
        axes = numpy.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1][:, :width]
        data = data @ axes - mean @ axes
    # The encoder keeps a vector's direction only, so each row may use the whole range.
    scale = 127 / numpy.abs(data).max(1, keepdims=True).clip(min=1e-12)
    keys = numpy.fromiter(vectors.key2row, dtype="uint64").view("int64")
    kept = numpy.flatnonzero(row_of < len(data))
    kept = kept[keys[kept].argsort()]
    return {
        "vector_keys": keys[kept],
        "vector_rows": row_of[kept],
        "vectors": (data * scale).round().astype("int8"),
    }


def pipeline_vectors(doc: Doc) -> Vectors:
    if not doc.vocab.vectors.size:
        raise InputError(
            f'The detector has vectors = "{PIPELINE}", but this pipeline has no word vectors. '
            "Use one that has them, such as en_core_web_md, or set [initialize] vectors."
        )
    return doc.vocab.vectors


def read_vectors(docs: Sequence[Doc], tables: Tables) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return a vector for each distinct word, zero if it has none, and each token's row there."""
    forms = read_attrs(docs, ["ORTH", "LOWER"])
    _, first, word = numpy.unique(forms[:, 0], return_index=True, return_inverse=True)
    forms = forms[first]
    if "vectors" in tables:
        exact, lower = (find(tables["vector_keys"], keys, missing=-1) for keys in forms.T)
        found = numpy.where(exact < 0, lower, exact)
        data = tables["vectors"][tables["vector_rows"][found]].astype("float32")
    else:
        vectors = pipeline_vectors(docs[0])
        if vectors.shape[1] != tables["vector_width"][0]:
            raise InputError(
                f"The detector was trained on word vectors {tables['vector_width'][0]} wide, and "
                f"this pipeline's are {vectors.shape[1]} wide. Use the pipeline it was trained in."
            )
        exact, lower = forms.view("uint64").T.tolist()
        if vectors.mode != "default":
            return vectors.get_batch(exact), word
        rows = vectors.key2row
        found = numpy.array(
            [rows.get(a, rows.get(b, -1)) for a, b in zip(exact, lower, strict=True)]
        )
        data = vectors.data[found]
    data[found < 0] = 0
    return data, word


def _folder(source: str) -> str:
    return str(spacy.util.get_package_path(source)) if spacy.util.is_package(source) else source
