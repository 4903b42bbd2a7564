"""The reference, and the one pipeline from frames to scores and windows."""
