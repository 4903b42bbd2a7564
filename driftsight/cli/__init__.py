"""The `driftsight` command. Each command imports its work when it runs, so that `--help` is quick."""

import os
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from driftsight.cli.audit import audit
from driftsight.cli.baseline import baseline
from driftsight.cli.check import check
from driftsight.cli.demo import demo
from driftsight.cli.documents import documents
from driftsight.cli.evaluate import evaluate
from driftsight.cli.explain import explain
from driftsight.cli.fit import fit
from driftsight.cli.grafana import grafana
from driftsight.cli.parts import parts
from driftsight.cli.record import record
from driftsight.cli.road import road
from driftsight.cli.scan import scan
from driftsight.cli.score import score
from driftsight.cli.serve import serve
from driftsight.cli.terminal import fail
from driftsight.cli.why import why
from driftsight.cli.workbench import workbench
from driftsight.errors import DriftsightError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (demo, fit, score, scan, why, evaluate, explain, workbench, serve, check, record):
    app.command()(command)
app.add_typer(baseline, name="baseline")
app.add_typer(documents, name="documents")
app.add_typer(road, name="road")
app.add_typer(parts, name="parts")
app.add_typer(audit, name="audit")
app.add_typer(grafana, name="grafana")


def _show_version(asked: bool) -> None:
    if asked:
        print(version("driftsight"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Tells you when the images that reach a vision model stop looking like those it was built for."""


def main() -> None:
    # Pillow warns of odd metadata and of sizes that we refuse ourselves.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # OpenBLAS would start a spinning thread per core of the host. `fit` asks for more when it needs them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="driftsight")
    except DriftsightError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
