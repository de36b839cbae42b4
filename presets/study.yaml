# The papers' conclusions on a laptop: their full training, with smaller analyses.
# docs/performance.md shows how the budgets were chosen.
name: study
seeds: 10
gains: {generations: 40}
training: {steps: 1_000_000, checkpoints: 20}
evaluation: {episodes: 50}
landscape: {grid: 21, samples: 10_000, loss_samples: 20_000}
gradients: {seeds: 5, checkpoints: 10, samples: 200_000, minibatches: 500, lines: 4, line_samples: 8000}
large_batch: {seeds: 5, samples: 5000, gradient_steps: 12_000}
gain_sweep: {seeds: 3, scales: [0.1, 0.3, 3]}
variants:
  vpg: {training: {episodes: 1000}}
  ppo: {training: {episodes: 1000}}
