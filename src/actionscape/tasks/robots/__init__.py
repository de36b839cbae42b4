"""Tasks for any robot that an MJCF file describes."""
