"""The Grafana dashboards, and their upload. All of it needs the extra [grafana]."""
