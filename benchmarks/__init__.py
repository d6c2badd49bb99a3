"""Times every command and Python call. `scripts/benchmark --help` says how to run it."""
