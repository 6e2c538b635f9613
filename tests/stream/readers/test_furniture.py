import re
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.readers.furniture_samples import REFERENCE_LISTS, TITLE_BLOCKS
from textseam.stream.readers import FurnitureMarker, mark_furniture, split_text

PROSE = (
    "The harbour was built in 1841, when the town still lived by the herring and by little else. "
    "Nobody expected it to last. Abbot (2004) argues that the walls were never meant to stand "
    "against a winter sea, and the records of the parish seem to bear her out."
)
FURNITURE = [
    "12",
    "- 12 -",
    "Page 3 of 7",
    "Student 4",
    "* * *",
    "2.1 The first years of the harbour",
    "CHAPTER IV.",
    "Table 2. Catch by year.",
    "| Year | Boats | Catch |\n|---|---|---|\n" + "| 1841 | 12 | 340 |\n" * 9,
    "def area(width, height):\n    total = width * height\n    return max(total, 0);",
]
SHORT_PROSE = ['"No."', "“GO!”", "He wrote:", "It was over.", "Why?", '"But I never--"', "So,"]


def marked(text, kind="other"):
    sentences, kinds = split_text(text)
    return " ".join("".join(s for s, k in zip(sentences, kinds, strict=True) if k == kind).split())


@pytest.mark.parametrize("block", FURNITURE)
def test_furniture_between_paragraphs_is_not_judged(block):
    assert marked(f"{PROSE}\n\n{block}\n\n{PROSE}", "prose") == f"{PROSE} {PROSE}"


@pytest.mark.parametrize("paragraph", SHORT_PROSE)
def test_a_short_paragraph_of_prose_is_judged(paragraph):
    assert marked(f"{PROSE}\n\n{paragraph}\n\n{PROSE}") == ""


@pytest.mark.parametrize("block", TITLE_BLOCKS)
def test_a_title_block_is_not_judged(block):
    assert marked(f"{block}\n\n{PROSE}", "prose") == PROSE


@pytest.mark.parametrize("after", ["", f"\n\n{PROSE}", f"\n\n{PROSE}\n\n{PROSE}"])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("style", REFERENCE_LISTS)
def test_a_reference_list_is_not_judged_but_the_prose_after_it_is(style, between, after):
    text = f"{PROSE}\n\n{between.join(REFERENCE_LISTS[style])}{after}"
    assert marked(text, "prose") == " ".join((PROSE + after).split())


@pytest.mark.parametrize("style", REFERENCE_LISTS)
def test_a_reference_list_is_found_where_a_paragraph_is_one_line(style):
    text = "\n".join([PROSE, PROSE, *REFERENCE_LISTS[style]]).replace("7. References", "References")
    assert marked(text, "prose") == f"{PROSE} {PROSE}"


@pytest.mark.parametrize("heading", ["References", "Works Cited", "Notes"])
def test_a_heading_alone_hides_no_prose(heading):
    assert marked(f"{PROSE}\n\n{heading}\n\n" + f"{PROSE}\n\n" * 3) == heading


def test_a_paragraph_that_starts_with_an_angle_is_a_quotation():
    quotation = textwrap.indent(textwrap.fill(PROSE), "> ")
    text = f"{PROSE}\n\n{quotation}\n\n{PROSE}"
    assert marked(text, "quotation") == " ".join(quotation.split())


@pytest.mark.parametrize("start", ["", "> ", "References ", "Abbot, J. ", "``` "])
def test_a_text_with_no_paragraph_breaks_is_judged_however_it_starts(start):
    _, kinds = split_text(start + " ".join([PROSE] * 100))
    assert kinds.count("prose") >= 250


PARAGRAPHS = [PROSE, f"> {PROSE}", *FURNITURE, *SHORT_PROSE, *TITLE_BLOCKS]
PARAGRAPHS += [entry for entries in REFERENCE_LISTS.values() for entry in entries]
texts = st.lists(st.sampled_from(PARAGRAPHS), max_size=25).map("\n\n".join)


@given(texts, st.integers(20, 200), st.sampled_from(["\n", "\r\n", "\r", "  \n", "\n    "]))
def test_white_space_changes_no_kind(text, width, line_end):
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
    wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    rewrapped = "\n\n".join(map(wrap.fill, paragraphs)).replace(". ", ".  ").replace("\n", line_end)
    assert split_text(rewrapped)[1] == split_text(text)[1]


@given(texts)
def test_typography_changes_no_kind(text):
    typeset = re.sub(r"(?<=[a-z]{3})(?=[a-z]{4})", "\u00ad", text).replace("fi", "ﬁ")
    typeset = unicodedata.normalize("NFD", typeset.replace(" of ", "\u00a0оf\u200b "))
    assert split_text(typeset)[1] == split_text(text)[1]


@given(texts | st.text("aB1.>\n ,"), st.integers(1, 5))
def test_a_text_that_arrives_in_pieces_gets_the_same_kinds(text, size):
    sentences, _ = split_text(text)
    marker = FurnitureMarker()
    steps = [marker.feed(sentences[at : at + size]) for at in range(0, len(sentences), size)]
    steps.append(marker.finish())
    assert [sentence for settled, _ in steps for sentence in settled] == sentences
    assert [kind for _, kinds in steps for kind in kinds] == mark_furniture(sentences)
