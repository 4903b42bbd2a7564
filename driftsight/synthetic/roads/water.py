"""The film of water on a road. Depths are in millimetres, and rates are per hour."""

import numpy as np

from driftsight.synthetic.roads.fields import Field

# The asphalt's texture holds this much, which only evaporation removes. Such a road is damp, yet `dry`.
HELD = 0.12
WET_ABOVE = 0.2


def evaporation(sunshine: Field, summer: float) -> Field:
    """`sunshine` is 1 under a clear sun at the zenith."""
    return 0.04 + 0.06 * summer + 0.45 * sunshine


def water_film(inflow: Field, evaporating: Field, drainage: float, step_hours: float) -> Field:
    """The depth after each step of dw/dt = inflow - evaporating - drainage * max(w - HELD, 0)."""
    depth, depths = 0.0, []
    for gain in (inflow - evaporating).tolist():
        depth = max(depth + (gain - drainage * max(depth - HELD, 0)) * step_hours, 0)
        depths.append(depth)
    return np.array(depths)
