from driftsight.cli.options import reference_path, with_settings
from driftsight.settings import ServeOptions, Settings, WatchOptions


@with_settings({"Options": ["reference", *ServeOptions.model_fields], "Alarm": WatchOptions.model_fields})
def serve(settings: Settings) -> None:
    """Watch live frames from Kafka and HTTP, and export Prometheus metrics."""
    from driftsight.service import server

    server.serve(reference_path(settings), settings)
