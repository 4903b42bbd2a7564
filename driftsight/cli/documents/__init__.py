"""`driftsight documents`: invoices, the model that segments them, and the study of their drift."""

import typer

from driftsight.cli.documents.evaluate import evaluate
from driftsight.cli.documents.export import export
from driftsight.cli.documents.generate import generate
from driftsight.cli.documents.predict import predict
from driftsight.cli.documents.study import study
from driftsight.cli.documents.train import train

documents = typer.Typer(no_args_is_help=True, help="Generate invoices, and train and study their segmenter.")
for command in (generate, train, evaluate, predict, export, study):
    documents.command()(command)
