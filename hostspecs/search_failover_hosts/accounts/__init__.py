"""What `keys`, `status`, `doctor` and the settings page share."""
