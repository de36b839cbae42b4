name: robots
compare:
  - {task: reach, robot: arm.xml, modes: [torque, position, hand_impedance]}
  - {task: walk, robot: quadruped.xml, modes: [torque, position, usual]}
  - {task: "push.py:Push", robot: arm.xml, modes: [position, hand_ik]}
analyses: []
variants:
  usual: {mode: position, limit: 0.25, clip: 3, gains: {kp: 25, kd: 0.5}}
