"""Networks, losses, sampling and the learners."""
