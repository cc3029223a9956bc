<mujoco model="eye">
  <!-- A human right eye. x forward, y left (nasal), z up. README.md gives sources and assumptions. -->
  <compiler angle="radian"/>
  <option timestep="0.001" integrator="implicitfast"/>

  <asset>
    <material name="sclera" rgba="0.97 0.96 0.93 1" specular="0.4" shininess="0.7" emission="0.15"/>
    <material name="limbus" rgba="0.05 0.17 0.28 1" specular="0.3" shininess="0.9"/>
    <material name="iris" rgba="0.12 0.47 0.7 1" specular="0.6" shininess="1" emission="0.1"/>
    <material name="pupil" rgba="0.01 0.01 0.02 1" specular="0.8" shininess="1"/>
    <material name="torsion_mark" rgba="1 0.85 0.3 1" emission="0.5"/>
    <material name="pulley" rgba="0.8 0.82 0.86 1" specular="0.9" shininess="0.8"/>
    <material name="spindle" rgba="0.45 0.49 0.56 1" specular="0.7" shininess="0.6"/>
  </asset>

  <default>
    <default class="eye">
      <geom contype="0" conaffinity="0" mass="0"/>
      <tendon width="0.00065" rgba="0.85 0.45 0.35 1"/>
      <!-- A spindle and its elastic tendon. The control u is the spindle's angle from rest, and the
           force is the tension: max(0, rest + k (length - rest length) + k R u), with R the globe's
           radius and k = 18 N/m (Sklavos 2005). So the gain is k R, the second bias is -k, and the
           first is rest - k (rest length). -->
      <general gear="-1" gainprm="0.216" biastype="affine" forcerange="0 1000"
               ctrlrange="-3 3" ctrllimited="false"/>
      <default class="spindle">
        <site type="cylinder" size="0.0019 0.0011" material="spindle"/>
      </default>
      <default class="pulley">
        <site size="0.00125" material="pulley"/>
      </default>
      <default class="insertion">
        <site size="0.0008" material="sclera"/>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="orbit" childclass="eye">
      <!-- Origins, pulleys and insertions: the OpenSim eye of Filip, Stanev and Moustakas. -->
      <site name="LR_spindle" class="spindle" pos="-0.034 0.013 0.0006"/>
      <site name="MR_spindle" class="spindle" pos="-0.03 0.017 0.0006"/>
      <site name="SR_spindle" class="spindle" pos="-0.0317 0.016 0.0036" zaxis="0 1 0"/>
      <site name="IR_spindle" class="spindle" pos="-0.0317 0.016 -0.0024" zaxis="0 1 0"/>
      <site name="SO_spindle" class="spindle" pos="-0.03083 0.01644 0.00115" zaxis="0 1 0"/>
      <site name="IO_spindle" class="spindle" pos="0.0113 0.0111 -0.0154"/>
      <site name="LR_pulley" class="pulley" pos="-0.0102 -0.012 0.0003"/>
      <site name="MR_pulley" class="pulley" pos="-0.0053 0.0146 0.00014"/>
      <site name="SR_pulley" class="pulley" pos="-0.0092 0.002 0.012"/>
      <site name="IR_pulley" class="pulley" pos="-0.0042 0.0042 -0.0128"/>
      <site name="SO_pulley" class="pulley" pos="0.0082 0.0152 0.0122"/>
      <site name="IO_pulley" class="pulley" pos="-0.00718 0 -0.0135"/>

      <body name="globe">
        <inertial pos="0 0 0" mass="0.0075" diaginertia="4.32e-7 4.32e-7 4.32e-7"/>
        <!-- Orbital tissue. The damping (assumed) gives a horizontal time constant of 150 ms. -->
        <joint name="globe" type="ball" stiffness="0.003" damping="0.00123"/>
        <geom name="globe" zaxis="1 0 0" size="0.012" material="sclera"/>
        <geom name="limbus" zaxis="1 0 0" size="0.0095" pos="0.00305 0 0" material="limbus"/>
        <geom name="iris" zaxis="1 0 0" size="0.0085" pos="0.00423 0 0" material="iris"/>
        <geom name="pupil" zaxis="1 0 0" size="0.006" pos="0.00687 0 0" material="pupil"/>
        <geom name="torsion_mark" type="capsule" size="0.0003" material="torsion_mark"
              fromto="0.0122 0 0.0029 0.0111 0 0.005"/>
        <!-- Projected to 0.02 mm outside the globe: MuJoCo does not wrap from a site inside it. -->
        <site name="LR_insertion" class="insertion" pos="0.006505 -0.010108 0"/>
        <site name="MR_insertion" class="insertion" pos="0.008122 0.008861 0"/>
        <site name="SR_insertion" class="insertion" pos="0.007092 0 0.009705"/>
        <site name="IR_insertion" class="insertion" pos="0.007447 0 -0.009435"/>
        <site name="SO_insertion" class="insertion" pos="-0.004336 -0.002858 0.01084"/>
        <site name="IO_insertion" class="insertion" pos="-0.007986 -0.008984 0"/>
      </body>
    </body>
  </worldbody>

  <tendon>
    <spatial name="LR" class="eye">
      <site site="LR_insertion"/> <geom geom="globe"/> <site site="LR_pulley"/> <site site="LR_spindle"/>
    </spatial>
    <spatial name="MR" class="eye">
      <site site="MR_insertion"/> <geom geom="globe"/> <site site="MR_pulley"/> <site site="MR_spindle"/>
    </spatial>
    <spatial name="SR" class="eye">
      <site site="SR_insertion"/> <geom geom="globe"/> <site site="SR_pulley"/> <site site="SR_spindle"/>
    </spatial>
    <spatial name="IR" class="eye">
      <site site="IR_insertion"/> <geom geom="globe"/> <site site="IR_pulley"/> <site site="IR_spindle"/>
    </spatial>
    <spatial name="SO" class="eye">
      <site site="SO_insertion"/> <geom geom="globe"/> <site site="SO_pulley"/> <site site="SO_spindle"/>
    </spatial>
    <spatial name="IO" class="eye">
      <site site="IO_insertion"/> <geom geom="globe"/> <site site="IO_pulley"/> <site site="IO_spindle"/>
    </spatial>
  </tendon>

  <!-- Resting tensions have a mean of 0.15 N (Collins 1975) and no net torque straight ahead. -->
  <actuator>
    <general name="LR" class="eye" tendon="LR" biasprm="-0.79360653 -18"/>
    <general name="MR" class="eye" tendon="MR" biasprm="-0.54462242 -18"/>
    <general name="SR" class="eye" tendon="SR" biasprm="-0.65660162 -18"/>
    <general name="IR" class="eye" tendon="IR" biasprm="-0.64572072 -18"/>
    <general name="SO" class="eye" tendon="SO" biasprm="-0.97533619 -18"/>
    <general name="IO" class="eye" tendon="IO" biasprm="-0.54674772 -18"/>
  </actuator>
</mujoco>
