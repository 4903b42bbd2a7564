"""When retraining is advised, and the one request for it that each episode gets."""
