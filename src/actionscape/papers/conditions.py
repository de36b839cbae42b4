"""The tasks and modes of the first paper."""

#: The modes that put a controller between the policy and the motors.
CONTROLLED_MODES = ("velocity", "position")
THREE_MODES = ("torque", *CONTROLLED_MODES)
TWO_MODES = ("torque", "position")
PAPER_MODES = {
    "pendulum": THREE_MODES,
    "reacher": THREE_MODES,
    "reacher-easy": TWO_MODES,
    "finger-spin": TWO_MODES,
    "cheetah-run": TWO_MODES,
    "walker-walk": TWO_MODES,
}
