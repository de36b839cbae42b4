"""One file for each control law."""
