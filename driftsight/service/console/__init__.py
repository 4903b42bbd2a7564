"""What the console shows of a running service, over all its replicas."""
