"""TLS and SASL for every command, and the errors of a broker that cannot be used."""

import json
import socket
import time
from types import SimpleNamespace

import pytest
import trustme
from confluent_kafka import admin

from tests.kafka import Kafka, Worker, free_port, wait_until
from tests.stream.corpus import events, invoke, spawn, write_corpus
from textseam.stream.api import Connection, TextseamError
from textseam.stream.samples import CLEAN

PASSWORD = "plain-s3cret"
SCRAM_PASSWORD = "scram s3cret"
LOGIN = "org.apache.kafka.common.security.{}LoginModule required {};"


@pytest.fixture(scope="module")
def secure(needs_kafka, tmp_path_factory):
    """A node with listeners for SASL over TLS, client certificates, SASL alone, and none."""
    folder = tmp_path_factory.mktemp("secure")
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other-ca.pem")
    for name, identity in (("broker", "127.0.0.1"), ("client", "editor@example.org")):
        issued = authority.issue_cert(identity, key_type=trustme.KeyType.RSA)
        (folder / f"{name}.pem").write_bytes(pkcs8(issued) + issued.cert_chain_pems[0].bytes())
    (folder / "password").write_text(SCRAM_PASSWORD + "\n")

    protocols = {"SASL": "SASL_SSL", "MUTUAL": "SSL", "BARE": "SASL_PLAINTEXT"}
    protocols |= {"CLIENT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"}
    at = {name: f"127.0.0.1:{free_port()}" for name in protocols}
    settings = {
        "listeners": ",".join(f"{name}://{at[name]}" for name in protocols),
        "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
        "controller.quorum.voters": f"1@{at['CONTROLLER']}",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    }
    for name in ("sasl.plain", "bare.plain", "sasl.scram-sha-256", "sasl.scram-sha-512"):
        module = (
            ("plain.Plain", f'user_editor="{PASSWORD}"') if "plain" in name else ("scram.Scram", "")
        )
        settings[f"listener.name.{name}.sasl.jaas.config"] = LOGIN.format(*module)
    with Kafka(folder / "kafka", settings):
        client = admin.AdminClient({"bootstrap.servers": at["CLIENT"]})
        for mechanism in (admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512):
            info = admin.ScramCredentialInfo(mechanism, 4096)
            user = admin.UserScramCredentialUpsertion("editor", info, SCRAM_PASSWORD.encode())
            altered = client.alter_user_scram_credentials([user])
            altered["editor"].result(60)
        wait_until(lambda: scram_mechanisms(client) == 2, "the SCRAM users")
        yield SimpleNamespace(at=at, folder=folder)


def pkcs8(issued):
    """The only form of key that Kafka reads."""
    from cryptography.hazmat.primitives import serialization as s

    key = s.load_pem_private_key(issued.private_key_pem.bytes(), None)
    return key.private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption())


def scram_mechanisms(client):
    users = client.describe_user_scram_credentials().result(60)
    return sum(len(user.scram_credential_infos) for user in users.values())


def environment(secure, way, **changes):
    sasl = {"broker": secure.at["SASL"], "tls_ca": secure.folder / "ca.pem"}
    scram = sasl | {"sasl_username": "editor", "sasl_password_file": secure.folder / "password"}
    plain = {"sasl_username": "editor", "sasl_password": PASSWORD}
    settings = {
        "plain": sasl | plain,
        "scram-256": scram | {"sasl_mechanism": "SCRAM-SHA-256"},
        "scram-512": scram | {"sasl_mechanism": "SCRAM-SHA-512"},
        "mutual": sasl | {"broker": secure.at["MUTUAL"], "tls_cert": secure.folder / "client.pem"},
        "no-tls": plain | {"broker": secure.at["BARE"], "tls": "false"},
    }[way] | changes
    return {f"TEXTSEAM_{name.upper()}": str(v) for name, v in settings.items() if v is not None}


@pytest.mark.parametrize("way", ["plain", "scram-512"])
def test_every_command_works_over_tls(secure, way, prefix, tmp_path):
    env = environment(secure, way, prefix=prefix)
    with Worker(env["TEXTSEAM_BROKER"], prefix, tmp_path / "worker", env=env) as worker:
        published = invoke("publish", CLEAN, "--wait", "--json", env=env)
        with spawn("watch", "--from-beginning", "--json", env=env) as watch:
            watched = next(e for e in map(json.loads, watch.stdout) if e["type"] == "report")
            watch.terminate()
        replayed = invoke("replay", write_corpus(tmp_path / "corpus"), "--json", env=env)
        assert watched == events(published.stdout)[-1]
        assert json.loads(replayed.stdout)["documents"] == 4
        assert "s3cret" not in worker.log + worker.get("/metrics")[1] + published.output


@pytest.mark.parametrize("way", ["scram-256", "mutual", "no-tls"])
def test_the_other_ways_to_log_in_work(secure, way, prefix):
    client = admin.AdminClient({"bootstrap.servers": secure.at["CLIENT"]})
    created = client.create_topics([admin.NewTopic(f"{prefix}.sentences", 1)])
    created[f"{prefix}.sentences"].result(60)
    result = invoke("publish", CLEAN, env=environment(secure, way, prefix=prefix))
    assert (result.exit_code, result.stderr[:20]) == (0, "Published 1 document")


@pytest.fixture(params=["worker", "publish", "watch", "replay"])
def command(request, tmp_path):
    arguments = {"publish": [CLEAN], "replay": [write_corpus(tmp_path)]}
    return [request.param, *arguments.get(request.param, [])]


def refusal(command, env):
    started = time.monotonic()
    process = spawn(*command, env=env)
    output, errors = process.communicate()
    assert time.monotonic() - started < 15
    assert (process.returncode, output, errors.count(b"\n")) == (1, b"", 1), errors
    assert b"s3cret" not in errors
    return errors.decode()


def test_an_unreachable_broker_is_named(command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        message = refusal(command, {"TEXTSEAM_BROKER": address})
    assert f"cannot reach the broker at {address}" in message


def test_a_broker_that_never_answers_is_named():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "no answer" in refusal(["watch"], {"TEXTSEAM_BROKER": address})


def test_a_wrong_password_is_named(secure, command):
    env = environment(secure, "plain", sasl_password="wrong-s3cret")
    assert "authentication failed" in refusal(command, env)


def test_a_bad_certificate_is_named(secure, command):
    env = environment(secure, "plain", tls_ca=secure.folder / "other-ca.pem")
    assert "bad certificate" in refusal(command, env)


def test_other_mistakes_are_told_apart(secure):
    at, anonymous = secure.at, {"sasl_username": None, "sasl_password": None}
    mistakes = [
        ("scram-512", {"sasl_username": "stranger"}, "authentication failed"),
        ("plain", {"broker": at["SASL"].replace("127.0.0.1", "localhost")}, "Hostname mismatch"),
        ("plain", {"tls_ca": None}, "bad certificate"),
        ("plain", {"tls_ca": secure.folder / "password"}, "cannot load the CA"),
        ("plain", anonymous, "a user and password"),
        ("plain", anonymous | {"tls_ca": None}, "may need TLS"),
        ("mutual", {"tls_cert": None}, "client certificate"),
        ("no-tls", {"tls": None}, "give --no-tls"),
        ("no-tls", {"sasl_mechanism": "SCRAM-SHA-256"}, "does not offer SCRAM-SHA-256"),
        ("no-tls", {"broker": at["CLIENT"]}, "does not use SASL"),
    ]
    for way, changes, cause in mistakes:
        result = invoke("publish", CLEAN, env=environment(secure, way, **changes))
        assert result.exit_code == 1 and cause in result.stderr, (changes, result.stderr)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"broker": "kafka://user:s3cret@host:9092"}, "HOST:PORT"),
        ({"broker": "host:99999"}, "HOST:PORT"),
        ({"prefix": "two words"}, "prefix"),
        ({"sasl_username": "editor"}, "needs a password"),
        ({"sasl_password": "s3cret"}, "--sasl-username"),
        ({"tls": False, "tls_ca": "ca.pem"}, "contradicts"),
    ],
)
def test_impossible_settings_are_refused_without_showing_a_secret(settings, cause):
    with pytest.raises(TextseamError, match=cause) as refused:
        Connection(**{"broker": "host"} | settings)
    assert "s3cret" not in str(refused.value)


def test_a_password_is_never_shown_and_travels_in_tls_by_default():
    connection = Connection("a, [::1]:9093", sasl_username="editor", sasl_password="s3cret")
    assert "s3cret" not in repr(connection) + repr(connection.faust())
    assert connection.aiokafka()["security_protocol"] == "SASL_SSL"
    assert connection.aiokafka()["bootstrap_servers"] == ["a:9092", "[::1]:9093"]
