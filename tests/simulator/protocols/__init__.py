"""One module for each provider, named as its engine is."""
