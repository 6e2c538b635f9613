"""The client of a running service, and the work of publish, watch, replay and demo."""

from .submissions import Client, Submission

__all__ = ["Client", "Submission"]
