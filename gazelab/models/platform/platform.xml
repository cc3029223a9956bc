<mujoco model="platform">
  <!-- The oscillating platform of Vannucci et al. 2017, Fig. 3: a crank of radius R = 2 cm whose pin
       runs in a slot of the plate's arm, L = 20 cm from the plate's axis. -->
  <compiler angle="degree" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <default class="platform">
      <geom type="box" material="frame" contype="0" conaffinity="0" group="2" density="0"/>
      <site group="4" size="0.003"/>
      <joint axis="0 1 0"/>
    </default>
  </default>

  <asset>
    <material name="frame" rgba="0.22 0.25 0.3 1" specular="0.2"/>
    <material name="bench" rgba="0.9 0.89 0.86 1" specular="0"/>
    <material name="aluminium" rgba="0.84 0.87 0.92 1" specular="0.6" shininess="0.6"/>
    <material name="crank" rgba="0 0.45 0.7 1" specular="0.4"/>
    <material name="slider" rgba="0.9 0.62 0 1" specular="0.4"/>
  </asset>

  <worldbody>
    <body name="frame" pos="0 0 0.9" childclass="platform">
      <camera name="overview" pos="0.72 0.75 0.25" xyaxes="-0.68 0.73 0 -0.135 -0.126 1" fovy="31"/>
      <camera name="linkage" pos="-0.1 0.6 0.03" xyaxes="-1 0 0 0 0 1" fovy="30"/>
      <geom name="bench" pos="-0.05 0 -0.1" size="0.3 0.22 0.015" material="bench"/>
      <geom pos="0.21 0.18 -0.505" size="0.015 0.015 0.395"/>
      <geom pos="0.21 -0.18 -0.505" size="0.015 0.015 0.395"/>
      <geom pos="-0.31 0.18 -0.505" size="0.015 0.015 0.395"/>
      <geom pos="-0.31 -0.18 -0.505" size="0.015 0.015 0.395"/>
      <geom name="left_bearing" pos="0 0.125 -0.034" size="0.018 0.007 0.051"/>
      <geom name="right_bearing" pos="0 -0.125 -0.034" size="0.018 0.007 0.051"/>
      <geom name="motor" type="cylinder" fromto="-0.2 0 0 -0.2 0.085 0" size="0.022"/>
      <geom pos="-0.2 0.04 -0.05" size="0.018 0.03 0.035"/>
      <body name="crank" pos="-0.2 0.092 0">
        <inertial pos="0 0 0" mass="0.1" diaginertia="3e-5 6e-5 3e-5"/>
        <!-- The armature stands for a geared motor that the load cannot slow. -->
        <joint name="crank" axis="0 -1 0" armature="1e5"/>
        <geom type="cylinder" fromto="0 -0.004 0 0 0.004 0" size="0.036" material="crank"/>
        <geom type="cylinder" fromto="0.02 0 0 0.02 0.028 0" size="0.003"/>
        <geom pos="-0.024 0.004 0" size="0.01 0.0005 0.003" rgba="1 1 1 1"/>
        <site name="pin" pos="0.02 0.015 0"/>
      </body>
      <body name="plate">
        <inertial pos="-0.01 0 0" mass="0.8" diaginertia="2.7e-3 2.7e-3 5.3e-3"/>
        <joint name="plate"/>
        <geom name="plate" size="0.09 0.1 0.004" material="aluminium"/>
        <geom type="cylinder" fromto="0 -0.138 0 0 0.138 0" size="0.007" material="aluminium"/>
        <geom name="arm" pos="-0.065 0.107 0" size="0.085 0.004 0.011" material="aluminium"/>
        <geom pos="-0.195 0.107 0.009" size="0.045 0.004 0.002" material="aluminium"/>
        <geom pos="-0.195 0.107 -0.009" size="0.045 0.004 0.002" material="aluminium"/>
        <geom pos="-0.242 0.107 0" size="0.002 0.004 0.011" material="aluminium"/>
        <geom type="cylinder" fromto="0 0 0.004 0 0 0.026" size="0.042" material="aluminium"/>
        <site name="head_mount" pos="0 0 0.06"/>
        <body name="slider" pos="-0.18 0.107 0">
          <inertial pos="0 0 0" mass="0.05" diaginertia="2e-6 2e-6 2e-6"/>
          <joint name="slider" type="slide" axis="-1 0 0"/>
          <geom size="0.011 0.007 0.007" material="slider"/>
          <site name="slider"/>
        </body>
      </body>
    </body>
  </worldbody>

  <equality>
    <connect name="pin_in_slider" site1="pin" site2="slider" solref="0.002 1" solimp="0.99 0.999 0.0001"/>
  </equality>

  <actuator>
    <!-- With the gear equal to the armature, the control is the crank's acceleration in rad/s². -->
    <motor name="crank" joint="crank" gear="1e5" ctrlrange="-2000 2000"/>
  </actuator>
</mujoco>
