from importlib.metadata import version

import pytest
import yaml

from driftsight.settings import load_settings
from driftsight.settings.merged import SECRET_SETTINGS
from driftsight.settings.secrets import variable_name
from tests.deploy.chart import RefusedError, render

SHARED = {"state": {"url": "s3://monitoring/state"}}
FEATURES = {"brokers": "kafka:9092", "features-topic": "features"}

REFUSALS = [
    ("kafka", {"replicas": 2, "keyedByStream": True}, "set state.url .* or state.accessMode"),
    ("kafka", {"replicas": 2, "settings": FEATURES, "state": {"claim": "mine"}}, "share their state"),
    ("kafka", {"replicas": 2, **SHARED}, "settings.features-topic or, .* keyedByStream"),
    ("kafka", {"replicas": 2, "keyedByStream": True, "settings": {"open-ingest": "::1"}, **SHARED}, "HTTP"),
    ("kafka", {"replicas": 2, "keyedByStream": True, "settings": {"topic": None}, **SHARED}, "HTTP"),
    ("kafka", {"replicas": 2, "settings": {"features-topic": "null"}, **SHARED}, "features-topic"),
    ("kafka", {"state": {"url": "file:///tmp/state"}}, "state/url"),
    ("sidecar", {"replicas": None, **SHARED}, "set settings.brokers and settings.features-topic"),
    ("scaled", {"settings": {"features-topic": None}}, "would split a stream"),
    ("scaled", {"serviceMonitor": {"enabled": False}}, "reads the Kafka lag from Prometheus"),
    ("kserve", {"alertmanagerConfig": {"enabled": True}}, "set settings.retrain-webhook"),
    ("sidecar", {"port": 8080}, "has the monitor's port"),
    ("kafka", {"image": {}}, "Set image.repository"),
    ("kafka", {"token": {"secret": ""}}, "Set token.secret"),
    ("kafka", {"reference": {"url": "s3://monitoring/gate.ref"}}, "either reference.url"),
    ("kafka", {"settings": {"state": "/tmp"}}, "Use the value state"),
    ("kafka", {"settings": {"features_topic": "features"}}, "features_topic"),
    ("kafka", {"settings": {"topic": False}}, "settings/topic"),  # As YAML reads `topic: no`.
    ("kafka", {"settings": {"kafka": {"sasl.oauthbearer.client.secret": "x"}}}, "DRIFTSIGHT_KAFKA in env"),
    ("kafka", {"replicaCount": 2}, "replicaCount"),
    *(
        ("kafka", {"settings": {name.replace("_", "-"): "x"}}, f"{variable_name(name)} in env")
        for name in sorted(SECRET_SETTINGS - {"token"})
    ),
]


@pytest.mark.parametrize(("example", "values", "way_out"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_unsafe_values_are_refused_with_the_way_out(example, values, way_out):
    with pytest.raises(RefusedError, match=way_out):
        render(example, **values)


@pytest.mark.parametrize(
    ("example", "values", "replicas", "strategy"),
    [
        ("kserve", SHARED, 1, "Recreate"),
        ("kserve", {"settings": None}, 1, "Recreate"),
        ("kafka", {"keyedByStream": True}, 1, "Recreate"),
        ("kafka", {"replicas": 3, "keyedByStream": True, **SHARED}, 3, "RollingUpdate"),
        ("kserve", {"settings": FEATURES, "state": {"accessMode": "ReadWriteMany"}}, 1, "RollingUpdate"),
        ("sidecar", {"replicas": None, "settings": FEATURES, **SHARED}, None, "RollingUpdate"),
        ("scaled", {}, None, "RollingUpdate"),
    ],
)
def test_only_connected_replicas_ever_run_together(example, values, replicas, strategy):
    deployment = render(example, **values).spec("Deployment")
    assert (deployment.get("replicas"), deployment["strategy"]["type"]) == (replicas, strategy)


def test_a_sidecar_neither_holds_the_model_back_nor_cuts_it_off():
    chart = render("sidecar")
    assert chart.monitor["restartPolicy"] == "Always"
    assert not chart.monitor.keys() & {"readinessProbe", "startupProbe"}
    assert {"ports": [{"port": 8080, "protocol": "TCP"}]} in chart.spec("NetworkPolicy")["ingress"]
    assert [port["port"] for port in chart.spec("Service")["ports"]] == [8700, 8080]


def test_settings_reach_the_service_as_typed_and_a_change_restarts_it(tmp_path):
    typed = {
        "max-streams": 2_000_000,
        "kafka-tls": False,
        "topic": "010",
        "model": "Tor: {{ süd }} #1",
        "kafka": {"fetch.max.bytes": 52_428_800},
        "link-prefixes": ["s3://a", "s3://b"],
    }
    chart = render("kafka", settings=typed)
    (tmp_path / "settings.yaml").write_text(chart.named("ConfigMap")["data"]["settings.yaml"])
    settings = load_settings({}, tmp_path / "settings.yaml")
    assert (settings.max_streams, settings.kafka_tls, settings.topic) == (2_000_000, False, "010")
    assert (settings.model, settings.link_prefixes) == (typed["model"], ["s3://a/", "s3://b/"])
    assert settings.kafka == {"fetch.max.bytes": "52428800"}
    before, after = (one.spec("Deployment")["template"] for one in (render("kafka"), chart))
    assert before["metadata"]["annotations"] != after["metadata"]["annotations"]


def test_releases_of_one_name_do_not_share_a_consumer_group():
    files = [render("kafka", namespace=name).named("ConfigMap")["data"] for name in ("staging", "live")]
    assert len({yaml.safe_load(file["settings.yaml"])["group"] for file in files}) == 2


def test_the_image_is_of_this_version():
    assert render("kafka").monitor["image"] == f"driftsight:{version('driftsight')}"


def test_the_port_that_kubernetes_injects_is_no_setting(monkeypatch):
    monkeypatch.setenv("DRIFTSIGHT_PORT", "tcp://127.0.0.1:8700")
    assert load_settings({}, None).port == 8000
    monkeypatch.setenv("DRIFTSIGHT_PORT", "8700")
    assert load_settings({}, None).port == 8700
