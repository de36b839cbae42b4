"""Finding a condition's gains."""

from typing import Any

from actionscape.store import gains as store
from actionscape.store.files import Made


def find_gains(job: dict[str, Any], tuned_paths: list[str]) -> Made:
    """`tuned_paths` holds the file of a condition that has already done the same tuning, if there is one."""
    settings = job["settings"]
    return Made(_gains_with_assessment(settings, tuned_paths) if settings["gains"] else {"error": None})


def _gains_with_assessment(settings: dict[str, Any], tuned_paths: list[str]) -> dict[str, Any]:
    # Modes without gains need no simulator.
    from actionscape.control.controller import gain_table
    from actionscape.control.env import Setup
    from actionscape.control.factory import gain_names, resolve_gains
    from actionscape.control.laws import TORQUE, find_law
    from actionscape.control.tuning import assess_gains, scaled_gains

    setup, wanted = Setup.from_settings(settings, {}), settings["gains"]
    given = store.read_gains(tuned_paths[0]) if tuned_paths else wanted.get("values", wanted["source"])
    found = resolve_gains(setup, given, generations=wanted.get("generations"), progress=True)
    simulator, names = setup.task.simulator(1), gain_names(setup.control)
    table = gain_table(found, names, len(simulator.joints()))
    gains = scaled_gains(dict(zip(names, table.tolist(), strict=True)), wanted["scale"])
    if find_law(setup.control.mode).target == TORQUE:
        return {**gains, "error": None}
    return gains | assess_gains(simulator, setup.with_gains(gains).control)
