"""What is remembered between calls: counts, cooling, latencies and answers."""
