"""Whether each camera sends frames as often as the temporal model expects."""

from driftsight.models.road.footage import Footage
from driftsight.models.road.timeline import stretches, usual_step
from driftsight.monitor.results import Progress

# Beyond this factor, six frames span another time than the model has learned.
TOLERANCE = 2


def question_paces(footage: Footage, step: float, progress: Progress) -> None:
    own = {
        footage.sites[at[0]]: usual_step(footage.sites[at], footage.times[at])
        for at in stretches(footage.sites)
    }
    odd = [
        f"{found:,.0f} s at {site}"
        for site, found in own.items()
        if found and not step / TOLERANCE <= found <= step * TOLERANCE
    ]
    if odd:
        progress.note(f"The temporal model expects frames {step:,.0f} s apart, not {', '.join(odd)}.")
