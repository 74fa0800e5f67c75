"""The contract between core and the engines, and how they are found."""
