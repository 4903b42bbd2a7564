"""When the service advises retraining, and where it asks for it."""

from pydantic import Field

from driftsight.settings.options import Options


class RetrainOptions(Options):
    retrain_slow_distance: float = Field(
        0.3, gt=0, le=1, description="The distance from which slow change advises retraining."
    )
