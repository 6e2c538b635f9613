"""NLTK's Punkt with our parameters, for the full stops that may not end a sentence."""

import importlib
import json
import sys
from functools import cache
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

from .model_folder import SHIPPED

FILE_NAME = "punkt.json"


@cache
def parameters() -> dict[str, Any]:
    """The shipped abbreviations, sentence starters and orthographic contexts."""
    return dict(json.loads((SHIPPED / FILE_NAME).read_bytes()))


def _import_punkt() -> ModuleType:
    """Import Punkt alone. NLTK's own `__init__` loads SciPy and scikit-learn, over a second."""
    if "nltk" in sys.modules:
        return importlib.import_module("nltk.tokenize.punkt")
    try:
        for package in ("nltk", "nltk.tokenize"):
            spec = find_spec(package)
            assert spec is not None
            sys.modules[package] = module_from_spec(spec)
        return importlib.import_module("nltk.tokenize.punkt")
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]


@cache
def _tokenizer() -> Any:
    punkt = _import_punkt()
    trained = punkt.PunktParameters()
    trained.abbrev_types = set(parameters()["abbreviations"])
    trained.sent_starters = set(parameters()["starters"])
    trained.ortho_context.update(parameters()["contexts"])
    return punkt.PunktSentenceTokenizer(trained)


def ends_sentence(word: str, next_word: str) -> bool:
    """Whether a sentence ends between a word, with its full stop, and the next."""
    tokenizer = _tokenizer()
    ends = bool(tokenizer.text_contains_sentbreak(f"{word} {next_word}"))
    # Punkt's table is a defaultdict, which would keep every word that it was asked about.
    contexts = tokenizer._params.ortho_context
    while len(contexts) > len(parameters()["contexts"]):
        contexts.popitem()
    return ends
