"""Simulated roadside cameras: sites, their weather and water, and the frames that they send."""
