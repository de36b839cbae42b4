name: old
compare:
  - {task: pendulum, modes: [torque, position]}
  - {task: Hopper-v5, modes: [torque, position], seeds: 1, analyses: [], training: {normalize: true}}
  - {task: "lever.py:Lever-v0", modes: [torque], seeds: 1, analyses: []}
  - {task: cartpole, modes: [vpg], seeds: 1, analyses: []}
seeds: 2
gains: {generations: 1}
training: {steps: 1024, checkpoints: 2, ppo: {n_steps: 256, policy_kwargs: {net_arch: [8]}}}
landscape: {seeds: 1, grid: 5, samples: 100}
gradients: {seeds: 1, checkpoints: 1, samples: 1000, minibatches: 10, lines: 1, line_samples: 200}
variants:
  vpg: {training: {episodes: 10, ppo: {policy_kwargs: {net_arch: {pi: [8], vf: [8]}}}}}
