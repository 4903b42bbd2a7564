"""Looks at live traffic without judging it: the work of `check` and `record`."""
