"""`driftsight parts`: explains a class by its parts."""

import typer

from driftsight.cli.parts.explain import explain
from driftsight.cli.parts.train import train

parts = typer.Typer(no_args_is_help=True, help="Explain a model's classes by their parts.")
for command in (train, explain):
    parts.command()(command)
