"""Simulators: many copies of one task, stepped together."""
