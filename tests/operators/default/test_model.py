import random
import re
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.operators.pairs.corruption import damage
from textseam.stream.readers import split_text
from textseam.stream.runner import Run
from textseam.stream.samples import CLEAN, ESSAY, PASTED

TEXT, CLEAN_TEXT = ESSAY.read_text(encoding="utf-8"), CLEAN.read_text(encoding="utf-8")
FOREIGN = {
    "French": "Le village se trouve au bord de la rivière, et les habitants y vivent de la pêche. ",
    "German": "Das Dorf liegt am Ufer, und die Leute leben dort seit Jahren von der Fischerei. ",
    "Dutch": "Het dorp is aan de oever gebouwd, en de mensen leven er al jaren van de visserij. ",
    "Spanish": "El pueblo está a la orilla del río, y no hay otro oficio que el de la pesca. ",
    "Russian": "Деревня стоит на берегу реки, и жители давно живут рыбной ловлей. ",
    "Chinese": "村子坐落在河边，村民们多年来一直以捕鱼为生。",
}


def judge(model, text, rate=0.05, parts=None):
    run = Run(model, "a", "1", rate)
    divisions = run.feed(*(parts or split_text(text)))
    last, report, _ = run.close()
    return divisions + last, report


def by_sentence(divisions, report):
    return (
        [(division.seq, division.score) for division in divisions],
        [(s.start_seq, s.end_seq, s.score, s.reasons) for s in report.sections],
    )


def test_the_pasted_paragraph_is_found_live_and_at_the_close(model):
    divisions, report = judge(model, TEXT)
    [section] = report.sections
    assert TEXT[section.start : section.end].strip() == TEXT[slice(*PASTED)].strip()
    assert {section.start, section.end} <= {division.offset for division in divisions}
    assert section.score > 0.9


def test_one_writers_text_is_clean(model):
    assert judge(model, CLEAN_TEXT)[1].verdict == "clean"
    assert judge(model, TEXT[: PASTED[0]] + TEXT[PASTED[1] :])[1].verdict == "clean"


def test_the_reasons_are_true_of_the_text(model):
    [section] = judge(model, TEXT)[1].sections
    inside, outside = (
        set(re.findall(r"'s\b|\w+|\S", part.lower()))
        for part in (TEXT[section.start : section.end], TEXT[: section.start] + TEXT[section.end :])
    )
    reasons = section.reasons
    assert reasons.own_words and reasons.missing_habits and reasons.signals
    assert {word.lower() for word in reasons.own_words} <= inside - outside
    assert {word.lower() for word in reasons.missing_habits} <= outside - inside


@settings(max_examples=25)
@given(
    width=st.integers(30, 200),
    line_end=st.sampled_from(["\n", "\r\n", " \n", "  \r\n"]),
    seed=st.integers(0, 99),
)
def test_white_space_changes_no_section_and_no_score(model, width, line_end, seed):
    chance = random.Random(seed)
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in TEXT.split("\n\n"))
    spaced = re.sub(" ", lambda _: chance.choice([" ", " ", "  "]), wrapped)
    changed = judge(model, spaced.replace("\n", line_end))
    assert by_sentence(*changed) == by_sentence(*judge(model, TEXT))


def test_a_marked_quotation_does_not_make_the_verdict(model):
    sentences, kinds = split_text(TEXT)
    [section] = judge(model, TEXT)[1].sections
    quoted = slice(section.start_seq, section.end_seq)
    kinds[quoted] = ["quotation"] * len(kinds[quoted])
    assert judge(model, TEXT, parts=(sentences, kinds))[1].verdict == "clean"


def test_a_stray_line_is_never_a_section(model):
    text = "An inquiry into the causes of the matter at hand. " + CLEAN_TEXT
    assert all(section.end_seq > 1 for section in judge(model, text, rate=1.0)[1].sections)


def test_a_damaged_text_keeps_its_section_at_its_own_offsets(model):
    text, offsets = damage(TEXT, "BDI", 3, 0.2, seed=1)
    [section] = judge(model, text)[1].sections
    assert abs(section.start - offsets[PASTED[0]]) < 150
    assert abs(section.end - offsets[PASTED[1]]) < 150


def test_a_higher_rate_only_adds_sections(model):
    sentences = split_text(CLEAN_TEXT)[0]
    text = "".join([*sentences[:30], *split_text(TEXT)[0][10:12], *sentences[30:]])
    found = [
        {section.start for section in judge(model, text, rate)[1].sections}
        for rate in (1e-9, 0.01, 0.05, 0.3, 1.0)
    ]
    assert found[0] == set() != found[-1]
    assert all(fewer <= more for fewer, more in pairwise(found))


@pytest.mark.parametrize("text", ["", " \n", "Hello.", TEXT[:600]])
def test_a_short_text_is_declined(model, text):
    assert judge(model, text)[1].verdict == "too_short"


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_is_declined_without_a_point(model, language):
    other = FOREIGN["German" if language == "French" else "French"]
    divisions, report = judge(model, FOREIGN[language] * 30 + other * 5 + FOREIGN[language] * 30)
    assert (report.verdict, report.sections, divisions) == ("unsupported_language", [], [])


def test_lulls_cover_most_of_a_text_and_none_of_its_points(model):
    operator = model.open()
    steps = [operator.feed([sentence]) for sentence in split_text(TEXT)[0]]
    lulled = {seq + 1 + ahead for seq, step in enumerate(steps) for ahead in range(step.lull)}
    settling = {seq for seq, step in enumerate(steps) if step.points}
    assert settling and not settling & lulled
    assert len(lulled) > len(steps) / 2


def test_an_open_essay_holds_under_a_megabyte(model):
    operator = model.open()
    for sentence in split_text(TEXT + "\n\n" + CLEAN_TEXT)[0]:
        operator.feed([sentence])
    assert 100_000 < operator.nbytes < 1_000_000
