"""The worker's local copy of the journal, which keeps open documents' text out of memory."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ...schemas.errors import TextseamError


class Store:
    """Values by key, in a file that has no name.

    The file is unlinked once it is open, so however the worker ends it leaves no text behind, and
    several workers can share a folder. Kafka holds the copy that counts.
    """

    def __init__(self, folder: Path | None = None) -> None:
        try:
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            handle, path = tempfile.mkstemp(prefix="textseam-", dir=folder)
        except OSError as error:
            problem = f"cannot write to the state folder {folder}: {error.strerror}"
            raise TextseamError(problem) from error
        os.close(handle)
        self._database = sqlite3.connect(path)
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA auto_vacuum = FULL;
            PRAGMA secure_delete = ON;
            CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB);
            """
        )
        Path(path).unlink()

    def get(self, key: bytes) -> bytes:
        query = "SELECT value FROM entries WHERE key = ?"
        value: bytes = self._database.execute(query, (key,)).fetchone()[0]
        return value

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        with self._database:
            self._database.executemany("REPLACE INTO entries VALUES (?, ?)", entries)

    def delete(self, keys: Iterable[bytes]) -> None:
        with self._database:
            self._database.executemany("DELETE FROM entries WHERE key = ?", zip(keys))

    @property
    def nbytes(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._database.execute(query).fetchone()[0])

    def close(self) -> None:
        self._database.close()
