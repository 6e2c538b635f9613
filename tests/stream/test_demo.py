from tests.stream.corpus import events, spawn
from textseam.operators.measures import coverage, matched_divisions
from textseam.stream.samples import PASTED


def test_the_demo_finds_the_pasted_paragraph_whatever_cluster_the_user_has_set():
    settings = {"TEXTSEAM_SASL_USERNAME": "editor", "TEXTSEAM_PREFIX": "mine"}
    process = spawn("demo", "--json", "--rate", 500, env=settings)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    clean, essay = (event for event in events(output) if event["type"] == "report")
    points = [e["offset"] for e in events(output) if e["doc_id"] == "essay.txt" and "offset" in e]
    sections = [(section["start"], section["end"]) for section in essay["sections"]]

    assert (clean["verdict"], essay["verdict"]) == ("clean", "anomalous")
    assert min(coverage([PASTED], sections) + coverage(sections, [PASTED])) > 0.8
    assert matched_divisions([PASTED], points) >= 1


def test_the_demo_says_why_its_worker_stopped(tmp_path):
    process = spawn("demo", "--model", tmp_path / "no-model")
    _, errors = process.communicate()
    assert process.returncode == 1
    assert b"the worker stopped" in errors and b"no-model" in errors
