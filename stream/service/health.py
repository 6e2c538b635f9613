"""`/healthz`, `/readyz` and `/metrics`."""

import errno
import os
from typing import Protocol

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ...schemas.errors import TextseamError
from .metrics import Metrics
from .settings import DEFAULT_HTTP


class Watched(Protocol):
    @property
    def ready(self) -> bool: ...

    def measure(self) -> None: ...


class Health:
    """Answers from the worker's own event loop, so an answer to `/healthz` means that it turns."""

    def __init__(self, metrics: Metrics) -> None:
        self.service: Watched | None = None
        self._metrics = metrics

    async def listen(self, address: tuple[str, int] | None) -> str:
        """Serve, and say where. A second worker on a machine leaves the default to the first."""
        pages = web.Application()
        pages.router.add_get("/healthz", self._alive)
        pages.router.add_get("/readyz", self._ready)
        pages.router.add_get("/metrics", self._measure)
        runner = web.AppRunner(pages, access_log=None)
        await runner.setup()
        host, port = address or DEFAULT_HTTP
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            if address is not None or error.errno != errno.EADDRINUSE:
                cause = (
                    os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
                )
                raise TextseamError(f"cannot listen on {host}:{port}: {cause}") from error
            await web.TCPSite(runner, host, 0).start()
        return f"{host}:{runner.addresses[0][1]}"

    async def _alive(self, _: web.Request) -> web.Response:
        return web.Response(text="alive\n")

    async def _ready(self, _: web.Request) -> web.Response:
        if self.service and self.service.ready:
            return web.Response(text="ready\n")
        return web.Response(text="not ready\n", status=503)

    async def _measure(self, _: web.Request) -> web.Response:
        if self.service:
            self.service.measure()
        body = generate_latest(self._metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})
