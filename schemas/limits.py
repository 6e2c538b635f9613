"""Limits on input. Each is set above real use: PAN's longest book has 2.4 M characters."""

MAX_SENTENCE_CHARACTERS = 50_000
MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_DOCUMENT_SENTENCES = 500_000
MAX_SECTIONS = 500
DEFAULT_FALSE_ALARM_RATE = 0.05

MAX_RECORD_BYTES = 1_000_000
"""An input record's value, once decompressed."""
MAX_ID_BYTES = 4_096
MAX_RUN_CHARACTERS = 256
MAX_METADATA_BYTES = 8_192
MAX_METADATA_DEPTH = 16

MAX_WAITING_SENTENCES = 100_000
"""Sentences of one document that have arrived ahead of a gap."""
