"""What a caller is given: fitted to its budget once, with the notes in words."""
