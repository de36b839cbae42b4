"""What a control mode does to the robot, apart from shaping the loss."""

import numpy as np

from actionscape.tasks.joints import NO_BOUND

BINS = 20


def coverage(positions: np.ndarray, joints: np.ndarray) -> float:
    """The share of its range over which a joint's time is spread, averaged over joints.

    It is the exponential of the entropy of a histogram of `positions` [sample, joint], over the number of
    bins: 1 for a uniform spread, and 1 / BINS for a joint that stands still.
    """
    along = (positions - joints["centre"]) / (2 * joints["half_range"]) + 0.5
    bins = (np.where(joints["wraps"], along % 1, along) * BINS).clip(0, BINS - 1).astype(int)
    shares = (counts[counts > 0] / len(bins) for counts in map(np.bincount, bins.T))
    return float(np.mean([np.exp(-share @ np.log(share)) for share in shares]) / BINS)


def torque_use(controls: np.ndarray, low: np.ndarray, high: np.ndarray, lengths: np.ndarray) -> dict[str, float]:
    """For `controls` [sample, motor] of consecutive episodes with these lengths."""
    low, high = low.astype(controls.dtype), high.astype(controls.dtype)
    flips = controls[1:] * controls[:-1] < 0
    within_episode = np.delete(flips, np.cumsum(lengths)[:-1] - 1, axis=0)
    measures = {"sign_flips": float(within_episode.mean()) if within_episode.size else np.nan}
    # A share of the limit needs a limit.
    if not (limited := np.maximum(-low, high) < NO_BOUND).any():
        return measures | {"effort": np.nan, "saturation": np.nan}
    low, high = low[limited], high[limited]
    controls = controls.compress(limited, axis=1).clip(low, high)
    return measures | {
        "effort": float(np.mean((controls / np.maximum(-low, high)) ** 2)),
        "saturation": float(np.mean((controls <= low) | (controls >= high))),
    }
