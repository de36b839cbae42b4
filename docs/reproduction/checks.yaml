# Laid over presets/study.yaml: does a choice of ours, or a missing one of the authors', decide a verdict?
name: checks
compare:
  - {task: reacher, modes: [torque, velocity, position], extras: [published_gains]}
  - {task: walker-walk, modes: [torque, position, light], extras: [published_gains]}
  - {task: joint-reacher, modes: [position], extras: [published_gains], seeds: 5, analyses: []}
  - {task: acrobot, modes: [vpg], analyses: []}
analyses: [landscape]
landscape: {scaling: input, return_seeds: 0, loss_samples: 10_000}
variants:
  light:
    mode: position
    gains: {kp: [1.5, 1, 0.3, 1.5, 1, 0.3], kd: [0.05, 0.025, 0.006, 0.05, 0.025, 0.006]}
    seeds: 5
    analyses: []
  vpg: {training: {ppo: {normalize_advantage: true}}}
