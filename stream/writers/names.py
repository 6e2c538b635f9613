"""File names for what is written about each document."""

import re
from collections import Counter
from pathlib import Path

_UNSAFE = re.compile(r"[^\w .,()+=@-]")
_LONGEST_BYTES = 200


class OutputNames:
    """Gives each document a name of its own that stays inside the output folder.

    A file keeps its name without the extension, which is how PAN's scorer finds it.
    """

    def __init__(self) -> None:
        self._taken = Counter(["index"])

    def take(self, doc_id: str, path: Path | None = None) -> str:
        wanted = path.stem if path else "standard-input" if doc_id == "-" else doc_id
        safe = _UNSAFE.sub("_", wanted).encode()[:_LONGEST_BYTES].decode(errors="ignore")
        name = base = safe.strip(". ") or "document"
        # Many file systems do not tell upper case from lower.
        while self._taken[name.casefold()]:
            self._taken[base.casefold()] += 1
            name = f"{base}-{self._taken[base.casefold()]}"
        self._taken[name.casefold()] += 1
        return name
