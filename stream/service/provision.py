"""Creates the topics that are missing, and checks those that exist."""

import asyncio
import contextlib
import logging

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from ...schemas.errors import TextseamError
from ..connection import Connection
from .settings import ServiceTopics, Settings

log = logging.getLogger(__name__)

WAIT_SECONDS = 60


def topic_configs(topics: ServiceTopics, settings: Settings) -> dict[str, dict[str, str]]:
    """Kafka removes whole segments, and never the newest, so each topic also rolls its own."""

    def expiring(seconds: int) -> dict[str, object]:
        roll = max(1000, seconds * 1000 // 7)
        return {"cleanup.policy": "delete", "retention.ms": seconds * 1000, "segment.ms": roll}

    configs = {topic: expiring(settings.topic_retention) for topic in topics.public}
    configs[topics.closed] = expiring(24 * 3600)
    configs[topics.state] = {
        "cleanup.policy": "compact",
        "segment.ms": settings.text_retention * 1000,
        "max.compaction.lag.ms": settings.text_retention * 1000,
        "min.compaction.lag.ms": 0,
        "delete.retention.ms": 3600 * 1000,
        # A new owner reads the whole partition, so little of it may be left uncompacted.
        "segment.bytes": 16 * 2**20,
        "min.cleanable.dirty.ratio": 0.2,
    }
    for topic in (topics.state, *topics.outputs):
        configs[topic]["max.message.bytes"] = 2**20 + 12
    return {
        topic: {name: str(value) for name, value in config.items()}
        for topic, config in configs.items()
    }


async def provision(connection: Connection, settings: Settings) -> None:
    topics = ServiceTopics(connection.prefix)
    admin = AIOKafkaAdminClient(**connection.aiokafka(), client_id="textseam")
    try:
        async with asyncio.timeout(WAIT_SECONDS):
            await admin.start()
            configs = topic_configs(topics, settings)
            if str((await admin.describe_cluster())["cluster_id"]).startswith("mockCluster"):
                # The embedded broker has no admin requests. It makes the topics it is asked about.
                await admin.describe_topics(list(configs))
                return
            await _create(admin, configs, [topics.sentences], settings.partitions, settings)
            count = (await _partition_counts(admin))[topics.sentences]
            await _create(admin, configs, list(configs), count, settings)
            await _match_partitions(admin, topics)
            await _check_state(admin, topics.state, configs[topics.state])
    except (errors.KafkaError, TimeoutError) as error:
        cause = str(error) or "the broker did not answer in time"
        raise TextseamError(f"cannot set up the topics of {topics.prefix}: {cause}") from error
    finally:
        await admin.close()


async def _partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Asking about a topic by name would let some brokers create it, with their own settings.
    described = await admin.describe_topics()
    return {topic["topic"]: len(topic["partitions"]) for topic in described if topic["partitions"]}


async def _create(
    admin: AIOKafkaAdminClient,
    configs: dict[str, dict[str, str]],
    names: list[str],
    partitions: int,
    settings: Settings,
) -> None:
    existing = await _partition_counts(admin)
    wanted = [NewTopic(n, partitions, 1, None, configs[n]) for n in names if n not in existing]
    for topic in wanted:
        # Set here because the constructor refuses -1, which asks for the broker's default.
        topic.replication_factor = settings.replication_factor or -1
    for name, code, message in (await admin.create_topics(wanted)).topic_errors if wanted else ():
        if code not in (0, errors.TopicAlreadyExistsError.errno):
            cause = message or errors.for_code(code).__name__
            raise TextseamError(f"cannot create the topic {name}: {cause}")
    while not set(names) <= (await _partition_counts(admin)).keys():
        await asyncio.sleep(0.1)


async def _match_partitions(admin: AIOKafkaAdminClient, topics: ServiceTopics) -> None:
    for topic in (topics.closed, topics.state):
        while (counts := await _partition_counts(admin))[topic] != counts[topics.sentences]:
            if counts[topic] > counts[topics.sentences]:
                raise TextseamError(
                    f"{topic} has {counts[topic]} partitions, but {topics.sentences} has only "
                    f"{counts[topics.sentences]}: they must have the same number"
                )
            with contextlib.suppress(errors.InvalidPartitionsError):  # Another worker was first.
                await admin.create_partitions({topic: NewPartitions(counts[topics.sentences])})
            await asyncio.sleep(0.2)


async def _check_state(admin: AIOKafkaAdminClient, topic: str, wanted: dict[str, str]) -> None:
    (answer,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    actual = {name: value for name, value, *_ in answer.resources[0][-1]}
    if actual.get("cleanup.policy", "compact") != "compact":
        raise TextseamError(
            f"{topic} must have cleanup.policy=compact, or open documents would be deleted"
        )
    for name in ("segment.ms", "max.compaction.lag.ms"):
        if actual.get(name) != wanted[name]:
            fields = {"topic": topic, "setting": name, "value": actual.get(name)}
            log.warning("an existing topic overrides --text-retention", extra={"fields": fields})
