import numpy
import spacy
from spacy.vectors import Vectors

from spacy_gtn_ed._layers.vectors import copy_table, read_vectors


def test_a_cut_table_keeps_the_first_words_wherever_their_rows_lie(tmp_path):
    nlp = spacy.blank("en")
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=numpy.eye(4, dtype="float32"))
    for word, row in {"the": 3, "said": 1, "The": 3, "ocelot": 0, "zugzwang": 2}.items():
        nlp.vocab.vectors.add(nlp.vocab.strings.add(word), row=row)
    nlp.to_disk(tmp_path)
    table = copy_table(str(tmp_path), rows=2, width=None)
    assert table["vectors"].argmax(1).tolist() == [3, 1]
    vectors, word = read_vectors([nlp("The ocelot said zugzwang")], table)
    assert (vectors[word] / 127).tolist() == [[0, 0, 0, 1], [0] * 4, [0, 1, 0, 0], [0] * 4]
