<mujoco model="walk">
  <!-- A pelvis that is driven through a gait, and legs that are drawn to follow it. -->
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <default class="walk">
      <geom type="ellipsoid" material="leg_cover" contype="0" conaffinity="0" group="2" density="0"/>
      <!-- With the gear equal to the armature, a control is the joint's acceleration. -->
      <joint armature="1e7"/>
      <motor gear="1e7" ctrlrange="-2000 2000"/>
    </default>
  </default>

  <asset>
    <material name="leg_cover" rgba="0.93 0.93 0.92 1" specular="0.3" shininess="0.6"/>
    <material name="leg_accent" rgba="0 0.45 0.7 1" specular="0.3" shininess="0.6"/>
    <material name="leg_joint" rgba="0.24 0.26 0.3 1" specular="0.3"/>
  </asset>

  <worldbody>
    <body name="pelvis" pos="0 0 0.61" childclass="walk">
      <inertial pos="0 0 -0.04" mass="3" diaginertia="0.01 0.006 0.01"/>
      <joint name="pelvis_x" type="slide" axis="1 0 0"/>
      <joint name="pelvis_y" type="slide" axis="0 1 0"/>
      <joint name="pelvis_z" type="slide" axis="0 0 1"/>
      <joint name="pelvis_roll" axis="1 0 0"/>
      <joint name="pelvis_pitch" axis="0 1 0"/>
      <joint name="pelvis_yaw" axis="0 0 1"/>
      <geom name="pelvis" pos="0 0 -0.05" size="0.062 0.098 0.052"/>
      <site name="torso_mount" group="4" size="0.004"/>
      <camera name="overview" mode="track" pos="1.85 1.5 0.3" xyaxes="-0.635 0.773 0 -0.13 -0.106 1" fovy="28"/>
    </body>
    <body name="left_thigh" mocap="true" pos="0 0.06 0.53" euler="0 -22.6 0" childclass="walk">
      <geom type="sphere" size="0.036" material="leg_joint"/>
      <geom type="capsule" fromto="0 0 -0.05 0 0 -0.22" size="0.04"/>
    </body>
    <body name="left_shank" mocap="true" pos="0.1 0.06 0.29" euler="0 22.6 0" childclass="walk">
      <geom type="sphere" pos="0.008 0 0" size="0.037" material="leg_accent"/>
      <geom type="capsule" fromto="0 0 -0.04 0 0 -0.24" size="0.031"/>
    </body>
    <body name="left_foot" mocap="true" pos="0 0.06 0.05" childclass="walk">
      <geom type="sphere" size="0.028" material="leg_joint"/>
      <geom pos="0.025 0 -0.032" size="0.075 0.036 0.018"/>
      <geom type="box" pos="0.025 0 -0.045" size="0.075 0.035 0.005" material="leg_joint"/>
    </body>
    <body name="right_thigh" mocap="true" pos="0 -0.06 0.53" euler="0 -22.6 0" childclass="walk">
      <geom type="sphere" size="0.036" material="leg_joint"/>
      <geom type="capsule" fromto="0 0 -0.05 0 0 -0.22" size="0.04"/>
    </body>
    <body name="right_shank" mocap="true" pos="0.1 -0.06 0.29" euler="0 22.6 0" childclass="walk">
      <geom type="sphere" pos="0.008 0 0" size="0.037" material="leg_accent"/>
      <geom type="capsule" fromto="0 0 -0.04 0 0 -0.24" size="0.031"/>
    </body>
    <body name="right_foot" mocap="true" pos="0 -0.06 0.05" childclass="walk">
      <geom type="sphere" size="0.028" material="leg_joint"/>
      <geom pos="0.025 0 -0.032" size="0.075 0.036 0.018"/>
      <geom type="box" pos="0.025 0 -0.045" size="0.075 0.035 0.005" material="leg_joint"/>
    </body>
  </worldbody>

  <actuator>
    <motor name="pelvis_x" class="walk" joint="pelvis_x"/>
    <motor name="pelvis_y" class="walk" joint="pelvis_y"/>
    <motor name="pelvis_z" class="walk" joint="pelvis_z"/>
    <motor name="pelvis_roll" class="walk" joint="pelvis_roll"/>
    <motor name="pelvis_pitch" class="walk" joint="pelvis_pitch"/>
    <motor name="pelvis_yaw" class="walk" joint="pelvis_yaw"/>
  </actuator>
</mujoco>
