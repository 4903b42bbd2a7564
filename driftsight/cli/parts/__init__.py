"""`driftsight parts`: explains a class by its parts."""

import typer

parts = typer.Typer(no_args_is_help=True, help="Explain a model's classes by their parts.")
