"""Runs the `sh` and `python` blocks of the manual, in order, in a scratch folder.

`localhost:9092` becomes a live broker with a worker. Commands that install are not run.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kafka import Worker, wait_until
from tests.stream.conftest import new_prefix
from tests.stream.corpus import COMMAND, spawn, write_corpus
from textseam.stream.samples import ESSAY

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "docs/quick-start.md", "docs/messages.md", "docs/api.md"]
INSTALLING = re.compile(r"(git clone|cd|pip|make|python3? -m (venv|pip)|source|\.) ")
ENDLESS = re.compile(r"textseam (worker|watch) ")


def blocks(page, language, broker):
    text = (ROOT / page).read_text("utf-8").replace("localhost:9092", broker)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def pages_with(language):
    return [page for page in PAGES if (ROOT / page).exists() and blocks(page, language, "")]


@pytest.fixture(scope="module")
def service(broker, tmp_path_factory):
    with Worker(broker, "textseam", tmp_path_factory.mktemp("docs-worker")):
        yield broker


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ESSAY.parent, tmp_path / "stream" / "samples")
    shutil.copytree(ESSAY.parent, tmp_path / "essays")
    shutil.copy(ESSAY, tmp_path)
    write_corpus(tmp_path / "corpus")
    return tmp_path


def run(command, folder):
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()[-3000:]
    return result.stdout


def check_that_it_stays_up(line, folder):
    # A prefix of its own keeps a second worker out of the first one's group.
    env = {"TEXTSEAM_PREFIX": new_prefix()} if line.startswith("textseam worker") else {}
    log = folder / "log"
    arguments = [word for word in shlex.split(line, comments=True)[1:] if word != "&"]
    with log.open("w") as errors, spawn(*arguments, cwd=folder, env=env, stderr=errors) as process:
        try:
            wait_until(lambda: log.read_text() or process.poll() is not None, "a first message")
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
        finally:
            process.terminate()
    assert process.returncode == 0, log.read_text()


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_work(page, service, folder):
    lines = "".join(blocks(page, "sh", service)).replace("\\\n", " ").splitlines()
    if any(line.startswith("kcat") for line in lines) and not shutil.which("kcat"):
        pytest.skip("kcat is not installed")
    script = [f'textseam() {{ {shlex.join(COMMAND)} "$@"; }}', "export TEXTSEAM_RATE=5000"]
    for line in lines:
        if target := re.match(r"make (\w+)", line):
            assert re.search(rf"^{target[1]}:", (ROOT / "Makefile").read_text(), re.M)
        elif ENDLESS.match(line):
            check_that_it_stays_up(line, folder)
        elif not INSTALLING.match(line):
            script.append(line)
    run(["bash", "-euxo", "pipefail", "-c", os.linesep.join(script)], folder)


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_code_works(page, service, folder):
    assert run([sys.executable, "-c", "\n".join(blocks(page, "python", service))], folder)


@pytest.mark.parametrize("page", [*PAGES, "docs/deploy.md"])
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", (ROOT / page).read_text("utf-8"))
    assert targets
    assert [t for t in targets if not ((ROOT / page).parent / t).exists()] == []
