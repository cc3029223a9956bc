<mujoco model="camera on a mast">
  <!-- A robot that knows nothing of gazelab: a pan-tilt camera on position servos. -->
  <option timestep="0.002" integrator="implicitfast"/>
  <default>
    <geom contype="0" conaffinity="0"/>
  </default>

  <worldbody>
    <light pos="0 0 3"/>
    <body name="beacon" pos="10 0 0.6">
      <geom size="0.3" rgba="1 0 0 1"/>
    </body>
    <body name="mast">
      <joint name="twist" axis="0 0 1" armature="0.5"/>
      <joint name="lean" axis="0 1 0" armature="0.5"/>
      <geom type="capsule" fromto="0 0 0 0 0 0.5" size="0.02"/>
      <body name="turret" pos="0 0 0.55">
        <joint name="pan" axis="0 0 1" range="-90 90" armature="0.002"/>
        <geom size="0.025"/>
        <body name="housing" pos="0 0 0.05">
          <joint name="tilt" axis="0 1 0" range="-45 45" armature="0.002"/>
          <geom type="box" size="0.03 0.02 0.02"/>
          <site name="imu"/>
          <camera name="camera" pos="0.04 0 0" xyaxes="0 -1 0 0 0 1" fovy="50" resolution="320 240"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position joint="twist" kp="500" kv="30"/>
    <position joint="lean" kp="500" kv="30"/>
    <position joint="pan" kp="30" kv="1.2"/>
    <position joint="tilt" kp="30" kv="1.2"/>
  </actuator>

  <sensor>
    <gyro name="camera_rate" site="imu"/>
  </sensor>
</mujoco>
