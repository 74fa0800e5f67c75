"""What all of a user's processes share: counts, circuit breakers, latencies and cached answers."""
