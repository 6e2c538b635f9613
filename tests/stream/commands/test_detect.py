import json
import os
import pty
import subprocess
import sys
from dataclasses import asdict

import pytest
from click.testing import CliRunner

from tests.stream.readers import forms
from textseam.stream.cli import main
from textseam.stream.pan import read_detections
from textseam.stream.readers import split_text
from textseam.stream.runner import Run
from textseam.stream.samples import CLEAN, ESSAY

TEXT = ESSAY.read_text(encoding="utf-8")
COMMAND = [sys.executable, "-m", "textseam.stream", "detect"]


def detect(*arguments, **settings):
    arguments = ["detect", *map(str, arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **settings)


def events(output, type=None):
    return [
        event for event in map(json.loads, output.splitlines()) if type in (None, event["type"])
    ]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/more").mkdir(parents=True)
    (tmp_path / "in/essay.txt").write_bytes(ESSAY.read_bytes())
    (tmp_path / "in/more/essay.txt").write_bytes(CLEAN.read_bytes())
    return tmp_path / "in"


def test_json_holds_the_events_of_the_runner_and_nothing_else(model):
    printed = events(detect("-", "--json", input=TEXT).stdout)
    run = Run(model, "-", printed[0]["run"])
    divisions = run.feed(*split_text(TEXT))
    last_divisions, report, _ = run.close()
    assert printed == [asdict(event) for event in (*divisions, *last_divisions, report)]


def test_the_summary_gives_the_lines_of_each_section_without_colour():
    (report,) = events(detect(ESSAY, "--json").stdout, "report")
    result = detect(ESSAY)
    line = TEXT[: report["sections"][0]["start"]].count("\n") + 1
    assert f"line {line} " in result.stdout or f"lines {line}–" in result.stdout
    assert "not proof" in result.stdout
    assert "\x1b" not in result.output
    assert result.exit_code == 0


def test_a_terminal_gets_colour_and_a_progress_bar():
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, ESSAY, CLEAN], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        while b"not proof" not in shown:
            shown += os.read(ours, 65_536)
    os.close(ours)
    assert b"\x1b[1;31manomalous" in shown
    assert b"1/2" in shown


def test_controls_and_markup_in_a_name_or_text_stay_text(tmp_path):
    record = {"id": "[red]a\x1b[2J\nb", "text": TEXT.replace(" the ", " the\x1b ")}
    (tmp_path / "all.jsonl").write_text(json.dumps(record))
    output = detect(tmp_path / "all.jsonl").output
    assert r"[red]a\x1b[2J\nb" in output
    assert "\x1b" not in output


def test_an_unreadable_file_sets_the_status_and_the_rest_are_judged(folder):
    (folder / "a.txt").write_bytes(bytes(range(256)))
    result = detect(folder, "--json")
    assert len(events(result.stdout, "report")) == 2
    assert f"{folder / 'a.txt'}: it is a binary file" in result.stderr
    assert result.exit_code == 1


@pytest.mark.parametrize("name", ["empty.txt", "empty.md", "empty.html"])
def test_an_empty_file_is_too_short(name, tmp_path):
    (tmp_path / name).touch()
    result = detect(tmp_path / name, "--json", "--html", tmp_path / "out")
    assert [event["verdict"] for event in events(result.stdout)] == ["too_short"]
    assert "It is empty" in (tmp_path / "out/empty.html").read_text(encoding="utf-8")


def test_a_quotation_does_not_make_the_verdict():
    (before,) = events(detect("-", "--json", input=CLEAN.read_bytes()).stdout, "report")
    first, rest = CLEAN.read_text(encoding="utf-8").split("\n\n", 1)
    quoted = f"{first}\n\n> {TEXT[3203:4513].strip()}\n\n{rest}"
    (after,) = events(detect("-", "--json", input=quoted).stdout, "report")
    assert (after["verdict"], len(after["sections"])) == (
        before["verdict"],
        len(before["sections"]),
    )
    assert "Not judged: quotations" in detect("-", input=quoted).stdout


def test_several_jobs_print_what_one_job_prints(folder):
    (folder / "bad.pdf").touch()
    for number in range(30):
        (folder / f"{number}.txt").write_text(TEXT[: 200 * number], encoding="utf-8")
    several = subprocess.run([*COMMAND, folder, "--json", "--jobs", "2"], capture_output=True)
    assert several.stdout == detect(folder, "--json").stdout_bytes != b""
    assert several.returncode == 1


def test_files_of_one_name_get_outputs_of_their_own(folder, tmp_path):
    result = detect(folder, "--json", "--pan-out", tmp_path / "pan", "--html", tmp_path / "pages")
    spans = [
        [(s["start"], s["end"]) for s in r["sections"]] for r in events(result.stdout, "report")
    ]
    assert [found.spans for found in read_detections(tmp_path / "pan").values()] == spans
    pages = {page.name for page in (tmp_path / "pages").iterdir()}
    assert pages == {"essay.html", "essay-2.html", "index.html"}


def test_an_id_cannot_write_outside_the_folder_or_over_the_index(tmp_path):
    ids = ["../up", str(tmp_path / "absolute"), "index", "..", "é" * 500]
    lines = "\n".join(json.dumps({"id": doc_id, "text": "It is."}) for doc_id in ids)
    out = tmp_path / "out"
    arguments = ["-", "--format", "jsonl", "--html", out, "--pan-out", out]
    subprocess.run([*COMMAND, *arguments], input=lines.encode(), capture_output=True, check=True)
    assert list(tmp_path.iterdir()) == [out]
    assert len(list(out.iterdir())) == 2 * len(ids) + 1


def test_reports_are_not_judged_and_users_pages_are_not_overwritten(folder):
    for _ in range(2):
        assert len(events(detect(folder, "--json", "--html", folder / "out").stdout, "report")) == 2
    (folder / "index.html").write_text("<p>Mine.")
    result = detect(folder, "--html", folder)
    assert (folder / "index.html").read_text() == "<p>Mine."
    assert result.exit_code == 1


def test_the_printed_text_is_what_offsets_count_into(tmp_path):
    (path := tmp_path / "essay.docx").write_bytes(forms.word(TEXT.strip().split("\n\n")))
    text = detect(path, "--print-text").stdout
    (section, *_) = events(detect(path, "--json").stdout, "report")[0]["sections"]
    sentences = json.loads(detect(path, "--print-text", "--json").stdout)["sentences"]
    passage = "".join(sentences[section["start_seq"] : section["end_seq"]])
    assert text[section["start"] : section["end"]].strip() == passage.strip()
