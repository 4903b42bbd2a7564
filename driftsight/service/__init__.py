"""The running monitor: Kafka and HTTP in, metrics and results out."""
