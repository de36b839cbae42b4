error: null
header:
  settings:
    task:
      name: Hopper-v5
      kwargs: {}
    control: {mode: torque, limit: null, rate: policy}
    gains: {}
  digest: 6a769fbb2ddb8486
  fingerprint: c121cf1cfb63f888
  source: ''
  seconds: 3.4649999633984407e-06
  versions: {actionscape: 0.1.0, dm_control: 1.0.54, gymnasium: 1.4.0, mujoco: 4.2.0,
    numba: 0.68.1, numpy: 2.4.6, stable-baselines3: 2.9.2, torch: 2.13.0+cpu}
  details: {}
  format_version: 1
