"""The streams that a replica owns: which frames wait, and the saved state."""
