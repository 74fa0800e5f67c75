"""Tools that the tests and benchmarks share."""
