"""The settings page: a small API, and the static files that use it."""
