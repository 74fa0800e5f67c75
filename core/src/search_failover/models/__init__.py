"""The types that every layer uses: requests and replies, errors, notes and outcomes."""
