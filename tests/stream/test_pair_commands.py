"""`encode`, `find`, `repair` and `corruption-benchmark`."""

import csv
import json

import pytest
from click.testing import CliRunner

from textseam.stream.cli import main

SMALL = ["--subsets", "2", "--kinds", "B", "--characters", "3", "--percents", "95"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, text=None: CliRunner().invoke(main, arguments, input=text)


def write_table(path, delimiter=",", encoding="utf-8"):
    rows = [("Film", f"A comedy film, directed in {year}") for year in range(20)]
    rows += [("Plant", f"A species of flowering plant, {year}") for year in range(25)]
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows([("Label", "text"), *rows, ()])


def test_encode_marks_each_point_of_the_table(run):
    assert run("encode", "edge").stdout.count("1") == 13
    rows = run("encode", "tree", "--cppp").stdout.splitlines()
    assert [row.split() for row in rows[:2]] == [list("eert"), list("3421")]
    assert rows[4].split() == ["r", "2", "1", "1", "·", "·"]


def test_find_prints_offsets_into_the_file_and_draws_a_plot(run, tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffé $x^$\r\nthe gov#ernment".encode())
    result = run("find", "government", "a.txt", "--json", "--plot", "a.png")
    (match,) = map(json.loads, result.stdout.splitlines())
    assert (match["start"], match["end"], match["partial"]) == (12, 23, False)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_find_counts_each_term(run):
    result = run("find", "film", "plant", "-", "--count", text="a film and a fi#lm")
    assert result.stdout.split() == ["2", "film", "0", "plant"]


def test_find_says_when_it_has_only_parts_of_words(run):
    result = run("find", "trim", "-", "--json", text="tree-trimmer")
    assert json.loads(result.stdout)["partial"]
    assert "parts of longer words" in result.stderr
    assert not run("find", "trim", "-", "--whole-words", text="tree-trimmer").stdout


def test_find_passes_no_controls_to_the_terminal(run):
    assert "\\x1b[2J" in run("find", "film", "-", text="a film \x1b[2J here").stdout


def test_repair_keeps_everything_but_the_damage(run):
    result = run("repair", "-", text=b"The gov#ernment\r\n  fell.")
    assert result.stdout_bytes == b"The government\r\n  fell."


def test_repair_prefers_the_commoner_word_of_a_users_dictionary(run, tmp_path):
    (tmp_path / "words").write_text("blarnet\n\nblornet\t500\n")
    assert run("repair", "-", "--dictionary", "words", text="a blrnet").stdout == "a blornet"


@pytest.mark.parametrize("line", ["word many", "word,12", "word -1", "two words 3"])
def test_a_bad_dictionary_line_is_named(run, tmp_path, line):
    (tmp_path / "words").write_text(f"good 1\n{line}\n")
    result = run("repair", "-", "--dictionary", "words", text="text")
    assert result.exit_code == 1
    assert "line 2" in result.stderr


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]
)
def test_the_benchmark_counts_its_data_sets_in_advance(run, tmp_path, delimiter, encoding):
    write_table(tmp_path / "a.csv", delimiter, encoding)
    result = run("corruption-benchmark", "a.csv", "--positive", "Film", "--count")
    assert result.stdout.startswith("3,810 data sets from 45 texts, of which 20 ")


def test_the_benchmark_writes_tables_and_charts_and_overwrites_nothing(run, tmp_path):
    write_table(tmp_path / "a.csv")
    arguments = ["corruption-benchmark", "a.csv", *SMALL, "--methods", "plain,repair,ngrams"]
    assert run(*arguments).exit_code == 0
    out = tmp_path / "corruption-results"
    assert {p.name for p in out.iterdir()} == {"results.csv", "summary.csv", "f1.png", "mcc.png"}
    assert len((out / "results.csv").read_text().splitlines()) == 1 + 2 * 2 * 3
    rows = csv.DictReader((out / "summary.csv").read_text().splitlines())
    mcc = {(row["method"], row["CT"]): float(row["MCC"]) for row in rows}
    assert mcc["plain", "B__"] < mcc["repair", "B__"] == mcc["plain", "___"] == 1
    assert "not empty" in run(*arguments).stderr


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("class,body\na,b\n", "--label-column"),
        ("label,text\na,one\nb,two, unquoted\n", "line 3"),
        ('label,text\na,"never closed\nb,two\n', "line 3"),
        ("label,text\na,one\na,two\n", "two labels"),
        ("label,text\na,one\nb,two\n", "too few"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(run, tmp_path, table, cause):
    (tmp_path / "a.csv").write_text(table)
    result = run("corruption-benchmark", "a.csv")
    assert result.exit_code == 1
    assert cause in result.stderr
