"""Per-frame out-of-distribution scores. `contract` says what they share, and `catalogue` lists them."""
