"""What every layer speaks in: requests and replies, errors, notes and outcomes."""
