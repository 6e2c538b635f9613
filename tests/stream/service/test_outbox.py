import asyncio

import pytest
from aiokafka import errors

from textseam.schemas.errors import TextseamError
from textseam.stream.service.metrics import Metrics
from textseam.stream.service.outbox import Outbox, Outgoing


def outbox_that_fails(failures, written):
    async def produce(record):
        receipt = asyncio.get_running_loop().create_future()
        if record.value == b"b" and failures:
            receipt.set_exception(failures.pop())
        else:
            written.append(record.value)
            receipt.set_result(None)
        return receipt

    outbox = Outbox(produce, Metrics())
    for value in (b"a", b"b", b"c"):
        outbox.send(Outgoing("topic", b"key", value))
    return outbox


async def test_a_failed_send_is_repeated_in_order_before_a_flush_returns():
    written = []
    outbox = outbox_that_fails([errors.NotLeaderForPartitionError()], written)
    running = asyncio.create_task(outbox.run())
    await outbox.flush()
    running.cancel()
    assert written[-3:] == [b"a", b"b", b"c"]


async def test_a_refused_record_is_an_error_and_is_never_counted_as_sent():
    outbox = outbox_that_fails([errors.TopicAuthorizationFailedError("topic")], [])
    with pytest.raises(TextseamError, match="refused a record for topic: TopicAuthorization"):
        await outbox.run()
    assert len(outbox) == 3
