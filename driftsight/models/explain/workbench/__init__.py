"""A local page that compares models and their explanations."""
