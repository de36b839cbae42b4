# Laid over presets/study.yaml: do agents trained by stock Stable-Baselines3 give the same answers?
name: stock
seeds: 5
compare:
  - {task: walker-walk, modes: [torque, position], analyses: [gradients]}
  - {task: joint-reacher, modes: [torque, position, ideal_position], analyses: []}
training: {engine: sb3}
gradients: {samples: 100_000, lines: 1, line_samples: 1000}
