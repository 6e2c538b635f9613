"""How every command reaches Kafka: the address, TLS and SASL, and why a connection failed."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ..schemas.errors import TextseamError
from .options import Command, option
from .topics import DEFAULT_PREFIX, Topics

if TYPE_CHECKING:
    import ssl

MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
PASSWORD_VARIABLE = "TEXTSEAM_SASL_PASSWORD"
KEY_PASSWORD_VARIABLE = "TEXTSEAM_TLS_KEY_PASSWORD"

_ADDRESS = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+))(?::([0-9]{1,5}))?")


@dataclass(frozen=True)
class Connection:
    """A cluster and the service's prefix on it.

    `broker` is `HOST:PORT`, or several with commas between them. Unless `tls` says otherwise, TLS
    is on whenever a certificate or a user name is given, so no password travels in the clear.
    """

    broker: str
    prefix: str = DEFAULT_PREFIX
    tls: bool | None = None
    tls_ca: Path | str | None = None
    tls_cert: Path | str | None = None
    tls_key: Path | str | None = None
    tls_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _ = self.addresses, self.topics
        if self.sasl_mechanism not in MECHANISMS:
            raise TextseamError(f"the SASL mechanism must be one of {', '.join(MECHANISMS)}")
        if self.sasl_username and not self.sasl_password:
            raise TextseamError(
                f"SASL needs a password: set {PASSWORD_VARIABLE} or give --sasl-password-file"
            )
        if self.sasl_password and not self.sasl_username:
            raise TextseamError("a SASL password is set, but --sasl-username is not")
        if self.tls_key and not self.tls_cert:
            raise TextseamError("--tls-key needs --tls-cert")
        if self.tls is False and (self.tls_ca or self.tls_cert):
            raise TextseamError("--no-tls contradicts --tls-ca and --tls-cert")

    @property
    def topics(self) -> Topics:
        return Topics(self.prefix)

    @property
    def addresses(self) -> list[tuple[str, int]]:
        addresses = []
        for address in self.broker.split(","):
            match = _ADDRESS.fullmatch(address.strip())
            if not match or not 0 < int(match[3] or 9092) < 65536:
                # The value is not repeated, since it may be a URL with a password in it.
                raise TextseamError("the broker must be HOST:PORT, or several joined by commas")
            addresses.append((match[1] or match[2], int(match[3] or 9092)))
        return addresses

    @property
    def servers(self) -> list[str]:
        return [f"[{h}]:{port}" if ":" in h else f"{h}:{port}" for h, port in self.addresses]

    @property
    def uses_tls(self) -> bool:
        implied = bool(self.tls_ca or self.tls_cert or self.sasl_username)
        return implied if self.tls is None else self.tls

    @functools.cached_property
    def ssl_context(self) -> ssl.SSLContext | None:
        """Verifies the broker's certificate and its host name."""
        if not self.uses_tls:
            return None
        import ssl

        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
        except OSError as error:
            problem = f"cannot load the CA certificate {self.tls_ca}: {error.strerror}"
            raise TextseamError(problem) from error
        if self.tls_cert:
            try:
                # With no password at all, OpenSSL would stop and ask for one on the terminal.
                context.load_cert_chain(self.tls_cert, self.tls_key, self.tls_key_password or "")
            except OSError as error:
                raise TextseamError(
                    f"cannot load the client certificate {self.tls_cert} and its key: "
                    f"{error.strerror} (an encrypted key needs {KEY_PASSWORD_VARIABLE})"
                ) from error
        return context

    def security(self) -> dict[str, Any]:
        """aiokafka's TLS and SASL arguments. They hold the password, so never log them."""
        if not self.sasl_username:
            protocol = "SSL" if self.uses_tls else "PLAINTEXT"
            return {"security_protocol": protocol, "ssl_context": self.ssl_context}
        return {
            "security_protocol": "SASL_SSL" if self.uses_tls else "SASL_PLAINTEXT",
            "ssl_context": self.ssl_context,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    def aiokafka(self) -> dict[str, Any]:
        """Arguments for aiokafka's producer, consumer or admin client."""
        return {"bootstrap_servers": self.servers, **self.security()}

    def faust(self) -> dict[str, Any]:
        """Arguments for `faust.App`."""
        from faust.auth import SASLCredentials, SSLCredentials

        settings: dict[str, Any] = {"broker": [f"kafka://{server}" for server in self.servers]}
        if self.sasl_username:
            settings["broker_credentials"] = SASLCredentials(
                username=self.sasl_username,
                password=self.sasl_password,
                ssl_context=self.ssl_context,
                mechanism=self.sasl_mechanism,
            )
        elif self.ssl_context:
            settings["broker_credentials"] = SSLCredentials(self.ssl_context)
        return settings

    async def check(self) -> None:
        """Reach a broker and log in, or raise within ten seconds with one line that says why."""
        from .diagnosis import check

        await check(self)


def connection_options(required: bool = True) -> Callable[[Command], Command]:
    """Give a command these options, as one argument `connection` (None with no `--broker`)."""
    file = click.Path(exists=True, dir_okay=False, path_type=Path)
    options: list[Callable[[Any], Any]] = [
        option("--broker", required=required, metavar="HOST:PORT", help="Kafka; commas join more."),
        option("--prefix", default=DEFAULT_PREFIX, help="Begins the name of every topic."),
        option("--tls/--no-tls", default=None, help="By default on with a certificate or SASL."),
        option("--tls-ca", type=file, help="Authority to trust in place of the system's, as PEM."),
        option("--tls-cert", type=file, help="Client certificate, as PEM."),
        option("--tls-key", type=file, help=f"Its key; if encrypted, set {KEY_PASSWORD_VARIABLE}."),
        option(
            "--sasl-mechanism",
            type=click.Choice(MECHANISMS, case_sensitive=False),
            default="PLAIN",
            metavar="NAME",
            help=", ".join(MECHANISMS) + ".",
        ),
        option("--sasl-username", help="Log in with SASL as this user."),
        option("--sasl-password-file", type=file, help=f"Or set {PASSWORD_VARIABLE}."),
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def connected(*arguments: Any, sasl_password_file: Path | None, **named: Any) -> Any:
            given = {f.name: named.pop(f.name) for f in fields(Connection) if f.name in named}
            connection = None
            if given["broker"] is not None:
                connection = Connection(
                    **given,
                    sasl_password=_password(sasl_password_file),
                    tls_key_password=os.environ.get(KEY_PASSWORD_VARIABLE),
                )
            return command(*arguments, connection=connection, **named)

        for add in reversed(options):
            add(connected)
        return cast(Command, connected)

    return decorate


def _password(file: Path | None) -> str | None:
    if file is None:
        return os.environ.get(PASSWORD_VARIABLE)
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeDecodeError):
        raise TextseamError(f"cannot read the password file {file} as UTF-8 text") from None
