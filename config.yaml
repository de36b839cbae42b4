# The quick budget: every figure, with real learning, in under 10 minutes on 2 cores. It is too small to
# settle the papers' claims. Your own config (--configfile mine.yaml) needs only the keys that it changes.
# docs/configuration.md describes every key.

name: quick # Results go to results/<name>/. A config file of yours without a name takes the file's.

# What to train: each task under each mode or variant. An entry may override any budget below for its task.
compare:
  - task: pendulum
    modes: [torque, velocity, position]
  - task: reacher
    modes: [torque, velocity, position]
    extras: [published_gains, large_batch, gain_sweep]
    landscape: {return_seeds: 3} # for Figure 9
  - {task: reacher-easy, modes: [torque, position], training: {steps: 100_000}}
  - {task: finger-spin, modes: [torque, position], training: {steps: 100_000}}
  - {task: cheetah-run, modes: [torque, position], training: {steps: 100_000}}
  - task: walker-walk
    modes: [torque, position]
    extras: [published_gains, gain_sweep]
    training: {steps: 50_000}
  - task: joint-reacher
    modes: [torque, velocity, position, ideal_position]
    analyses: []
    training: {steps: 100_000}
  - {task: cartpole, modes: [vpg, ppo], analyses: []}
  - {task: acrobot, modes: [vpg, ppo], analyses: []}

seeds: 3 # Seeds 0 to 2.
analyses: [landscape, gradients]

gains:
  source: tuned # or published
  generations: 15 # of the optimiser

training:
  steps: 300_000
  checkpoints: 20 # besides step 0
  engine: fused # or sb3, for stock Stable-Baselines3
  normalize: false # true wraps the task in VecNormalize
  ppo: {} # SB3's arguments, such as {learning_rate: 3e-4}

evaluation:
  episodes: 16 # for each final policy

landscape:
  grid: 9 # points a side
  samples: 2000 # a point
  return_seeds: 1 # Every seed gets a loss surface; this many also get the costly return surface.

gradients:
  checkpoints: 3 # of the stored ones, besides step 0
  samples: 16_000 # for the reference gradient
  minibatches: 100
  lines: 2 # along which ruggedness is measured at each checkpoint
  line_samples: 4000

# For tasks with the extra large_batch: the first paper's Appendix C.
large_batch:
  samples: 1000 # in a rollout, which is also the batch
  gradient_steps: 1500

# For tasks with the extra gain_sweep.
gain_sweep:
  seeds: 1
  scales: [0.2, 5] # times the tuned gains

max_job_minutes: 30 # Longer analyses are split into several jobs.

# Named variants, for use in `modes`. These two are the second paper's learners.
variants:
  vpg:
    mode: native
    training:
      algorithm: vpg
      envs: 1 # whatever the other conditions use
      episodes: 500
      ppo: &classic
        learning_rate: 0.01
        gamma: 0.98
        max_grad_norm: null
        normalize_advantage: false
        policy_kwargs: {net_arch: {pi: [32, 32], vf: [10]}, activation_fn: Tanh}
  ppo:
    mode: native
    training:
      algorithm: episodic_ppo
      envs: 1
      episodes: 500
      ppo: {<<: *classic, n_epochs: 3}
