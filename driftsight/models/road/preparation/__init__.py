"""From a raw manifest to usable frames in splits."""
