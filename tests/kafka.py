"""Apache Kafka and textseam workers as child processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

PROMPT_CLEANING = {
    "log.retention.check.interval.ms": 1000,
    "log.cleaner.backoff.ms": 1000,
    "log.initial.task.delay.ms": 1000,
    "log.segment.delete.delay.ms": 100,
    "log.cleaner.dedupe.buffer.size": 8_000_000,
}
"""Broker settings under which retention and compaction take effect within seconds."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, what, timeout=120.0, pause=0.1):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:.0f} s for {what}")
        time.sleep(pause)
    return value


def kafka_libraries():
    """The folder of Kafka's jars under KAFKA_HOME, or None."""
    home = os.environ.get("KAFKA_HOME")
    return Path(home, "libs") if home and Path(home, "libs").is_dir() else None


class Kafka:
    """One Apache Kafka node. It can be killed, and started again on the same folder and port."""

    def __init__(self, folder, settings=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "data"
        self.address = f"127.0.0.1:{free_port()}"
        self.process = None
        controller = f"127.0.0.1:{free_port()}"
        properties = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "log.dirs": self.data,
            "listeners": f"CLIENT://{self.address},CONTROLLER://{controller}",
            "listener.security.protocol.map": "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "CLIENT",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
            "auto.create.topics.enable": "false",
        } | (settings or {})
        self._properties = self.folder / "server.properties"
        self._properties.write_text("".join(f"{k}={v}\n" for k, v in properties.items()))

    def start(self):
        java = [
            *("java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
            *("-Djava.net.preferIPv4Stack=true", "-Dlog4j2.level=INFO"),
            *("-cp", f"{kafka_libraries()}/*"),
        ]
        if not self.data.exists():
            storage = ["kafka.tools.StorageTool", "format", "--config", self._properties]
            cluster = ["--cluster-id", "dGV4dHNlYW0tdGVzdHMtMQ"]
            subprocess.run([*java, *storage, *cluster], check=True, capture_output=True)
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*java, "kafka.Kafka", self._properties], stdout=output, stderr=subprocess.STDOUT
            )

        def serving():
            assert self.process.poll() is None, f"Kafka did not start:\n{log.read_text()[-2000:]}"
            return "Kafka Server started" in log.read_text()

        try:
            wait_until(serving, "Kafka to start", 240)
        except BaseException:
            self.kill()
            raise
        return self

    def holds(self, text, topic):
        """Whether some bytes are anywhere in a topic's files."""
        try:
            return any(text in path.read_bytes() for path in self.data.glob(f"{topic}-*/*.log*"))
        except FileNotFoundError:  # The cleaner has just replaced a segment.
            return self.holds(text, topic)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Worker:
    """`textseam worker`, with its log in a file. `command` stands in for `textseam`."""

    def __init__(self, broker, prefix, folder, *options, env=None, command=None):
        self.broker, self.prefix, self.folder = broker, prefix, Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.state = self.folder / "state"
        self.http = f"127.0.0.1:{free_port()}"
        self.options = [str(option) for option in options]
        self.process = None
        self._env = env or {}
        self._command = command or [sys.executable, "-m", "textseam.stream"]

    def start(self, wait=True):
        arguments = ["worker", "--broker", self.broker, "--prefix", self.prefix]
        arguments += ["--state-dir", self.state, "--http", self.http, *self.options]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, *arguments], stdout=log, stderr=log, env=os.environ | self._env
            )
        if wait:
            self.wait_until_ready()
        return self

    def wait_until_ready(self):
        def ready():
            assert self.running, f"the worker exited:\n{self.log[-3000:]}"
            return self.get("/readyz")[0] == 200

        try:
            wait_until(ready, "the worker to be ready", 240)
        except BaseException:
            self.kill()
            raise

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def get(self, path):
        """The status and body of one of the worker's pages. The status is 0 if nothing answers."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://{self.http}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return 0, ""

    def metric(self, name):
        """One sample of a metric, or the sum of them all if `name` has no labels."""
        samples = (line.rsplit(" ", 1) for line in self.get("/metrics")[1].splitlines())
        return sum(float(value) for key, value in samples if name in (key, key.split("{")[0]))

    def stop(self, timeout=30):
        """Send SIGTERM and return the exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(timeout)

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
