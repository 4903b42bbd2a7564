"""`driftsight road`: from roadside frames to wet-road events."""

import typer

from driftsight.cli.road.evaluate import evaluate
from driftsight.cli.road.export import export
from driftsight.cli.road.predict import predict
from driftsight.cli.road.prepare import prepare
from driftsight.cli.road.simulate import simulate
from driftsight.cli.road.train import train

road = typer.Typer(no_args_is_help=True, help="Prepare, train, evaluate and run the wet-road model.")
for command in (simulate, prepare, train, evaluate, export, predict):
    road.command()(command)
