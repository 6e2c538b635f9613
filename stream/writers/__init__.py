"""Shows what was found: on the terminal, as JSON lines, and as HTML pages."""
