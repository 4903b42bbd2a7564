"""The Kafka side: the group member, the producer, lag and sampling."""
