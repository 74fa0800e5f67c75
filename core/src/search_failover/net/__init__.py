"""Every HTTP client, and the guard on where pages are fetched from."""
