"""Two model-written essays: one with a pasted paragraph, and one without."""

from pathlib import Path

ESSAY = Path(__file__).with_name("essay.txt")
CLEAN = Path(__file__).with_name("clean.txt")

PASTED = (3203, 4513)
"""The (start, end) of the paragraph on monetary policy in `ESSAY`, which is about bees."""
