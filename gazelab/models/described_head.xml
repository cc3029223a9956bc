<mujoco model="described_head">
  <!-- The base and the looks of a head that is built from a head description. -->
  <compiler angle="degree" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>

  <default>
    <default class="described">
      <geom type="cylinder" rgba="0.24 0.26 0.3 1" contype="0" conaffinity="0" group="2" density="0"/>
      <default class="axle">
        <geom size="0.018" rgba="0 0.45 0.7 1"/>
      </default>
      <default class="rod">
        <geom size="0.008"/>
      </default>
      <default class="camera_body">
        <geom type="box" pos="-0.03 0 0" size="0.025 0.025 0.02" rgba="0.93 0.93 0.92 1"/>
      </default>
      <default class="camera_lens">
        <geom fromto="-0.01 0 0 0.012 0 0" size="0.013"/>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="neck_base">
      <geom class="described" fromto="0 0 -0.035 0 0 -0.012" size="0.03"/>
    </body>
  </worldbody>
</mujoco>
