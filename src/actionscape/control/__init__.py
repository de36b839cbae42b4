"""Control laws and the tuning of their gains."""
