"""The demo, and the launcher of real servers that tests and benchmarks share."""
