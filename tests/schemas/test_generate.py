import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator, Draft202012Validator

from tests.stream.corpus import events, invoke
from textseam.schemas.generate import files, message_schemas
from textseam.schemas.records import RecordError, decode_record
from textseam.stream.samples import ESSAY

VALIDATORS = {name: Draft202012Validator(schema) for name, schema in message_schemas().items()}


def test_the_generated_files_are_current():
    for path, content in files().items():
        assert path.read_text("utf-8") == content, "run python -m textseam.schemas.generate"


@pytest.mark.parametrize("draft", [Draft7Validator, Draft202012Validator])
def test_the_schemas_are_valid(draft):
    for schema in message_schemas().values():
        draft.check_schema(schema)


def test_real_events_fit_their_schemas():
    real = events(invoke("detect", ESSAY, "--json").stdout)
    assert {event["type"] for event in real} == {"division", "report"}
    for event in real:
        VALIDATORS[event["type"]].validate(event)


def test_the_examples_in_the_docs_fit_their_schemas():
    page = (Path(__file__).parents[2] / "docs" / "messages.md").read_text("utf-8")
    blocks = "".join(re.findall(r"```json\n(.*?)```", page, re.S))
    examples = events(blocks.replace("\n ", " "))
    assert {example.get("type", "record") for example in examples} == set(VALIDATORS)
    for example in examples:
        VALIDATORS[example.get("type", "record")].validate(example)


CHOICES = {
    "seq": [None, 3, -1, "0", True],
    "sentences": [None, ["One."], [1], "One."],
    "last": [None, False, True, 1],
    "kinds": [None, ["other"], ["poetry"]],
    "text": [None, "One.", 5],
    "run": [None, "r", "", "r" * 257, 7],
    "metadata": [None, {"a": 1}, []],
    "schema_version": [None, 1, 2],
    "unknown": [1],
}


@settings(max_examples=400)
@given(
    st.sampled_from([{"seq": 0, "sentences": ["One."]}, {"text": "One."}]),
    st.lists(st.sampled_from([(k, v) for k in CHOICES for v in CHOICES[k]]), max_size=2),
)
def test_the_schema_accepts_the_records_that_the_service_accepts(record, changes):
    record = record | dict(changes)
    try:
        accepted = bool(decode_record(json.dumps(record).encode()))
    except RecordError:
        accepted = False
    assert VALIDATORS["record"].is_valid(record) == accepted
