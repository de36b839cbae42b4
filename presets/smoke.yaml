# Every rule at a tiny budget, for tests. Nothing learns.
name: smoke
seeds: 1
gains: {generations: 1}
training: {steps: 2048, checkpoints: 2, ppo: {n_steps: 1024}}
evaluation: {episodes: 2}
landscape: {grid: 5, samples: 100}
gradients: {checkpoints: 1, samples: 1000, minibatches: 10, lines: 1, line_samples: 200}
large_batch: {samples: 200, gradient_steps: 30}
gain_sweep: {modes: [position], scales: [3]}
variants:
  vpg: {training: {episodes: 10}}
  ppo: {training: {episodes: 10}}
