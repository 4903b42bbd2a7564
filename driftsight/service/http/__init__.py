"""The HTTP side: routes, the guard, and pushback."""
