"""Renders the chart, with no cluster."""

import json
import subprocess

import yaml

from tests.support import ROOT, tool

CHART = ROOT / "deploy/helm"
EXAMPLES = sorted(path.stem for path in (CHART / "examples").iterdir())


class RefusedError(Exception):
    pass


def call(program, *arguments, given=None):
    done = subprocess.run(
        [tool(program), *map(str, arguments)], input=given, capture_output=True, text=True, timeout=120
    )
    if done.returncode:
        raise RefusedError(done.stdout + done.stderr)
    return done.stdout


def helm(*command, example, values):
    files = ["--values", CHART / f"examples/{example}.yaml", "--values", "-"]
    return call("helm", *command, *files, given=json.dumps({"image": {"repository": "driftsight"}} | values))


def render(example, release="gate", namespace="vision", **values):
    text = helm("template", release, CHART, "--namespace", namespace, example=example, values=values)
    return Manifests(filter(None, yaml.load_all(text, yaml.CSafeLoader)))


class Manifests(list):
    def all(self, kind):
        return [manifest for manifest in self if manifest["kind"] == kind]

    def named(self, kind, name="gate-driftsight"):
        (found,) = (manifest for manifest in self.all(kind) if manifest["metadata"]["name"] == name)
        return found

    def spec(self, kind):
        return self.named(kind)["spec"]

    @property
    def pod(self):
        return self.spec("Deployment")["template"]["spec"]

    @property
    def monitor(self):
        return self.pod.get("initContainers", self.pod["containers"])[0]
