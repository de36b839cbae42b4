<mujoco model="arm">
  <compiler angle="radian"/>
  <option timestep="0.004"/>
  <default>
    <joint axis="0 1 0" damping="0.1" armature="0.02"/>
    <geom type="capsule" size="0.02" contype="0"/>
  </default>
  <worldbody>
    <body name="ball" pos="1 0 1">
      <freejoint/>
      <geom type="sphere"/>
    </body>
    <body name="upper">
      <joint name="shoulder" range="-2 2"/>
      <geom fromto="0 0 0 0 0 -0.3"/>
      <body name="lower" pos="0 0 -0.3">
        <joint name="elbow" range="-2.5 0.5"/>
        <geom fromto="0 0 0 0 0 -0.25"/>
        <site name="hand" pos="0 0 -0.25"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="elbow" joint="elbow" gear="3" ctrlrange="-1 0.6"/>
    <motor name="shoulder" joint="shoulder" gear="6" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
