"""A window's quality, estimated without labels."""
