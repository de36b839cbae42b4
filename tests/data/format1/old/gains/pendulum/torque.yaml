error: null
header:
  settings:
    task:
      name: pendulum
      kwargs: {}
    control: {mode: torque, limit: null, rate: policy}
    gains: {}
  digest: bc1fcbafe63e51a4
  fingerprint: c121cf1cfb63f888
  source: ''
  seconds: 2.7539999791770242e-06
  versions: {actionscape: 0.1.0, dm_control: 1.0.54, gymnasium: 1.4.0, mujoco: 4.2.0,
    numba: 0.68.1, numpy: 2.4.6, stable-baselines3: 2.9.2, torch: 2.13.0+cpu}
  details: {}
  format_version: 1
