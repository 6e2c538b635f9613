import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.schemas import limits
from textseam.schemas.records import (
    KINDS,
    RecordError,
    Sentences,
    WholeText,
    decode_record,
    encode_key,
    encode_record,
    pack,
)

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)
FIELDS = ["seq", "sentences", "last", "kinds", "run", "metadata", "text", "schema_version"]


def test_the_documented_records_are_read():
    assert decode_record(b'{"seq": 2, "sentences": [], "last": true}') == Sentences(
        seq=2, sentences=[], last=True
    )
    assert decode_record(b'{"text": "It began.", "run": "a"}') == WholeText(
        text="It began.", run="a"
    )


def test_null_and_unknown_fields_count_as_absent():
    value = b'{"seq": 0, "sentences": ["a"], "last": null, "kinds": null, "text": null, "x": 1}'
    assert decode_record(value) == Sentences(seq=0, sentences=["a"])


@given(st.dictionaries(st.sampled_from(FIELDS), JSON))
def test_any_json_is_either_refused_or_survives_a_round_trip(changes):
    with contextlib.suppress(RecordError):
        record = decode_record(json.dumps({"seq": 0, "sentences": ["a"]} | changes).encode())
        assert decode_record(encode_record(record)) == record


@given(
    st.lists(st.tuples(st.text(max_size=20), st.sampled_from(KINDS)), max_size=30),
    st.integers(1, 10),
)
def test_packed_records_join_back_to_the_document(marked, per_record):
    sentences, kinds = [text for text, _ in marked], [kind for _, kind in marked]
    packed = pack(sentences, kinds, seq=3, last=True, run="r", per_record=per_record)
    records = [decode_record(encode_record(record)) for record in packed]
    assert [
        (seq, text, kind)
        for record in records
        for seq, text, kind in zip(
            range(record.seq, 99), record.sentences, record.kinds or ["prose"] * 99, strict=False
        )
    ] == [(seq, text, kind) for seq, (text, kind) in enumerate(marked, 3)]
    assert [record.last for record in records] == [False] * (len(records) - 1) + [True]


def test_the_longest_sentences_are_packed_under_the_record_limit():
    sentences = ["\x01" * limits.MAX_SENTENCE_CHARACTERS, "short"] * 10
    sizes = [len(encode_record(record)) for record in pack(sentences)]
    assert len(sizes) >= 7
    assert max(sizes) < limits.MAX_RECORD_BYTES


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: pack(["x" * 50_001]), "sentence is longer"),
        (lambda: pack(["x" * 50_000] * 201), "document is longer"),
        (lambda: pack(["\ud800"]), "JSON"),
        (lambda: pack(["a"], metadata={"a": "x" * 9000}), "metadata is larger"),
        (lambda: pack(["a"], metadata=json.loads('{"a":' * 17 + "1" + "}" * 17)), "nested"),
        (lambda: encode_key(""), "missing"),
        (lambda: encode_key("\udcff"), "Unicode"),
    ],
)
def test_a_client_is_told_at_once_what_the_service_would_refuse(attempt, cause):
    with pytest.raises(RecordError, match=cause):
        attempt()
