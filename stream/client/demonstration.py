"""The work of `textseam demo`: a broker, a real worker, and two samples sent through them."""

import asyncio
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...schemas.errors import TextseamError
from .. import samples
from ..embedded import EmbeddedBroker
from ..readers import Document
from ..topics import Topics
from ..writers.json_lines import print_json
from ..writers.terminal import Terminal
from .event_loop import alongside
from .submissions import Client, Submission


async def demonstrate(model: str, rate: float, as_json: bool) -> None:
    """Show a clean essay's report, and then the events of one with a pasted paragraph."""
    terminal = Terminal()
    clean, essay = (
        Document.from_text(path.name, path.read_text("utf-8"))
        for path in (samples.CLEAN, samples.ESSAY)
    )

    async def show(submission: Submission, document: Document) -> None:
        async for event in submission.events():
            if as_json:
                print_json(event)
            else:
                terminal.show(event, document)

    with (
        tempfile.TemporaryDirectory(prefix="textseam-demo-") as folder,
        EmbeddedBroker(Topics().public) as broker,
        _worker(broker.address, model, Path(folder)) as worker,
    ):
        terminal.note(f"Started an embedded Kafka broker on {broker.address}, and a worker.")
        terminal.note("The first start after installing compiles the detector, in up to a minute.")
        async with alongside(_guard(worker, Path(folder))), Client(broker.address) as client:
            _announce(terminal, f"{clean.doc_id}, on baking bread, has nothing pasted into it.")
            await show(await client.publish(clean.doc_id, clean.text), clean)

            _announce(
                terminal,
                f"{essay.doc_id}, on bees, has a paragraph on interest rates pasted in at "
                f"{essay.locate(*samples.PASTED)}.",
            )
            terminal.note(f"Sending its {len(essay.sentences)} sentences one at a time:")
            submission = client.open(essay.doc_id)
            async with asyncio.TaskGroup() as group:
                group.create_task(show(submission, essay))
                for sentence, kind in zip(essay.sentences, essay.kinds, strict=True):
                    await submission.send(sentence, kind)
                    await asyncio.sleep(1 / rate)
                await submission.close()
        _announce(terminal, "Now try your own files: textseam detect PATH... --html report")


def _announce(terminal: Terminal, message: str) -> None:
    terminal.note("")
    terminal.note(message)


@contextmanager
def _worker(broker: str, model: str, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "textseam.stream", "worker", "--broker", broker]
    command += ["--model", model, "--state-dir", str(folder / "state"), "--http", "127.0.0.1:0"]
    # The user's settings are for a real cluster, and its password must not go to this one.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TEXTSEAM_")}
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        ) as worker,
    ):
        try:
            yield worker
        finally:
            # Nothing is worth draining, since the broker and its topics end here too.
            worker.kill()


async def _guard(worker: subprocess.Popen[bytes], folder: Path) -> None:
    while worker.poll() is None:
        await asyncio.sleep(0.2)
    lines = (folder / "log").read_text("utf-8", "replace").splitlines() or ["it gave no reason"]
    raise TextseamError(f"the worker stopped: {lines[-1].removeprefix('Error: ')}")
