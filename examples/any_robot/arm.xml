<mujoco model="arm">
  <compiler angle="radian"/>
  <option timestep="0.004"/>
  <default>
    <joint armature="0.01" damping="0.05"/>
    <geom type="capsule" size="0.025"/>
    <position kp="60" kv="4" forcerange="-15 15"/>
  </default>
  <worldbody>
    <body name="turret" pos="0 0 0.05">
      <joint name="turn" axis="0 0 1" range="-2.5 2.5"/>
      <geom fromto="0 0 0 0 0 0.1"/>
      <body name="upper" pos="0 0 0.1">
        <joint name="shoulder" axis="0 1 0" range="-1.5 1.5"/>
        <geom fromto="0 0 0 0 0 0.3"/>
        <body name="lower" pos="0 0 0.3">
          <joint name="elbow" axis="0 1 0" range="0 2.6"/>
          <geom fromto="0 0 0 0 0 0.25"/>
          <body name="palm" pos="0 0 0.25">
            <joint name="wrist" axis="0 1 0" range="-1.5 1.5"/>
            <geom fromto="0 0 0 0 0 0.1" size="0.02"/>
            <site name="tip" pos="0 0 0.1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="turn"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="wrist" kp="20" kv="1" forcerange="-4 4"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0 0.5 1.7 0.7"/>
  </keyframe>
</mujoco>
