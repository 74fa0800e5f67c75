"""Making foreign text safe, short and relevant."""
