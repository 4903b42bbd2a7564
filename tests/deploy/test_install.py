import pytest

from tests.deploy.chart import EXAMPLES, RefusedError
from tests.deploy.cluster import start_cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


def admit_pod(cluster, namespace):
    """The policy judges pods, which no controller makes here."""
    template = cluster.get(namespace, "deployment/gate-driftsight")["spec"]["template"]
    metadata = template["metadata"] | {"name": "gate", "namespace": namespace}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}
    cluster.create(pod, "--dry-run=server")


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_installs_under_the_restricted_policy(cluster, example):
    cluster.make_restricted_namespace(example)
    assert f"http://gate-driftsight.{example}.svc:8700" in cluster.install(example, example)
    admit_pod(cluster, example)


def test_a_release_scales_down_to_one_replica_and_leaves_its_state_behind(cluster):
    cluster.make_restricted_namespace("life")
    cluster.install("life", "scaled")
    cluster.install("life", "kserve", securityContext={"allowPrivilegeEscalation": True})
    assert cluster.get("life", "deployment/gate-driftsight")["spec"]["strategy"] == {"type": "Recreate"}
    with pytest.raises(RefusedError, match="violates PodSecurity"):  # So the policy is really in force.
        admit_pod(cluster, "life")

    cluster.helm("uninstall", "gate", "--namespace", "life")
    (left,) = cluster.get("life", "deployments,services,configmaps,persistentvolumeclaims")["items"]
    assert left["metadata"]["name"] == "gate-driftsight-state"
    assert "deletionTimestamp" not in left["metadata"]
