"""JSON Schema and AsyncAPI, made from the message types.

After changing a type, run `python -m textseam.schemas.generate` to write the files again.
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from . import limits
from .events import SCHEMA_VERSION, DeadLetter, Division, Reasons, Report, Section, Signal
from .records import Sentences, WholeText

Schema = dict[str, Any]

_INDEX = {"minimum": 0}
_SCORE = {"minimum": 0, "maximum": 1}
_EVENT: dict[str, Schema] = {
    "schema_version": {"const": SCHEMA_VERSION},
    "event_id": {"description": "The same whenever this event is delivered again."},
    "doc_id": {"description": "The key of the document's records."},
    "run": {"description": "The client's run, or the one that the service gave."},
    "model": {"description": "The recipe and a digest of its files."},
    "seq": _INDEX,
    "offset": _INDEX,
    "score": _SCORE,
    "start": _INDEX | {"description": "In code points of the sentences, joined as sent."},
    "end": _INDEX,
    "start_seq": _INDEX,
    "end_seq": _INDEX,
    "complete": {"description": "False when the service had to close the document itself."},
    "sentences": _INDEX | {"description": "How many sentences the report covers."},
    "sections": {"maxItems": limits.MAX_SECTIONS},
    "metadata": {"description": "Copied from the input."},
    "partition": _INDEX,
}
_RECORD: dict[str, Schema] = {
    "seq": _INDEX | {"maximum": limits.MAX_DOCUMENT_SENTENCES},
    "sentences": {"items": {"type": "string", "maxLength": limits.MAX_SENTENCE_CHARACTERS}},
    "last": {"type": ["boolean", "null"]},
    "kinds": {"description": "One for each sentence. Only prose, the default, is judged."},
    "run": {"minLength": 1, "maxLength": limits.MAX_RUN_CHARACTERS},
    "metadata": {
        "description": f"At most {limits.MAX_METADATA_BYTES} bytes of JSON, "
        f"nested at most {limits.MAX_METADATA_DEPTH} deep."
    },
}
_CHANNELS = {
    "sentences": "record",
    "divisions": "division",
    "reports": "report",
    "dead-letters": "dead_letter",
}


def message_schemas() -> dict[str, Schema]:
    """Each message's schema by name, whole in itself, and valid from draft 7 to 2020-12."""
    records = (Sentences, WholeText)
    events = (Division, Report, DeadLetter, Section, Reasons, Signal)
    _, types = msgspec.json.schema_components([*records, *events], ref_template="{name}")
    for kind in (*records, *events):
        schema = types[kind.__name__]
        schema["description"] = " ".join(schema["description"].split())
        for name, field in schema["properties"].items():
            field |= (_RECORD if kind in records else _EVENT).get(name, {})
        if kind in events:
            schema["required"] = list(schema["properties"])
    sentences, text = (types[kind.__name__]["properties"] for kind in records)
    # A null counts as absent, and neither kind of record may have the other's fields.
    for ours, theirs in ((sentences, text), (text, sentences)):
        ours["schema_version"] = {"enum": [SCHEMA_VERSION, None]}
        ours |= {name: {"type": "null"} for name in theirs if name not in ours}
    record = {
        "title": "Record",
        "description": f"What clients send, in at most {limits.MAX_RECORD_BYTES} bytes.",
        "oneOf": [types["Sentences"], types["WholeText"]],
    }
    named = (record, types["Division"], types["Report"], types["DeadLetter"])
    return {n: _inlined(s, types) for n, s in zip(_CHANNELS.values(), named, strict=True)}


def asyncapi() -> Schema:
    """The service's topics and messages, in AsyncAPI 3."""
    key = {"type": "string", "description": "The document's id, in UTF-8."}
    prefix = {"default": "textseam", "description": "The workers' --prefix."}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "textseam",
            "version": str(SCHEMA_VERSION),
            "description": "Finds the passages of a document that came from somewhere else. "
            "Send all of a document to one partition. An event may be delivered twice.",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": "localhost:9092", "protocol": "kafka"}},
        "channels": {
            channel: {
                "address": f"{{prefix}}.{channel}",
                "parameters": {"prefix": prefix},
                "messages": {message: {"$ref": f"#/components/messages/{message}"}},
            }
            for channel, message in _CHANNELS.items()
        },
        "operations": {
            f"{action}-{channel}": {"action": action, "channel": {"$ref": f"#/channels/{channel}"}}
            for channel in _CHANNELS
            for action in ["receive" if channel == "sentences" else "send"]
        },
        "components": {
            "messages": {
                name: {"name": name, "payload": schema, "bindings": {"kafka": {"key": key}}}
                for name, schema in message_schemas().items()
            }
        },
    }


def files() -> dict[Path, str]:
    """What the generated files should hold."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    documents = {f"{name}.schema.json": dialect | s for name, s in message_schemas().items()}
    return {
        Path(__file__).resolve().with_name(name): json.dumps(document, indent=2) + "\n"
        for name, document in (documents | {"asyncapi.json": asyncapi()}).items()
    }


def _inlined(node: Any, types: dict[str, Schema]) -> Any:
    if isinstance(node, list):
        return [_inlined(child, types) for child in node]
    if not isinstance(node, dict):
        return node
    return {
        name: _inlined(child, types)
        for name, child in types.get(node.get("$ref", ""), node).items()
    }


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content, "utf-8", newline="\n")
