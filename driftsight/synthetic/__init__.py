"""Generated pictures, and the perturbations that stand in for drift."""
