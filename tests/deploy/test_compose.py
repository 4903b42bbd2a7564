"""As much of the compose stack as runs without a container engine."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from deploy.compose import sample
from driftsight.demo.process import ServiceProcess
from tests.deploy.chart import call
from tests.support import ROOT

STACK = ROOT / "deploy/compose"


@pytest.fixture(scope="module")
def services():
    config = call("docker-compose", "--file", STACK / "compose.yaml", "config", "--format=json")
    return json.loads(config)["services"]


def on_host(service, path):
    """Where a path in a container comes from."""
    (mount,) = (one for one in service["volumes"] if Path(path).is_relative_to(one["target"]))
    return mount["source"] / Path(path).relative_to(mount["target"])


def test_ports_are_on_loopback_and_mounted_files_exist(services):
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", [])} == {"127.0.0.1"}
    mounts = [mount for one in services.values() for mount in one["volumes"] if mount["type"] == "bind"]
    assert [mount for mount in mounts if not Path(mount["source"]).exists()] == []
    grafana = services["grafana"]
    assert on_host(grafana, grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]).exists()


def test_prometheus_finds_the_rules_and_alertmanager_routes_only_advice(services):
    config = on_host(services["prometheus"], "/etc/prometheus/prometheus.yml")
    call("promtool", "check", "config", "--syntax-only", config)
    (rules,) = yaml.safe_load(config.read_text())["rule_files"]
    call("promtool", "check", "rules", on_host(services["prometheus"], rules))
    routes = on_host(services["alertmanager"], "/etc/alertmanager/alertmanager.yml")
    for alert, receiver in {"RetrainingAdvised": "retraining", "CameraFault": "nobody"}.items():
        test = ["config", "routes", "test", f"--config.file={routes}", f"alertname=Driftsight{alert}"]
        assert call("amtool", *test).strip() == receiver


def test_the_sample_prepares_what_the_settings_name_and_feeds_the_service(
    topics, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(sample, "WINDOW", 8)
    sample.prepare(tmp_path, str(model))
    settings = (STACK / "driftsight.yaml").read_text().replace("/data/", f"{tmp_path}/")
    (tmp_path / "settings.yaml").write_text(settings)
    here = ["--config", tmp_path / "settings.yaml", "--host", "127.0.0.1", "--brokers", topics.address]
    with subprocess.Popen([sys.executable, sample.__file__, "send", topics.address]) as scanners:
        try:
            with ServiceProcess(tmp_path / "log", *here) as service:
                streams = {("driftsight_frames_total", f"scanner-{letter}") for letter in "ab"}
                service.wait_for(lambda: streams <= service.metrics().keys())
        finally:
            scanners.kill()
