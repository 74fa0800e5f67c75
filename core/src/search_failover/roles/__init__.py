"""What search, social and fetch each do around the shared race."""
