"""The gains in the public code of the first paper's authors, in actuator order."""

from actionscape.errors import InputError

_REACHER = {"position": {"kp": [20.0], "kd": [1.0]}, "velocity": {"kd": [10.0]}}

_GAINS = {
    "pendulum": {"position": {"kp": [15.0], "kd": [2.0]}, "velocity": {"kd": [10.0]}},
    "reacher": _REACHER,
    # Assumed: it is the same arm, and their code has no values of its own for it.
    "joint-reacher": _REACHER,
    "reacher-easy": {"position": {"kp": [87.27, 75.76], "kd": [2.02, 1.03]}},
    "finger-spin": {"position": {"kp": [78.19, 99.4], "kd": [1.29, 1.06]}},
    "cheetah-run": {
        "position": {"kp": [3.94, 56.79, 13.44, 46.08, 15.84, 50.08], "kd": [1.11, 1.06, 1.55, 2.04, 1.07, 7.08]}
    },
    "walker-walk": {
        "position": {"kp": [6.92, 76.54, 71.71, 72.36, 79.63, 62.02], "kd": [1.0, 3.19, 3.04, 2.16, 6.02, 2.0]}
    },
}


def has_published_gains(task: str, mode: str) -> bool:
    return mode in _GAINS.get(task, {})


def published_gains(task: str, mode: str) -> dict[str, list[float]]:
    if not has_published_gains(task, mode):
        raise InputError(f"no gains are published for {mode} control of {task}; use tuned gains or your own")
    return _GAINS[task][mode]
