import uuid

import pytest

from .outside import Outside


@pytest.fixture
def doc_id():
    return f"document-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="module")
def client(worker):
    """Another client of the shared worker."""
    with Outside(worker.broker, worker.prefix) as outside:
        yield outside
