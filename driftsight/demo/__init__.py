"""The demo: an embedded broker, the real service, and four streams of which three go wrong."""
