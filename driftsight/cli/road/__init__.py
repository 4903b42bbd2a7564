"""`driftsight road`: from roadside frames to wet-road events."""

import typer

from driftsight.cli.road.evaluate import evaluate

road = typer.Typer(no_args_is_help=True, help="Prepare, train, evaluate and run the wet-road model.")
road.command()(evaluate)
