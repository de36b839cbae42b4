"""Independent checks of the reproduction. docs/reproduction.md has their commands."""
