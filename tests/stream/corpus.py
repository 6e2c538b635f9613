"""A small PAN corpus made of the samples, and ways to run the command line."""

import json
import os
import subprocess
import sys

from click.testing import CliRunner

from textseam.stream.cli import main
from textseam.stream.samples import CLEAN, ESSAY, PASTED

COMMAND = [sys.executable, "-m", "textseam.stream"]


def write_labelled(folder, name, text, cases=(), feature="plagiarism"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode("utf-8-sig"))
    features = "".join(
        f'<feature name="{feature}" type="far" this_offset="{a}" this_length="{b - a}"/>'
        for a, b in cases
    )
    about = '<feature name="about" authors="Nobody"/>'
    labels = f'<document reference="{name}.txt">{about}{features}</document>'
    (folder / f"{name}.xml").write_bytes(labels.encode("utf-8-sig"))


def write_corpus(folder):
    """Four documents, one with a heading, a reference list and CRLF, and one empty."""
    essay, clean = ESSAY.read_text("utf-8"), CLEAN.read_text("utf-8")
    write_labelled(folder / "part1", "essay", essay, [PASTED])
    write_labelled(folder / "part1", "clean", clean)
    references = "\nReferences\n\nGrain, A. (1999). Loaves. London: Crumb Press.\n"
    write_labelled(
        folder / "part2", "dressed", f"Bread\n\n{clean}{references}".replace("\n", "\r\n")
    )
    write_labelled(folder / "part2", "empty", "")
    return folder


def invoke(*arguments, **settings):
    """Run a command in this process."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **settings)


def spawn(*arguments, env=None, **settings):
    """Start a command as a process of its own, with its output piped."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | settings)


def events(output):
    return [json.loads(line) for line in output.splitlines()]


def findings(some_events):
    """Events without what differs between two runs of one text."""
    names = ("doc_id", "run", "event_id")
    return [{k: v for k, v in event.items() if k not in names} for event in some_events]
