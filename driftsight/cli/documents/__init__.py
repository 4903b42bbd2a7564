"""`driftsight documents`: invoices, the model that segments them, and the study of their drift."""

import typer

from driftsight.cli.documents.generate import generate

documents = typer.Typer(no_args_is_help=True, help="Generate invoices, and train and study their segmenter.")
documents.command()(generate)
