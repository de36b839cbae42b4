"""From what a user wrote to typed conditions."""
