"""What the user asked for: settings, keys, and the engines that result."""
