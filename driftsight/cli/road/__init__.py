"""`driftsight road`: from roadside frames to wet-road events."""

import typer

road = typer.Typer(no_args_is_help=True, help="Prepare, train, evaluate and run the wet-road model.")
