"""Landscapes, gradient quality and statistics."""
