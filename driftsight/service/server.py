"""Puts the service together, runs it, and stops it cleanly."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import structlog

from driftsight.errors import DriftsightError
from driftsight.monitor.pipeline import Monitor
from driftsight.service.baselines import baseline_routes
from driftsight.service.http import build_app
from driftsight.service.kafka import KafkaIntake
from driftsight.service.kafka_clients import ResultsTopic
from driftsight.service.ledger import Ledger
from driftsight.service.listening import http_server, listen
from driftsight.service.logs import configure_logs
from driftsight.service.metrics import Metrics
from driftsight.service.state import StateStore
from driftsight.service.storage import open_storage
from driftsight.service.worker import Worker
from driftsight.settings import MonitorOptions, ServeOptions

log = structlog.get_logger()


def serve(reference: Path, options: ServeOptions) -> None:
    """Run until SIGTERM or SIGINT."""
    _check_kafka_options(options)
    # Before any stream is claimed: a second service started by mistake must not disturb the first.
    listener = listen(options)
    configure_logs()
    monitor = Monitor(reference, **{name: getattr(options, name) for name in MonitorOptions.model_fields})
    metrics = Metrics(options.model or reference.stem, monitor.reference, options.silent_after)
    ledger = _open_ledger(monitor, metrics, options)
    kafka = KafkaIntake(options.topic, options, ledger) if options.brokers and options.topic else None
    worker = Worker(ledger, kafka, options.checkpoint_seconds)
    app = build_app(ledger, metrics, worker)
    app.include_router(baseline_routes(ledger, options.checkpoint_seconds))
    server = http_server(app, options)

    def stop(*_: object) -> None:
        server.should_exit = True

    # Uvicorn raises the signal again once it has stopped, which would skip the last checkpoint.
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, stop)
    with ThreadPoolExecutor(1, "worker") as background:
        working = background.submit(worker.run)
        working.add_done_callback(stop)
        log.info(
            "serving", host=options.host, port=listener.getsockname()[1], reference_id=monitor.reference.id
        )
        log.info("alarm budget", one_false_alarm_in=str(options.false_alarm_every), extrapolated=True)
        try:
            server.run([listener])
        finally:
            worker.stop()
        working.result()
    log.info("stopped")


def _check_kafka_options(options: ServeOptions) -> None:
    if options.brokers and not options.topic:
        raise DriftsightError("--brokers needs --topic, the topic of frames.")
    if (options.topic or options.results_topic) and not options.brokers:
        raise DriftsightError("--topic and --results-topic need --brokers.")
    if options.topic and options.topic == options.results_topic:
        raise DriftsightError("--results-topic must differ from --topic.")
    if options.topic and options.topic.startswith("^"):
        raise DriftsightError("--topic is one topic's name, not a pattern.")
    if ours := sorted({"enable.auto.commit", "group.id"} & options.kafka.keys()):
        raise DriftsightError(
            f"--kafka cannot set {ours[0]}: saved state depends on it. The group is --group."
        )


def _open_ledger(monitor: Monitor, metrics: Metrics, options: ServeOptions) -> Ledger:
    publish = ResultsTopic(options.results_topic, options).publish if options.results_topic else None
    try:
        store = StateStore(open_storage(options.state), options.group, monitor.reference)
        store.check_writable()
        ledger = Ledger(monitor, store, metrics, publish, options.max_streams)
        # With Kafka, streams come with their partitions.
        ledger.restore(lambda saved: not options.brokers)
    except OSError as error:
        raise DriftsightError(f"Cannot use the state that --state names: {error}.") from None
    return ledger
