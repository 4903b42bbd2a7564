"""Offline work that needs gradients. Only here is torch imported, and the service never comes here."""
