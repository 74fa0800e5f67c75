"""Benchmarks. Each is one command, and reports ratios within its own run."""
