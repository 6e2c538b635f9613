"""The error that users are meant to see."""


class TextseamError(Exception):
    """A problem that the user can put right. Its message is one line that names the cause."""
