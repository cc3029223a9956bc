<mujoco model="icub_head">
  <!-- The iCub head, version 2, with the origin on the neck's pitch axis. Sources: README.md. -->
  <compiler angle="degree" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <!-- Group 2 is decoration: it has no mass, and the retina does not draw it. -->
    <default class="head">
      <geom type="ellipsoid" material="shell" contype="0" conaffinity="0" group="2" density="0"/>
      <site group="4" size="0.004"/>
      <camera xyaxes="0 -1 0 0 0 1" fovy="50" resolution="320 240"/>
      <!-- A drive integrates its velocity command and servos the joint to that angle, so the joint's
           speed lags the command by kv / kp: 30 ms for the neck and 12 ms for the eyes (assumed).
           5.236 rad/s is 300 degrees a second. -->
      <default class="neck">
        <joint armature="0.015" solreflimit="0.004 1"/>
        <intvelocity kp="600" kv="18" ctrlrange="-5.236 5.236" forcerange="-2.6 2.6" inheritrange="1"/>
      </default>
      <default class="eye_drive">
        <joint armature="0.0001" range="-30 30" solreflimit="0.004 1"/>
        <intvelocity kp="25" kv="0.3" ctrlrange="-5.236 5.236" inheritrange="1"/>
      </default>
      <default class="mechanism">
        <geom type="cylinder" material="neck_metal"/>
      </default>
      <default class="led">
        <geom type="capsule" size="0.0016" material="led"/>
      </default>
      <default class="eyeball">
        <geom type="sphere" size="0.0205" material="eyeball"/>
      </default>
      <default class="eyelid">
        <geom type="sphere" size="0.0218" material="neck_metal"/>
      </default>
      <default class="pupil">
        <geom pos="0.0168 0 0" size="0.0044 0.0095 0.0095" material="lens"/>
      </default>
    </default>
  </default>

  <asset>
    <material name="shell" rgba="0.93 0.93 0.92 1" emission="0.08" specular="0.3" shininess="0.6"/>
    <material name="eyeball" rgba="1 1 1 1" specular="0.8" shininess="0.9" emission="0.15"/>
    <material name="lens" rgba="0.02 0.02 0.03 1" specular="1" shininess="0.95"/>
    <material name="trim" rgba="0.24 0.26 0.3 1" specular="0.2"/>
    <material name="neck_metal" rgba="0.55 0.58 0.62 1" specular="0.7" shininess="0.7"/>
    <material name="led" rgba="0.95 0.3 0.38 1" emission="0.6"/>
  </asset>

  <worldbody>
    <body name="neck_base" childclass="head">
      <geom class="mechanism" fromto="0 0 -0.035 0 0 -0.012" size="0.03" material="trim"/>
      <body name="neck_pitch">
        <inertial pos="-0.0015 0 0.0057" mass="0.126" diaginertia="4.8e-5 4.1e-5 3.9e-5"/>
        <joint name="neck_pitch" class="neck" axis="0 -1 0" range="-30 22"/>
        <geom class="mechanism" fromto="0 -0.029 0 0 0.029 0" size="0.015"/>
        <body name="neck_roll" pos="0 0 0.0095">
          <inertial pos="0.0065 0 0.0352" mass="0.177" diaginertia="1.05e-4 1.18e-4 4.0e-5"/>
          <joint name="neck_roll" class="neck" axis="1 0 0" range="-20 20"/>
          <geom class="mechanism" fromto="-0.026 0 0 0.026 0 0" size="0.012" material="trim"/>
          <body name="head">
            <inertial pos="-0.0025 0 0.0902" mass="1.507" diaginertia="4.78e-3 6.80e-3 6.35e-3"/>
            <joint name="neck_yaw" class="neck" axis="0 0 1" range="-45 45"/>
            <site name="imu" pos="-0.0185 -0.0066 0.1108"/>
            <camera name="face" pos="0.5 0.11 0.085" xyaxes="-0.23 0.97 0 0 0 1" fovy="30"/>
            <geom class="mechanism" fromto="0 0 0 0 0 0.04" size="0.02"/>
            <geom name="cranium" pos="-0.008 0 0.1" size="0.083 0.081 0.08"/>
            <geom name="cheeks" pos="0.008 0 0.061" size="0.062 0.058 0.042"/>
            <geom name="nose" pos="0.069 0 0.064" size="0.007 0.008 0.007"/>
            <geom name="left_ear" pos="-0.008 0.077 0.085" size="0.021 0.011 0.024"/>
            <geom name="right_ear" pos="-0.008 -0.077 0.085" size="0.021 0.011 0.024"/>
            <geom pos="-0.007 0.084 0.085" size="0.011 0.005 0.013" material="trim"/>
            <geom pos="-0.007 -0.084 0.085" size="0.011 0.005 0.013" material="trim"/>
            <geom name="left_eyelid" class="eyelid" pos="0.0475 0.0338 0.0847"/>
            <geom name="right_eyelid" class="eyelid" pos="0.0475 -0.0338 0.0847"/>
            <geom class="led" fromto="0.0722 0.019 0.11 0.0668 0.033 0.114"/>
            <geom class="led" fromto="0.0668 0.033 0.114 0.059 0.047 0.11"/>
            <geom class="led" fromto="0.0722 -0.019 0.11 0.0668 -0.033 0.114"/>
            <geom class="led" fromto="0.0668 -0.033 0.114 0.059 -0.047 0.11"/>
            <geom class="led" fromto="0.0632 0.008 0.0425 0.0632 -0.008 0.0425"/>
            <geom class="led" fromto="0.0632 0.008 0.0425 0.0633 0.02 0.0475"/>
            <geom class="led" fromto="0.0632 -0.008 0.0425 0.0633 -0.02 0.0475"/>
            <body name="eyes" pos="0.0509 0 0.0821">
              <inertial pos="0 0 0" mass="0.001" diaginertia="1e-7 1e-7 1e-7"/>
              <joint name="eyes_tilt" class="eye_drive" axis="0 -1 0"/>
              <body name="left_eye" pos="0 0.034 0">
                <inertial pos="0 0 0" mass="0.001" diaginertia="1e-7 1e-7 1e-7"/>
                <joint name="left_eye_pan" class="eye_drive" axis="0 0 -1"/>
                <camera name="left_eye"/>
                <geom class="eyeball"/>
                <geom class="pupil"/>
              </body>
              <body name="right_eye" pos="0 -0.034 0">
                <inertial pos="0 0 0" mass="0.001" diaginertia="1e-7 1e-7 1e-7"/>
                <joint name="right_eye_pan" class="eye_drive" axis="0 0 -1"/>
                <camera name="right_eye"/>
                <geom class="eyeball"/>
                <geom class="pupil"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <intvelocity name="neck_pitch" class="neck" joint="neck_pitch"/>
    <intvelocity name="neck_roll" class="neck" joint="neck_roll"/>
    <intvelocity name="neck_yaw" class="neck" joint="neck_yaw"/>
    <intvelocity name="eyes_tilt" class="eye_drive" joint="eyes_tilt"/>
    <intvelocity name="left_eye_pan" class="eye_drive" joint="left_eye_pan"/>
    <intvelocity name="right_eye_pan" class="eye_drive" joint="right_eye_pan"/>
  </actuator>
</mujoco>
