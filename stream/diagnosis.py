"""Why a broker cannot be used. aiokafka's clients only say "Unable to bootstrap"."""

from __future__ import annotations

import asyncio
import os
import socket
import ssl
from typing import TYPE_CHECKING

from aiokafka import errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest

from ..schemas.errors import TextseamError

if TYPE_CHECKING:
    from .connection import Connection

Address = tuple[str, int]

ANSWER_SECONDS = 5


async def check(connection: Connection) -> None:
    """Try the given addresses, then those that the cluster advertises, which clients go on to."""
    advertised = await _first_answer(connection, connection.addresses)
    if advertised and set(advertised).isdisjoint(connection.addresses):
        try:
            await _first_answer(connection, advertised)
        except TextseamError as error:
            raise TextseamError(
                f"{connection.broker} sends clients to its advertised.listeners, but {error}"
            ) from None


async def _first_answer(connection: Connection, addresses: list[Address]) -> list[Address]:
    attempts = [asyncio.create_task(_brokers(connection, *address)) for address in addresses]
    failures = []
    try:
        for attempt in asyncio.as_completed(attempts):
            try:
                return await attempt
            except TextseamError as error:
                failures.append(str(error))
        raise TextseamError("; ".join(sorted(set(failures))))
    finally:
        for task in attempts:
            task.cancel()
        await asyncio.gather(*attempts, return_exceptions=True)


async def _brokers(connection: Connection, host: str, port: int) -> list[Address]:
    security = connection.security()
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            link = await create_conn(host, port, client_id="textseam", **security)
            try:
                answer = await link.send(MetadataRequest([]))
            finally:
                link.close()
    except (OSError, ValueError, errors.KafkaError) as error:
        cause = _cause(connection, f"the broker at {host}:{port}", error)
        raise TextseamError(" ".join(cause.split())) from None
    return [(broker[1], broker[2]) for broker in answer.brokers]


def _cause(connection: Connection, broker: str, error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"bad certificate from {broker}: {error.verify_message.rstrip('.')} (--tls-ca)"
        case errors.SaslAuthenticationFailed():
            user = connection.sasl_username
            return f"authentication failed: {broker} refused the user {user!r} or its password"
        case errors.UnsupportedSaslMechanismError():
            return f"{broker} does not offer {connection.sasl_mechanism} (--sasl-mechanism)"
        case errors.IllegalSaslStateError():
            return f"{broker} does not use SASL: leave out --sasl-username"
        case socket.gaierror():
            return f"cannot reach {broker}: its name does not resolve"
        case TimeoutError():
            return f"cannot reach {broker}: no answer in {ANSWER_SECONDS} seconds"
        case ssl.SSLError() | ConnectionResetError() if connection.uses_tls:
            return f"the TLS handshake with {broker} failed: if it does not use TLS, give --no-tls"
        case OSError():
            return f"cannot reach {broker}: {os.strerror(error.errno) if error.errno else error}"
    if not connection.uses_tls:
        needs = "TLS (--tls)"
    else:
        needs = "another client certificate" if connection.tls_cert else "a client certificate"
    if not connection.sasl_username:
        needs += " or a user and password (--sasl-username)"
    return f"{broker} closed the connection: it may need {needs}"
