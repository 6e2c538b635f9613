"""Model folders: where the shipped one lies, and the manifest that names and versions each."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..schemas.errors import TextseamError

SHIPPED = Path(__file__).parent / "trained"
MANIFEST = "model.json"
FORMAT_VERSION = 1


def write_manifest(folder: Path, recipe: str, files: Iterable[Path], **settings: Any) -> None:
    """Finish a folder. The model's name is its recipe and a digest of its files and settings."""
    digest = hashlib.blake2b(json.dumps(settings, sort_keys=True).encode(), digest_size=4)
    for file in sorted(files):
        digest.update(file.read_bytes())
    name = f"{recipe}-{digest.hexdigest()}"
    manifest = {"format_version": FORMAT_VERSION, "recipe": recipe, "name": name, **settings}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    """The `recipe`, `name` and settings of the model in a folder."""
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise TextseamError(
            f"{folder} is not default, paper, or a folder with a readable {MANIFEST}"
        ) from error
    if manifest.get("format_version") != FORMAT_VERSION:
        raise TextseamError(
            f"{folder} has model format {manifest.get('format_version')!r}, "
            f"and this release reads format {FORMAT_VERSION}"
        )
    return manifest
