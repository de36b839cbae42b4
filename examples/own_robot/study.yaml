# An arm of your own, with a control law of your own. See docs/how-to/own-robot.md.
name: arm
compare:
  - {task: "arm.py:Arm-v0", modes: [torque, position, fast_position, saturating]}
variants:
  fast_position: {mode: position, rate: physics}
  saturating: {mode: "laws.py:saturating_spring"}
seeds: 5
training: {steps: 200_000}
