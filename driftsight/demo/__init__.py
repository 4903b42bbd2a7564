"""The demo: an embedded broker, the real service, and two streams of which one drifts."""
