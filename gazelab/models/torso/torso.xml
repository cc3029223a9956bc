<mujoco model="torso">
  <!-- The iCub's torso, with the origin on its pitch axis. Sources: README.md. -->
  <compiler angle="degree" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <default class="torso">
      <geom type="ellipsoid" material="cover" contype="0" conaffinity="0" group="2" density="0"/>
      <!-- The joints impose the disturbance, so the head must not move them. With the gear equal to
           this armature, a control is the joint's acceleration in rad/s². -->
      <joint armature="1e5"/>
      <motor gear="1e5" ctrlrange="-2000 2000"/>
    </default>
  </default>

  <asset>
    <material name="cover" rgba="0.93 0.93 0.92 1" specular="0.3" shininess="0.6"/>
    <material name="accent" rgba="0 0.45 0.7 1" specular="0.3" shininess="0.6"/>
    <material name="joint" rgba="0.24 0.26 0.3 1" specular="0.3"/>
  </asset>

  <worldbody>
    <body name="torso_pitch" childclass="torso">
      <inertial pos="0 0 0.029" mass="0.671" diaginertia="3.0e-4 4.1e-4 3.8e-4"/>
      <joint name="torso_pitch" axis="0 1 0" range="-20 70"/>
      <geom type="cylinder" fromto="0 -0.045 0 0 0.045 0" size="0.03" material="joint"/>
      <body name="torso_roll" pos="0 0 0.032">
        <inertial pos="0 0 0.036" mass="0.426" diaginertia="6.1e-4 8.3e-4 4.4e-4"/>
        <joint name="torso_roll" axis="-1 0 0" range="-30 30"/>
        <geom type="cylinder" fromto="0 0 -0.01 0 0 0.05" size="0.042" material="joint"/>
        <body name="chest" pos="0.0055 0 0">
          <inertial pos="-0.0475 0 0.123" mass="7.638" diaginertia="0.0261 0.0430 0.0441"/>
          <joint name="torso_yaw" axis="0 0 -1" range="-50 50"/>
          <site name="head_mount" pos="0 0 0.2233" group="4" size="0.004"/>
          <geom name="belly" pos="-0.003 0 0.075" size="0.06 0.072 0.06"/>
          <geom name="chest" pos="-0.003 0 0.135" size="0.07 0.098 0.068"/>
          <geom pos="0.051 0 0.138" size="0.019 0.04 0.026" material="accent"/>
          <geom type="sphere" pos="-0.003 0.112 0.152" size="0.036" material="accent"/>
          <geom type="sphere" pos="-0.003 -0.112 0.152" size="0.036" material="accent"/>
          <geom type="capsule" fromto="-0.003 0.122 0.13 -0.012 0.138 0.035" size="0.026"/>
          <geom type="capsule" fromto="-0.003 -0.122 0.13 -0.012 -0.138 0.035" size="0.026"/>
          <geom type="sphere" pos="-0.012 0.14 0.008" size="0.022" material="joint"/>
          <geom type="sphere" pos="-0.012 -0.14 0.008" size="0.022" material="joint"/>
          <geom type="capsule" fromto="0.01 0.141 -0.005 0.08 0.141 -0.04" size="0.022"/>
          <geom type="capsule" fromto="0.01 -0.141 -0.005 0.08 -0.141 -0.04" size="0.022"/>
          <geom pos="0.12 0.141 -0.06" euler="0 27 0" size="0.032 0.012 0.022" material="joint"/>
          <geom pos="0.12 -0.141 -0.06" euler="0 27 0" size="0.032 0.012 0.022" material="joint"/>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <motor name="torso_pitch" class="torso" joint="torso_pitch"/>
    <motor name="torso_roll" class="torso" joint="torso_roll"/>
    <motor name="torso_yaw" class="torso" joint="torso_yaw"/>
  </actuator>
</mujoco>
