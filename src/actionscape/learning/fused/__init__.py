"""The compiled networks, loss and update, and what joins them to SB3."""
