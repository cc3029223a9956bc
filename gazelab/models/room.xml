<mujoco model="room">
  <!-- The room that every head rig stands in. Nothing here but the target is red. -->
  <compiler angle="degree" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>
  <statistic extent="2" center="0.3 0 1"/>
  <visual>
    <global offwidth="1280" offheight="960" azimuth="215" elevation="-15"/>
    <headlight ambient="0.42 0.42 0.42" diffuse="0.3 0.3 0.3" specular="0 0 0"/>
    <map znear="0.02" zfar="30"/>
    <quality numslices="28" numstacks="16" numquads="1"/>
  </visual>

  <default>
    <default class="room">
      <geom type="box" contype="0" conaffinity="0" group="0"/>
    </default>
  </default>

  <asset>
    <texture name="sky" type="skybox" builtin="gradient" rgb1="0.82 0.86 0.9" rgb2="0.62 0.67 0.74" width="32" height="192"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.86 0.9 0.95" rgb2="0.78 0.83 0.89" width="64" height="64"/>
    <texture name="panels" type="2d" builtin="checker" rgb1="0.95 0.96 0.97" rgb2="0.74 0.8 0.86" width="64" height="64"/>
    <material name="floor" texture="tiles" texrepeat="2 2" texuniform="true" specular="0"/>
    <material name="wall" texture="panels" texrepeat="2.5 2.5" texuniform="true" specular="0" emission="0.25"/>
    <!-- The target glows, since shading would pull its centroid towards the light. -->
    <material name="target" rgba="1 0 0 1" emission="1" specular="0"/>
  </asset>

  <worldbody>
    <light name="ceiling" pos="1.6 1.2 3.2" dir="-0.55 -0.2 -1" directional="true" castshadow="false" diffuse="0.38 0.38 0.36" specular="0.15 0.15 0.15"/>
    <site name="origin" group="4"/>
    <geom name="floor" class="room" pos="0 0 -0.01" size="8 8 0.01" material="floor"/>
    <body name="far_wall" pos="3.4 0 0" childclass="room">
      <geom name="far_wall" pos="0.01 0 2.5" zaxis="-1 0 0" size="2.5 8 0.01" material="wall"/>
      <geom name="blue_picture" pos="-0.01 1.1 1.5" size="0.01 0.35 0.25" rgba="0 0.45 0.7 1"/>
      <geom name="green_picture" pos="-0.01 -0.9 1.7" size="0.01 0.22 0.3" rgba="0 0.62 0.45 1"/>
      <geom name="cabinet" pos="-0.2 -1.5 0.4" size="0.2 0.5 0.4" rgba="0.3 0.36 0.44 1"/>
    </body>
    <body name="target" mocap="true" pos="1.3 0 1">
      <geom name="target" class="room" type="sphere" size="0.04" material="target"/>
    </body>
  </worldbody>
</mujoco>
