<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.005"/>
  <default>
    <joint axis="0 1 0" armature="0.01" damping="0.05"/>
    <geom type="capsule" conaffinity="0"/>
    <motor gear="15" ctrlrange="-1 1"/>
  </default>
  <worldbody>
    <body name="trunk" pos="0 0 0.4">
      <freejoint/>
      <geom type="box" size="0.2 0.08 0.04" mass="5"/>
      <body name="front_left_hip" pos="0.17 0.11 0">
        <joint name="front_left_roll" axis="1 0 0" range="-0.7 0.7"/>
        <joint name="front_left_hip" range="-0.7 2.2"/>
        <geom fromto="0 0 0 0 0 -0.18" size="0.02" mass="0.6"/>
        <body name="front_left_shin" pos="0 0 -0.18">
          <joint name="front_left_knee" range="-2.6 -0.4"/>
          <geom fromto="0 0 0 0 0 -0.18" size="0.015" mass="0.15"/>
        </body>
      </body>
      <body name="front_right_hip" pos="0.17 -0.11 0">
        <joint name="front_right_roll" axis="1 0 0" range="-0.7 0.7"/>
        <joint name="front_right_hip" range="-0.7 2.2"/>
        <geom fromto="0 0 0 0 0 -0.18" size="0.02" mass="0.6"/>
        <body name="front_right_shin" pos="0 0 -0.18">
          <joint name="front_right_knee" range="-2.6 -0.4"/>
          <geom fromto="0 0 0 0 0 -0.18" size="0.015" mass="0.15"/>
        </body>
      </body>
      <body name="rear_left_hip" pos="-0.17 0.11 0">
        <joint name="rear_left_roll" axis="1 0 0" range="-0.7 0.7"/>
        <joint name="rear_left_hip" range="-0.7 2.2"/>
        <geom fromto="0 0 0 0 0 -0.18" size="0.02" mass="0.6"/>
        <body name="rear_left_shin" pos="0 0 -0.18">
          <joint name="rear_left_knee" range="-2.6 -0.4"/>
          <geom fromto="0 0 0 0 0 -0.18" size="0.015" mass="0.15"/>
        </body>
      </body>
      <body name="rear_right_hip" pos="-0.17 -0.11 0">
        <joint name="rear_right_roll" axis="1 0 0" range="-0.7 0.7"/>
        <joint name="rear_right_hip" range="-0.7 2.2"/>
        <geom fromto="0 0 0 0 0 -0.18" size="0.02" mass="0.6"/>
        <body name="rear_right_shin" pos="0 0 -0.18">
          <joint name="rear_right_knee" range="-2.6 -0.4"/>
          <geom fromto="0 0 0 0 0 -0.18" size="0.015" mass="0.15"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="front_left_roll"/>
    <motor joint="front_left_hip"/>
    <motor joint="front_left_knee"/>
    <motor joint="front_right_roll"/>
    <motor joint="front_right_hip"/>
    <motor joint="front_right_knee"/>
    <motor joint="rear_left_roll"/>
    <motor joint="rear_left_hip"/>
    <motor joint="rear_left_knee"/>
    <motor joint="rear_right_roll"/>
    <motor joint="rear_right_hip"/>
    <motor joint="rear_right_knee"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0 0 0.3 1 0 0 0 0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5  0 0.75 -1.5"/>
  </keyframe>
</mujoco>
