"""What the user asked for: settings, keys, and the engines they add up to."""
