"""Figures and tables, drawn from stored results. Nothing here imports a simulator."""
