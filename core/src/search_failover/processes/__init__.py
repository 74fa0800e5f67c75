"""Finds and runs the programs that some engines are, and sees that nothing of them is left."""
