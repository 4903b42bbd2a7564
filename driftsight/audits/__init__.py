"""Offline checks of datasets and of black-box models."""
