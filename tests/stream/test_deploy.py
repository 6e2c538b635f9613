"""The deployment files name only what a worker really has."""

import re
from pathlib import Path

import yaml

from textseam.stream.commands.worker import worker as worker_command

ROOT = Path(__file__).parents[2]


def read(name):
    return (ROOT / "deploy" / name).read_text("utf-8")


def test_every_setting_is_an_option_of_the_worker():
    files = read("Dockerfile") + read("compose.yaml") + read("kubernetes/kustomization.yaml")
    used = set(re.findall(r"TEXTSEAM_\w+", files))
    assert used and used <= {option.envvar for option in worker_command.params}


def test_alerts_and_dashboard_use_metrics_that_a_worker_serves(worker):
    served = set(re.findall(r"^\w+", worker.get("/metrics")[1], re.M))
    queries = read("prometheus/alerts.yml") + read("grafana/dashboard.json")
    used = set(re.findall(r"\btextseam_\w+", queries))
    assert used and used <= served


def test_the_probes_are_answered_by_a_worker(worker):
    deployment = next(yaml.safe_load_all(read("kubernetes/worker.yaml")))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert worker.get(container[probe]["httpGet"]["path"])[0] == 200


def test_every_alert_is_explained():
    (group,) = yaml.safe_load(read("prometheus/alerts.yml"))["groups"]
    explained = re.findall(r"Textseam\w+", (ROOT / "docs" / "operation.md").read_text("utf-8"))
    assert {rule["alert"] for rule in group["rules"]} == set(explained)


def test_compose_publishes_ports_on_loopback_only():
    services = yaml.safe_load(read("compose.yaml"))["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
