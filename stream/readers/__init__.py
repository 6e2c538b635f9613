"""Turns the files that people have into sentences, each marked as prose, quotation or other."""

from .document import Document, Failure, split_text
from .formats import FORMATS
from .furniture import FurnitureMarker, mark_furniture
from .sources import Source, find_sources, read_documents, read_text

__all__ = [
    "FORMATS",
    "Document",
    "Failure",
    "FurnitureMarker",
    "Source",
    "find_sources",
    "mark_furniture",
    "read_documents",
    "read_text",
    "split_text",
]
