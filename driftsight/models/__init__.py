"""Offline work that needs gradients. The service never comes here."""
