<mujoco model="stand">
  <!-- A fixed post, for looking at the head by itself. -->
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>
  <worldbody>
    <body name="stand">
      <geom type="cylinder" fromto="0 0 0 0 0 0.965" size="0.025" rgba="0.24 0.26 0.3 1" contype="0" conaffinity="0" group="2"/>
      <site name="head_mount" pos="0 0 1" group="4"/>
      <camera name="overview" pos="0.55 0.3 1.15" xyaxes="-0.48 0.88 0 -0.1 -0.055 1" fovy="30"/>
    </body>
  </worldbody>
</mujoco>
