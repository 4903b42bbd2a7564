"""Drift and out-of-distribution detectors. Arrays in, numbers out; no I/O."""
