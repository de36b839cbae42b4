# Which action space suits Gymnasium's Hopper? See docs/how-to/stock-robot.md.
name: hopper
compare:
  - {task: Hopper-v5, modes: [torque, position, delta_position]}
seeds: 5
training: {steps: 300_000, normalize: true}
