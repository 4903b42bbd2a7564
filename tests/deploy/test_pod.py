"""The rendered command, variables, settings and probes, with the real service in the container's place."""

import json
import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import yaml

from driftsight.demo.process import ServiceProcess
from driftsight.service.storage import Bucket
from tests.deploy.chart import render
from tests.service.test_http import free_port, request
from tests.support import ROOT, picture, pictures
from tests.wire import clients

SECRETS = {
    ("driftsight-token", "token"): "a-token-for-the-tests",
    ("driftsight-airflow", "password"): "secret",
}


@contextmanager
def run_pod(chart, root, reference):
    """Mounts the volumes below `root`, and listens on a free port of loopback."""
    volumes, monitor = {volume["name"]: volume for volume in chart.pod["volumes"]}, chart.monitor
    command, *arguments = monitor["args"]
    assert command == "serve"
    for mount in monitor["volumeMounts"]:
        volume, path = volumes[mount["name"]], mount["mountPath"]
        (folder := root / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
        if "configMap" in volume:
            for name, text in chart.named("ConfigMap", volume["configMap"]["name"])["data"].items():
                (folder / name).write_text(text)
        elif volume.get("persistentVolumeClaim", {}).get("claimName") == "models":
            shutil.copy(reference, folder)
    mounted = tuple(f"{mount['mountPath']}/" for mount in monitor["volumeMounts"])
    assert all(argument.partition("=")[2].startswith(mounted) for argument in arguments if "=/" in argument)
    arguments = [argument.replace("=/", f"={root}/") for argument in arguments]
    keys = {entry["name"]: entry["valueFrom"]["secretKeyRef"] for entry in monitor["env"]}
    variables = {name: SECRETS[key["name"], key["key"]] for name, key in keys.items()}
    with ServiceProcess(root / "log", *arguments, "--host=127.0.0.1", "--port=0", **variables) as service:
        for probe in monitor.keys() & {"livenessProbe", "readinessProbe"}:
            path = monitor[probe]["httpGet"]["path"]
            service.wait_for(lambda path=path: request(service.url, path)[0] == 200)
        yield service


def on_loopback(topics):
    return {"brokers": topics.address, "topic": topics.frames}


def test_a_deployment_reads_kafka_and_lets_alertmanager_in(topics, reference, tmp_path):
    airflow = {"retrain-webhook": f"http://127.0.0.1:{free_port()}/api/v2/dags/retrain_gate/dagRuns"}
    chart = render("kafka", settings=on_loopback(topics) | airflow)
    alerting = chart.spec("AlertmanagerConfig")
    (webhook,) = alerting["receivers"][0]["webhookConfigs"]
    login = webhook["httpConfig"]["authorization"]
    secret = SECRETS[login["credentials"]["name"], login["credentials"]["key"]]
    headers = {"Authorization": f"{login['type']} {secret}", "Content-Type": "application/json"}
    labels = {matcher["name"]: matcher["value"] for matcher in alerting["route"]["matchers"]}
    alert = {"status": "firing", "labels": labels, "startsAt": "2026-01-01T00:00:00Z"}
    body = json.dumps({"version": "4", "status": "firing", "alerts": [alert]})

    topics.send(pictures(3), "north")
    with run_pod(chart, tmp_path, reference) as service:
        service.wait_for(lambda: service.total("frames_total") == 3)
        assert f'model="{labels["model"]}"' in service.scrape()
        status, answer = request(service.url, urlsplit(webhook["url"]).path, body, headers)
        assert (status, answer["outcome"]) == (200, "not_advised")
    assert service.process.returncode == 0
    assert list((tmp_path / "data").rglob("*.json"))


def test_a_scaled_replica_needs_no_volume(topics, bucket, reference, tmp_path):
    assert os.environ["AWS_ENDPOINT_URL"].startswith("http://127.0.0.1")
    Bucket(bucket).write("gate.ref", reference.read_bytes())
    settings = on_loopback(topics) | {"features-topic": topics.name("features"), "lateness": "1s"}
    places = {"reference": {"url": f"{bucket}/gate.ref"}, "state": {"url": f"{bucket}/state"}}
    chart = render("scaled", settings=settings, **places)
    topics.send(pictures(3), headers={"x-camera-id": "north"})
    with run_pod(chart, tmp_path, reference) as service:
        service.wait_for(lambda: service.metrics().get(("driftsight_frames_total", "north")) == 3)
        assert "driftsight_kafka_lag_records{" in service.scrape()
    assert Bucket(bucket).sizes("state")


def test_a_sidecar_takes_frames_from_its_model(reference, tmp_path):
    chart = render("sidecar")
    url = urlsplit(chart.pod["containers"][0]["env"][0]["value"])
    assert f"--port={url.port}" in chart.monitor["args"]
    with run_pod(chart, tmp_path, reference) as service:
        assert request(service.url, url.path, picture(0))[1]["status"] == "scored"
        assert request(service.url, "/openapi.json")[0] == 401


def test_the_kserve_example_logs_to_its_monitor(reference, tmp_path):
    served = yaml.safe_load((ROOT / "deploy/kserve/inferenceservice.yaml").read_text())
    logger, chart = (
        served["spec"]["predictor"]["logger"],
        render("kserve", settings={"open-ingest": "127.0.0.1"}),
    )
    url, front = urlsplit(logger["url"]), chart.named("Service")
    assert url.hostname == "{name}.{namespace}.svc".format_map(front["metadata"])
    assert url.port == front["spec"]["ports"][0]["port"]
    event = clients.kserve(clients.v1_images([picture(0)]), copied={logger["metadataHeaders"][0]: "north"})
    with run_pod(chart, tmp_path, reference) as service:
        assert request(service.url, url.path, event.value, event.headers)[0] == 200
        assert service.metrics()["driftsight_frames_total", "north"] == 1
