"""The task's own actions, untouched."""

from actionscape.control.controller import Controller


class Native(Controller):
    name = "native"

    def prepare(self) -> None:
        self.simulator.pass_actions()

    def step(self) -> bool:
        self.simulator.control[...] = self.action
        return self.simulator.step()
