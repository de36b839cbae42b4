"""The tasks and modes of the first paper."""

THREE, TWO = ("torque", "velocity", "position"), ("torque", "position")
PAPER_MODES = {
    "pendulum": THREE,
    "reacher": THREE,
    "reacher-easy": TWO,
    "finger-spin": TWO,
    "cheetah-run": TWO,
    "walker-walk": TWO,
}
