"""What the compose stack watches: two scanners of generated invoices, of which one gets yellowed paper."""

import itertools
import secrets
import time
from pathlib import Path

import typer
from confluent_kafka import Producer

import driftsight
from driftsight.settings import STOCK_ENCODER
from driftsight.synthetic.invoices import Drift, invoice
from driftsight.synthetic.perturbations import to_jpeg

FRAMES_PER_SECOND = 4
WINDOW = 40
HEALTHY_SECONDS = 60

app = typer.Typer()


def scan(drift: Drift | None = None) -> bytes:
    return to_jpeg(invoice(secrets.randbits(64), drift).image)


@app.command()
def prepare(folder: Path, encoder: str = STOCK_ENCODER) -> None:
    """Make a token and a reference, unless an earlier start has."""
    if not (token := folder / "token").exists():
        token.write_text(secrets.token_hex(32))
    if not (reference := folder / "invoices.ref").exists():
        print("Fitting a reference.", flush=True)
        driftsight.fit([scan() for _ in range(10 * WINDOW)], window=WINDOW, encoder=encoder).save(reference)


@app.command()
def send(brokers: str) -> None:
    """Send frames until stopped."""
    producer = Producer({"bootstrap.servers": brokers})
    for count in itertools.count():
        is_healthy = count < HEALTHY_SECONDS * FRAMES_PER_SECOND
        producer.produce("frames", scan(), "scanner-a")
        producer.produce("frames", scan() if is_healthy else scan(Drift("yellowed", 0.5)), "scanner-b")
        producer.flush()
        time.sleep(1 / FRAMES_PER_SECOND)


if __name__ == "__main__":
    app()
