# The run behind README.md in this folder. It takes about 50 minutes on 2 cores.
name: sweep
compare:
  - {task: reacher, modes: [torque, position], extras: [gain_sweep], seeds: 5}
  - {task: walker-walk, modes: [torque, position, light], extras: [gain_sweep], seeds: 10}
variants:
  velocity: {mode: velocity, seeds: 3}
  light: {mode: position, seeds: 5, gains: {kp: [1.5, 1, 0.3, 1.5, 1, 0.3], kd: [0.05, 0.025, 0.006, 0.05, 0.025, 0.006]}}
analyses: []
gains: {generations: 40}
training: {steps: 1_000_000}
gain_sweep: {seeds: 5, scales: [0.1, 0.3, 3]}
