# The task set of regrouping.cu, which replaces the wcet with one from its worst pattern.
platform: h100
policy: non-preemptive
tasks:
  - name: lidar
    rate: 100Hz
    stages:
      - {kernel: refine, wcet: 2ms, load: compute}
