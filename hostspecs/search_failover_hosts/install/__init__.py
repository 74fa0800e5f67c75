"""Puts the server into agent hosts' own config files, and takes it out again."""
