<mujoco model="pedestal">
  <!-- The column under the torso. Its joints are used only for recorded motion and users' own. -->
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <default class="pedestal">
      <geom type="cylinder" rgba="0.22 0.25 0.3 1" contype="0" conaffinity="0" group="2" density="0"/>
      <motor ctrlrange="-20000 20000"/>
    </default>
  </default>

  <worldbody>
    <body name="pedestal" childclass="pedestal">
      <camera name="overview" pos="1.2 0.6 1.12" xyaxes="-0.45 0.89 0 -0.165 -0.083 1" fovy="28"/>
      <geom fromto="0 0 0 0 0 0.02" size="0.2"/>
      <geom fromto="0 0 0 0 0 0.64" size="0.035" rgba="0.74 0.77 0.81 1"/>
      <body name="base" pos="0 0 0.7">
        <inertial pos="0 0 0" mass="1" diaginertia="1e-3 1e-3 1e-3"/>
        <joint name="stage_x" type="slide" axis="1 0 0" armature="1e5"/>
        <joint name="stage_y" type="slide" axis="0 1 0" armature="1e5"/>
        <joint name="stage_z" type="slide" axis="0 0 1" armature="1e5"/>
        <joint name="base" type="ball" armature="1e5"/>
        <geom type="ellipsoid" pos="0 0 -0.04" size="0.06 0.08 0.04" rgba="0.93 0.93 0.92 1"/>
        <site name="torso_mount" group="4" size="0.004"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <motor name="stage_x" class="pedestal" joint="stage_x" gear="1e5"/>
    <motor name="stage_y" class="pedestal" joint="stage_y" gear="1e5"/>
    <motor name="stage_z" class="pedestal" joint="stage_z" gear="1e5"/>
    <motor name="base_x" class="pedestal" joint="base" gear="1e5 0 0"/>
    <motor name="base_y" class="pedestal" joint="base" gear="0 1e5 0"/>
    <motor name="base_z" class="pedestal" joint="base" gear="0 0 1e5"/>
  </actuator>
</mujoco>
