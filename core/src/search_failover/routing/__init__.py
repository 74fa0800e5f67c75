"""Chooses the engines for one request, and asks them until one answers."""
