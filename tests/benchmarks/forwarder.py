"""The worker's peer: a Faust agent that only forwards. Arguments: broker, source, target."""

import asyncio
import sys

import faust


async def main(broker, source, target):
    app = faust.App(
        f"{source}.forwarder",
        broker=f"kafka://{broker}",
        loop=asyncio.get_running_loop(),
        key_serializer="raw",
        value_serializer="raw",
        producer_linger=0.01,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    output = app.topic(target)

    @app.agent(app.topic(source))
    async def forward(stream):
        async for key, value in stream.items():
            await output.send(key=key, value=value)

    await app.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
