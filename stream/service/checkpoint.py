"""The delivery guarantee: what has to be in Kafka before an input offset is committed."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from faust.types import TP

from .outbox import Outbox
from .partition import Partition


async def checkpoint(
    partitions: Sequence[Partition],
    outbox: Outbox,
    commit: Callable[[Mapping[TP, int]], Awaitable[bool]],
) -> bool:
    """Make the partitions' present state the one that their next owner starts from.

    A worker may die, or lose its partitions, between any two steps. This must not be cancelled or
    run twice at once, since a later cut builds on this one's entries.
    """
    # 1. Cut each ledger at its position in the input, all in one instant.
    cuts = [partition.journal.cut(partition.positions[partition.input]) for partition in partitions]
    offsets = {tp: at for partition in partitions for tp, at in partition.positions.items()}

    # 2. Wait for the events so far, since the entries say that they have been sent.
    await outbox.flush()

    # 3. Write the entries. Until step 4 a reader ignores them, and repeats the work.
    for partition, cut in zip(partitions, cuts, strict=True):
        for key, value in cut.entries:
            outbox.send(partition.entry(key, value))
    await outbox.flush()

    # 4. Commit. The broker refuses if another worker may have had the partitions.
    if not await commit(offsets):
        return False

    # 5. Delete the entries that the committed state does not need: closed documents' text.
    for partition, cut in zip(partitions, cuts, strict=True):
        for key in cut.garbage:
            outbox.send(partition.entry(key, None))
        partition.journal.deleted(cut.garbage)
    return True
