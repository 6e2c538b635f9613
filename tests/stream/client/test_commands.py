"""publish, watch and replay, with a real worker."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stream.corpus import events, findings, invoke, spawn, write_corpus
from textseam.stream.client.arrivals import pieces
from textseam.stream.pan import read_detections
from textseam.stream.readers import split_text
from textseam.stream.samples import CLEAN, ESSAY


@pytest.fixture
def service(worker):
    return ["--broker", worker.broker, "--prefix", worker.prefix]


def detected(path):
    return findings(events(invoke("detect", path, "--json").stdout))


def test_publish_gives_the_events_of_detect_and_carries_on_past_a_bad_file(service, tmp_path):
    marked = tmp_path / "marked.md"
    marked.write_text(f"# Bees\n\n> {CLEAN.read_text('utf-8')[:400]}\n\n{ESSAY.read_text('utf-8')}")
    result = invoke("publish", tmp_path / "missing.txt", marked, "--wait", "--json", *service)
    assert findings(events(result.stdout)) == detected(marked)
    assert {event["doc_id"] for event in events(result.stdout)} == {str(marked)}
    assert result.exit_code == 1 and "missing.txt: no such file" in result.stderr


def test_piped_text_gets_division_points_before_it_ends(service):
    arguments = ("publish", "-", "--id", "piped", "--wait", "--json", *service)
    with spawn(*arguments, stdin=subprocess.PIPE) as process:
        process.stdin.write(ESSAY.read_bytes())
        process.stdin.flush()
        first = process.stdout.readline()
        process.stdin.close()
        seen = events(first + process.stdout.read())
    assert (seen[0]["type"], seen[0]["doc_id"], process.returncode) == ("division", "piped", 0)
    assert findings(seen) == detected(ESSAY)


def test_redirected_input_is_read_as_a_file_is(service, tmp_path):
    (tmp_path / "wide").write_text(ESSAY.read_text("utf-8"), "utf-16")
    with (tmp_path / "wide").open() as file:
        output, _ = spawn("publish", "-", "--wait", "--json", *service, stdin=file).communicate()
    assert findings(events(output)) == detected(ESSAY)


def test_piped_text_that_turns_out_not_to_be_utf8_gets_no_verdict(service):
    process = spawn("publish", "-", "--wait", "--json", *service, stdin=subprocess.PIPE)
    output, errors = process.communicate(CLEAN.read_bytes() * 12 + b"caf\xe9 au lait")
    assert process.returncode == 1 and b"must be UTF-8" in errors
    assert "report" not in [event["type"] for event in events(output)]


@given(st.lists(st.integers(0, 1500), max_size=8))
def test_piped_text_is_split_as_a_file_is_wherever_the_pipe_cuts_it(cuts):
    text = "Café bread\r\n\r\n" + CLEAN.read_text("utf-8")[:1400].replace("I ", "“I” ")
    data, cuts = text.encode("utf-8-sig"), sorted(cuts)
    got = list(pieces(data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)))
    sentences, kinds = ([x for piece in got for x in piece[column]] for column in (0, 1))
    assert (sentences, kinds) == split_text(text)
    assert [piece.last for piece in got] == [False] * (len(got) - 1) + [True]


def test_one_id_is_not_given_to_several_documents(service):
    result = invoke("publish", ESSAY.parent, "--id", "one", *service)
    assert result.exit_code == 2 and "--id" in result.stderr


@pytest.mark.parametrize("writer", ["publish", "kcat"])
def test_watch_shows_a_writers_events_and_ends_on_a_signal(worker, service, writer):
    if writer == "publish":
        assert invoke("publish", ESSAY, "--id", writer, *service).exit_code == 0
    elif shutil.which("kcat"):
        kcat = ["kcat", "-P", "-b", worker.broker, "-t", f"{worker.prefix}.sentences", "-k", writer]
        record = json.dumps({"text": ESSAY.read_text("utf-8")})
        subprocess.run(kcat, input=record + "\n", text=True, check=True)
    else:
        pytest.skip("kcat is not installed")
    seen = []
    with spawn("watch", "--json", "--from-beginning", *service) as process:
        for event in map(json.loads, process.stdout):
            seen += [event] if event["doc_id"] == writer else []
            if seen and seen[-1]["type"] == "report":
                break
        process.send_signal(signal.SIGTERM)
        assert (process.communicate()[1], process.returncode) == (b"", 0)
    assert findings(seen) == detected(ESSAY)


def test_watch_lists_open_documents_on_a_terminal_with_their_ids_as_text(service):
    screen, terminal = pytest.importorskip("pty").openpty()
    shown = bytearray()

    def read_until(wanted):
        while wanted not in shown:
            shown.extend(os.read(screen, 65536))

    settings = {"env": {"TERM": "xterm", "COLUMNS": "120"}, "stdout": terminal}
    doc_id = "[red]\x1b]0;title\x07"
    with spawn("watch", *service, **settings) as watch:
        os.close(terminal)
        try:
            read_until(b"Ctrl-C stops")
            with spawn("publish", "-", "--id", doc_id, *service, stdin=subprocess.PIPE) as publish:
                publish.stdin.write(ESSAY.read_bytes())
                publish.stdin.flush()
                read_until(b"Divisions before")
                read_until(b"before sentence")
            read_until(b"sentences)")
        finally:
            watch.kill()
            os.close(screen)
    assert b"[red]" in shown and b"\x1b]0;" not in shown


@pytest.mark.parametrize("through_kafka", [False, True])
def test_replay_gives_the_detections_and_scores_of_detect(request, tmp_path, through_kafka):
    corpus, detections = write_corpus(tmp_path / "corpus"), tmp_path / "detect"
    invoke("detect", corpus, "--pan-out", detections)
    options = request.getfixturevalue("service") if through_kafka else []
    for batch in (1, 64):
        out = tmp_path / f"replay-{batch}"
        result = invoke("replay", corpus, "--json", "--batch", batch, "--pan-out", out, *options)
        assert result.exit_code == 0
        assert len(read_detections(out)) == 4
        assert read_detections(out) == read_detections(detections)
        assert result.stdout == invoke("evaluate", corpus, detections, "--json").stdout


def test_replay_keeps_to_its_rate(tmp_path):
    corpus = write_corpus(tmp_path)
    invoke("replay", corpus)
    started = time.monotonic()
    assert invoke("replay", corpus, "--rate", 200).exit_code == 0
    assert time.monotonic() - started > 1, "the corpus has over 200 sentences"


def test_replay_does_not_score_an_unreadable_document_as_clean(tmp_path):
    (write_corpus(tmp_path) / "part1" / "clean.txt").write_bytes(b"\xff")
    result = invoke("replay", tmp_path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["documents"]) == (1, 3)
    assert "clean.txt is not UTF-8" in result.stderr and "leave out 1 document" in result.stderr
