"""The `status` tool, and checks of whether a provider accepts a key."""
