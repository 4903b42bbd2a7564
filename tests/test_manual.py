"""The manual's examples run as written, with the default encoder."""

import contextlib
import json
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from driftsight import Reference
from driftsight.cli import app
from driftsight.features.sources import open_source
from driftsight.settings import load_settings
from tests.support import ROOT, pictures, run, write_pictures


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, _stock_encoder):
    folder = tmp_path_factory.mktemp("manual")
    write_pictures(folder / "healthy", pictures(400, start=0))
    write_pictures(folder / "today", pictures(100, blurred=True))
    return folder


def test_the_readme_commands(workplace):
    fit, scan, score = (
        run(*line.split()[1:], cwd=workplace) for line in example("README.md", "sh").splitlines()
    )
    assert "stem (64), stage1 (64), stage2 (128), stage3 (256), stage4 (512)" in fit.stdout
    assert "Drift in 1 of 1 judged windows." in scan.stdout
    assert sum(json.loads(line)["ood"] for line in score.stdout.splitlines()) > 90


def test_the_commands_for_documents(tmp_path):
    smaller = {
        "train": "--pages 8 --epochs 1 --size 48x64",
        "evaluate": "--pages 4",
        "generate": "--count 40",
        "fit": "--window 10 --precision float32 --threads 1",
    }
    script = example("docs/documents.md", "sh") + example("docs/invoices.md", "sh")
    with contextlib.chdir(tmp_path):
        for _, *words in map(str.split, script.splitlines()):
            words += smaller.get(words[words[0] == "documents"], "").split()
            result = CliRunner().invoke(app, words)
            assert result.exit_code == 0, (words, result.exception)
    assert len(list(tmp_path.glob("predicted/overlays/*.jpg"))) == 40
    assert Reference.load(tmp_path / "invoices.ref").contents.encoder.size == (48, 64)
    assert len(re.findall(",(colour|stamp),", (tmp_path / "today/manifest.csv").read_text())) == 12


def test_the_python_example(workplace):
    shown = subprocess.check_output(
        [sys.executable, "-c", example("docs/python.md", "python")], cwd=workplace
    )
    assert re.fullmatch(rb"default 0 [\d.]+ True\n", shown)


def test_the_sample_files(tmp_path):
    for language in ("csv", "yaml"):
        (tmp_path / f"sample.{language}").write_text(example("docs/commands.md", language))
    assert open_source(tmp_path / "sample.csv").frames[0].stream == "gate-1"
    assert load_settings({}, tmp_path / "sample.yaml").kafka == {"security.protocol": "SSL"}
