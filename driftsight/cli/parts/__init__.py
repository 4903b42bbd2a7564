"""`driftsight parts`: explains a class by its parts."""

import typer

from driftsight.cli.parts.collect import collect
from driftsight.cli.parts.explain import explain
from driftsight.cli.parts.list import list_parts
from driftsight.cli.parts.train import train

parts = typer.Typer(no_args_is_help=True, help="Explain a model's classes by their parts.")
parts.command("list")(list_parts)
for command in (collect, train, explain):
    parts.command()(command)
