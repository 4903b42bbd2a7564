"""The console: one view of all streams, for the service and for `scan --report`."""
