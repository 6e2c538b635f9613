import csv
import json
import tarfile
from collections import defaultdict
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.corpus import invoke, write_labelled
from textseam.schemas.errors import TextseamError
from textseam.stream.pan import read_corpus, read_detections, write_detections

TEXT = "x" * 1000


def test_offsets_count_code_points_after_the_mark_with_line_ends_as_they_are(tmp_path):
    write_labelled(tmp_path / "part2", "a", "😀 é\r\nPasted.\r", [(5, 12)])
    write_labelled(tmp_path, "b", "Old.", [(0, 4)], "artificial-plagiarism")
    a, b = read_corpus(tmp_path)
    assert (a.name, a.author, a.text[slice(*a.cases[0])]) == ("a", "Nobody", "Pasted.")
    assert (b.cases, b.case_types) == ([(0, 4)], ["far"])


@given(
    st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 10**7)).map(sorted).map(tuple)),
    st.lists(st.integers(0, 10**7)),
)
def test_detections_are_read_as_they_were_written(tmp_path_factory, spans, divisions):
    folder = tmp_path_factory.getbasetemp() / "round-trip"
    path = write_detections(folder, "a & <b>.v2", spans, divisions)
    assert read_detections(folder) == {"a & <b>.v2": (spans, divisions)}
    names = [feature.get("name") for feature in ElementTree.parse(path).getroot()]
    assert sum(name.endswith("plagiarism") for name in names) == len(spans)


def test_detections_never_overwrite_labels(tmp_path):
    write_labelled(tmp_path, "a", TEXT, [(0, 5)])
    with pytest.raises(TextseamError, match="another folder"):
        write_detections(tmp_path, "a", [])
    assert next(read_corpus(tmp_path)).cases == [(0, 5)]


def case(offset, length):
    feature = f'<feature name="plagiarism" this_offset="{offset}" this_length="{length}"/>'
    return f"<document>{feature}</document>".encode()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", b"", "not PAN's XML"),
        ("a.xml", b"<html/>", "root"),
        ("a.xml", b'<!DOCTYPE d [<!ENTITY e "e">]><document>&e;</document>', "not PAN's XML"),
        ("a.xml", case(-1, 5), "this_offset must be a whole number"),
        ("a.xml", case(990, 11), "ends at 1001"),
        ("a.txt", b"caf\xe9", "not UTF-8"),
        ("part1/a.xml", b"<document/>", "the same document"),
    ],
)
def test_a_damaged_corpus_is_refused_with_the_file_and_the_cause(tmp_path, name, content, cause):
    write_labelled(tmp_path, "a", TEXT)
    (tmp_path / "part1").mkdir()
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TextseamError, match=cause) as refusal:
        list(read_corpus(tmp_path))
    assert str(tmp_path / name) in str(refusal.value)


@pytest.fixture
def folders(tmp_path):
    write_labelled(tmp_path / "truth", "a", TEXT, [(100, 300)])
    write_labelled(tmp_path / "truth", "b", TEXT)
    write_detections(tmp_path / "found", "a", [(200, 300)], [110])
    write_detections(tmp_path / "found", "b", [])
    return tmp_path / "truth", tmp_path / "found"


def test_evaluate_scores_each_document_and_the_corpus(folders):
    result = json.loads(invoke("evaluate", *folders, "--json").stdout)
    assert (result["precision"], result["recall"], result["granularity"]) == (1, 0.5, 1)
    assert result["plagdet"] == result["division_f1"] == pytest.approx(2 / 3)
    accuracies = {row["name"]: row["character_accuracy"] for row in result["per_document"]}
    assert accuracies == {"a": 0.9, "b": 1}
    rows = [
        line.split() for line in invoke("evaluate", *folders, "--per-document").stdout.split("\n")
    ]
    assert ["a", "0/1", "yes", "right", "1.0000", "0.5000", "0.9000", "0.6667"] in rows
    assert ["macro", "0.6667", "1.0000", "0.5000", "1.0000"] in rows


def test_evaluate_says_which_files_have_no_partner(folders):
    truth, found = folders
    (found / "b.xml").rename(found / "c.xml")
    result = invoke("evaluate", truth, found)
    assert result.exit_code == 0
    assert "nothing was found: 'b'" in result.stderr and "not scored: 'c'" in result.stderr


def test_evaluate_gives_pans_measures_from_labels_alone(folders):
    (folders[0] / "b.txt").unlink()
    result = json.loads(invoke("evaluate", *folders, "--json").stdout)
    assert (result["recall"], result["character_accuracy"]) == (0.5, None)


def test_evaluate_refuses_its_folders_in_the_wrong_order(folders):
    result = invoke("evaluate", *reversed(folders))
    assert result.exit_code == 1 and "holds detections" in result.stderr


def test_evaluate_reproduces_pans_own_scorer(shared, tmp_path):
    with tarfile.open(shared / "corpora" / "pan-pc-11-dev.tar.xz") as archive:
        archive.extractall(tmp_path / "truth", filter="data")
    spans = defaultdict(list)
    with (shared / "checks" / "pan-dev-detections.csv").open() as file:
        for name, offset, length in list(csv.reader(file))[1:]:
            spans[name].append((int(offset), int(offset) + int(length)))
    for name in spans:
        write_detections(tmp_path / "found", name, spans[name])

    result = json.loads(invoke("evaluate", tmp_path / "truth", tmp_path / "found", "--json").stdout)

    macro = {
        "precision": 0.166470,
        "recall": 0.355894,
        "granularity": 1.341584,
        "plagdet": 0.184798,
    }
    micro = {"micro_precision": 0.271892, "micro_recall": 0.536807, "micro_plagdet": 0.294064}
    assert {name: round(result[name], 6) for name in macro | micro} == macro | micro
    assert result["division_f1"] is None
