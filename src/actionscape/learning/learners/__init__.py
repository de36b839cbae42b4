"""One file for each kind of learner that a config can name."""
