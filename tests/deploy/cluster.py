"""A real Kubernetes API server and its etcd, on loopback. No pods run."""

import json
import secrets
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

from tests.deploy.chart import CHART, RefusedError, call, helm
from tests.rigs.certificates import Authority
from tests.service.test_http import free_port
from tests.support import tool

CUSTOM_KINDS = [
    ("monitoring.coreos.com", "v1", "ServiceMonitor"),
    ("monitoring.coreos.com", "v1", "PrometheusRule"),
    ("monitoring.coreos.com", "v1alpha1", "AlertmanagerConfig"),
    ("keda.sh", "v1alpha1", "ScaledObject"),
]


class Cluster:
    def __init__(self, folder):
        self._config, self._cache = f"--kubeconfig={folder / 'kubeconfig'}", f"--cache-dir={folder / 'cache'}"

    def kubectl(self, *arguments, given=None):
        return call("kubectl", self._config, self._cache, *arguments, given=given and json.dumps(given))

    def get(self, namespace, *what):
        return json.loads(self.kubectl("get", "--namespace", namespace, *what, "--output=json"))

    def create(self, manifest, *flags):
        self.kubectl("create", "--filename=-", "--validate=false", *flags, given=manifest)

    def make_restricted_namespace(self, name):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    def helm(self, *arguments):
        return call("helm", self._config, *arguments)

    def install(self, namespace, example, **values):
        command = ["upgrade", "--install", "gate", CHART, "--namespace", namespace, self._config]
        return helm(*command, example=example, values=values)


@contextmanager
def start_cluster(folder):
    authority, token, port = Authority(folder, "ca"), secrets.token_hex(), free_port()
    certificate, key = authority.issue("server")
    address, store, peer = f"https://127.0.0.1:{port}", *(f"http://127.0.0.1:{free_port()}" for _ in "ab")
    (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
    _write_kubeconfig(folder, {"server": address, "certificate-authority": str(authority.file)}, token)
    programs = {
        "etcd": {"listen-client-urls": store, "advertise-client-urls": store, "listen-peer-urls": peer},
        "kube-apiserver": {
            "etcd-servers": store,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": address,
            "service-account-key-file": certificate,
            "service-account-signing-key-file": key,
        },
    }
    with ExitStack() as running:
        log = running.enter_context((folder / "log").open("w"))
        for name, flags in programs.items():
            command = [tool(name), *(f"--{flag}={value}" for flag, value in flags.items())]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
            running.callback(process.kill)
        cluster = Cluster(folder)
        _wait_until_ready(cluster, folder / "log")
        cluster.create({"apiVersion": "v1", "kind": "List", "items": [_definition(*k) for k in CUSTOM_KINDS]})
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield cluster


def _write_kubeconfig(folder, server, token):
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))


def _wait_until_ready(cluster, log):
    for _ in range(90):
        time.sleep(1)
        with suppress(RefusedError):
            return cluster.kubectl("get", "--raw=/readyz")
    raise TimeoutError(log.read_text()[-2000:])


def _definition(group, version, kind):
    """Takes any content: test_monitoring.py checks that against the operators' own schemas."""
    plural, anything = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": anything}}
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [served]},
    }
