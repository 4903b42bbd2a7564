import json
import re

import pytest
import yaml

from tests.deploy.chart import CHART, Manifests, call, helm, render
from tests.support import ROOT

ADVICE = "DriftsightRetrainingAdvised"


@pytest.fixture(scope="module")
def chart():
    return render("kafka")


def test_custom_resources_fit_their_operators_schemas(chart):
    # Models that are generated from the operators' CRDs. They take seconds to import.
    from cloudcoil.models.keda.v1alpha1 import ScaledObject
    from cloudcoil.models.prometheus_operator.v1 import PrometheusRule, ServiceMonitor
    from cloudcoil.models.prometheus_operator.v1alpha1 import AlertmanagerConfig

    manifests = Manifests(chart + render("scaled"))
    for schema in (ServiceMonitor, PrometheusRule, AlertmanagerConfig, ScaledObject):
        schema.model_validate(manifests.all(schema.__name__)[0], extra="forbid", by_name=False)
    misspelt = json.dumps(chart.named("AlertmanagerConfig")).replace("sendResolved", "sendResolve")
    with pytest.raises(ValueError, match="sendResolve"):
        AlertmanagerConfig.model_validate_json(misspelt, extra="forbid")


def test_the_rules_are_the_shipped_ones_but_for_one_expression(chart):
    shipped = yaml.safe_load((ROOT / "deploy/prometheus/rules.yaml").read_text())
    rendered = chart.spec("PrometheusRule")
    pairs = zip(*([r for g in one["groups"] for r in g["rules"]] for one in (shipped, rendered)), strict=True)
    ((before, after),) = (pair for pair in pairs if pair[0] != pair[1])
    assert before["alert"] == ADVICE
    assert before == after | {"expr": before["expr"]}


def test_advice_to_retrain_carries_the_namespace_that_its_route_needs(chart, tmp_path):
    def series(metric, model, namespace, value):
        return {"series": f'{metric}{{model="{model}",namespace="{namespace}"}}', "values": f"{value}x40"}

    check = {
        "expr": f'count by (model, namespace) (ALERTS{{alertname="{ADVICE}", alertstate="firing"}})',
        "eval_time": "30m",
        "exp_samples": [{"labels": '{model="gate",namespace="vision"}', "value": 1}],
    }
    given = [
        series("driftsight_reference_info", "gate", "vision", 1),
        series("driftsight_retraining_advised", "gate", "vision", 1),
        series("driftsight_reference_info", "till", "shops", 1),
        series("driftsight_retraining_advised", "till", "shops", 0),
    ]
    test = {"interval": "1m", "input_series": given, "promql_expr_test": [check]}
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(chart.spec("PrometheusRule")))
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [test]}))
    assert "SUCCESS" in call("promtool", "test", "rules", tmp_path / "test.yaml")


def test_each_pod_is_scraped_once_even_while_it_is_not_ready():
    chart = render("scaled", release="driftsight-gate")
    monitor, scaling = (chart.all(kind)[0]["spec"] for kind in ("ServiceMonitor", "ScaledObject"))
    wanted, (endpoint,) = monitor["selector"]["matchLabels"].items(), monitor["endpoints"]
    (service,) = (one["spec"] for one in chart.all("Service") if wanted <= one["metadata"]["labels"].items())
    assert service["publishNotReadyAddresses"]
    assert endpoint["port"] == service["ports"][0]["name"]
    job = endpoint["relabelings"][0]["replacement"]
    assert re.fullmatch(".*driftsight.*", job)
    assert f'job="{job}"' in scaling["triggers"][0]["metadata"]["query"]


def test_a_packaged_chart_holds_the_rules_and_every_dashboard(chart, tmp_path):
    call("helm", "package", CHART, "--destination", tmp_path)
    (package,) = tmp_path.iterdir()
    packaged = helm("template", "gate", package, "--namespace", "vision", example="kafka", values={})
    assert list(filter(None, yaml.load_all(packaged, yaml.CSafeLoader))) == chart
    maps = [one for one in chart.all("ConfigMap") if one["metadata"]["labels"].get("grafana_dashboard")]
    shown = {name: json.loads(text) for one in maps for name, text in one["data"].items()}
    files = (ROOT / "dashboards").glob("*.json")
    assert shown == {f"driftsight-{file.name}": json.loads(file.read_text()) for file in files}
