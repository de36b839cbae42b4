kp: [48.07]
kd: [19.55]
error: 1.3461892064380323
saturation: 0.9720703125
step_response:
  timestep: 0.05
  joints:
  - [0.0, 0.057, 0.0699, 0.1623, 0.1856, 0.329, 0.4246, 0.5184, 0.5823, 0.6785, 0.7648,
    0.8937, 0.9592, 1.0039, 1.057, 1.0807, 1.1248, 1.1268, 1.1358, 1.1361, 1.1253]
header:
  settings:
    task:
      name: pendulum
      kwargs: {}
    control: {mode: position, limit: null, rate: policy}
    gains: {source: tuned, scale: 1.0, generations: 1}
  digest: df7260cf341f8e4b
  fingerprint: 80abefabe685fc04
  source: ''
  seconds: 1.4537791949999814
  versions: {actionscape: 0.1.0, dm_control: 1.0.54, gymnasium: 1.4.0, mujoco: 4.2.0,
    numba: 0.68.1, numpy: 2.4.6, stable-baselines3: 2.9.2, torch: 2.13.0+cpu}
  details: {}
  format_version: 1
