"""Training and export of the road model."""
