"""What a dataset's causal graph implies, and whether its metadata agree."""
