"""The two papers, on top of the general tool."""
