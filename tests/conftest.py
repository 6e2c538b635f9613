import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder with `checks/` and `corpora/`, which are not part of the project."""
    folder = os.environ.get("TEXTSEAM_TEST_SHARED")
    if not folder:
        pytest.skip("TEXTSEAM_TEST_SHARED does not name a folder of checks and corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def model():
    from textseam.operators.model import load_model

    return load_model("default")
