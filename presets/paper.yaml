# The papers' own budgets. Meant for a cluster: see docs/clusters.md.
name: paper
seeds: 10
gains: {generations: 40}
training: {steps: 1_000_000, checkpoints: 20}
evaluation: {episodes: 50}
landscape: {grid: 31, samples: 200_000}
gradients: {checkpoints: 20, samples: 10_000_000, minibatches: 500, lines: 8, line_samples: 32_000}
large_batch: {samples: 100_000, gradient_steps: 30_000} # The paper gives no length.
gain_sweep: {seeds: 10, scales: [0.03, 0.1, 0.3, 3, 10]}
variants:
  vpg: {training: {episodes: 1000}}
  ppo: {training: {episodes: 1000}}
