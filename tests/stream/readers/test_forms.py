"""One essay, however it was saved, gives the same sentences and the same sections."""

import pytest

from tests.stream.readers.forms import FORMS, plain
from tests.stream.readers.furniture_samples import REFERENCE_LISTS, TITLE_BLOCKS
from textseam.operators.folding import fold
from textseam.stream.readers import Document, read_documents
from textseam.stream.runner import Run
from textseam.stream.samples import ESSAY

PARAGRAPHS = [
    *ESSAY.read_text(encoding="utf-8").strip().split("\n\n"),
    'At the café my neighbour\'s naïve son asked about the bees. "Do they know you?" I said that '
    'they did not. "Then why keep them?" I had no well-made answer for him.',
]


def sections(model, document):
    run = Run(model, "essay", "1")
    run.feed(document.sentences, document.kinds)
    return run.close()[1].sections


def read(folder, name, content):
    (folder / name).write_bytes(content)
    (document,) = read_documents([folder / name])
    return document


@pytest.fixture(scope="module")
def original():
    return Document.from_text("essay", plain(PARAGRAPHS))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_sections(form, tmp_path, model, original):
    document = read(tmp_path, form, FORMS[form](PARAGRAPHS))

    def words(sentences):
        return [fold(sentence).replace("- ", "-") for sentence in sentences]

    assert words(document.sentences) == words(original.sentences)
    assert document.kinds == original.kinds
    found, expected = (
        [(s.start_seq, s.end_seq, s.score) for s in sections(model, each)]
        for each in (document, original)
    )
    assert found == expected != []


@pytest.mark.parametrize(
    "form", ["utf-8.txt", "essay.md", "essay.html", "essay.docx", "spaced.pdf"]
)
def test_furniture_moves_no_section(form, tmp_path, model, original):
    furnished = [
        *TITLE_BLOCKS[1].split("\n\n"),
        *PARAGRAPHS[:2],
        "The first summer",
        *PARAGRAPHS[2:],
    ]
    document = read(tmp_path, form, FORMS[form](furnished + REFERENCE_LISTS["APA"]))
    found, expected = (
        [fold(each.text[s.start : s.end]) for s in sections(model, each)]
        for each in (document, original)
    )
    assert found == expected != []
