<mujoco>
  <compiler angle="radian"/>
  <option timestep="0.004"/>
  <worldbody>
    <body>
      <joint name="hinge" axis="0 1 0" range="-1 2" damping="0.1" armature="0.02"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0 0 -0.3"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="hinge" ctrlrange="-4 4" forcerange="-1 1"/>
  </actuator>
</mujoco>
